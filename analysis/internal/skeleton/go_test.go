package skeleton

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

var goTestName = regexp.MustCompile(`(?m)^func (Test\w+)\(`)

// The old language version holds the templates to what every module can compile.
var goToolchain = toolchain{fixtures: "go", project: files{"go.mod": "module example.com/shop\n\ngo 1.11\n"}, run: runGo}

func runGo(t *testing.T, dir string, skeletons []Skeleton) []outcome {
	mustRun(t, dir, "go", "test", "-race", "-c", "-o", "shop.test")
	return each(skeletons, func(written Skeleton) outcome {
		name := goTestName.FindStringSubmatch(written.Source)[1]
		output, ok := command(t, dir, "./shop.test", "-test.v", "-test.run=^"+name+"$")
		return outcomeOf(output, ok, !strings.Contains(output, "--- PASS: "+name+" "))
	})
}

func TestGoSkeletonsCatchTheirBugs(t *testing.T) {
	t.Parallel()
	goToolchain.catches(t)
}

func TestGoFixturesCoverEveryFamily(t *testing.T) {
	all, unedited := map[string]bool{}, map[string]bool{}
	for _, f := range readFixtures(t, "go") {
		if all[f.says["family"]] = true; f.says["holes"] == "" {
			unedited[f.says["family"]] = true
		}
	}
	assert.Len(t, all, len(families))
	assert.Len(t, unedited, 5)
}

func TestAGoSkeletonFailsIfNothingEverStalls(t *testing.T) {
	t.Parallel()
	fixtures := readFixtures(t, "go")
	f := first(fixtures, func(f *fixture) bool { return f.name == "send-under-lock.txtar" })
	f.fills["build"] = "sut := &Hub{}"
	written := f.generate(t, f.bug.tree(t))
	f.bug[written.File], f.bug["go.mod"] = f.fill(t, written), goToolchain.project["go.mod"]
	got := runGo(t, workspace(t, f.bug), []Skeleton{written})[0]
	assert.Equal(t, failed, got.status)
	assert.Contains(t, got.output, "no call had to wait, so nothing was tested")
}
