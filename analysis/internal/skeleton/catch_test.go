package skeleton

import (
	"html"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/history"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/testtool"
)

type outcome struct{ status, output string }

const passed, failed, skipped = "passed", "failed", "skipped"

// toolchain runs skeletons as their project would.
type toolchain struct {
	// fixtures is a folder of testdata.
	fixtures string
	// project holds the files that make the fixtures a project.
	project files
	// run builds the project in dir, and returns each skeleton's outcome.
	run func(t *testing.T, dir string, skeletons []Skeleton) []outcome
}

// catches puts all fixtures into one project. As written, a skeleton with a hole must skip; once filled, it must fail
// on the bug, for the reason expected, and pass on the fix.
func (chain toolchain) catches(t *testing.T) {
	fixtures := readFixtures(t, chain.fixtures)
	open, bug, fix := maps.Clone(chain.project), maps.Clone(chain.project), maps.Clone(chain.project)
	for _, f := range fixtures {
		maps.Copy(open, f.bug)
		maps.Copy(bug, f.bug)
		maps.Copy(fix, f.fix)
	}
	head := bug.tree(t)
	var all, unfinished []Skeleton
	for _, f := range fixtures {
		written := f.generate(t, head)
		all = append(all, written)
		if len(written.Holes) > 0 {
			open[written.File], unfinished = written.Source, append(unfinished, written)
		}
		bug[written.File] = f.fill(t, written)
		fix[written.File] = bug[written.File]
	}
	for _, written := range unfilledVariants(t, fixtures, head, all) {
		open[written.File], unfinished = written.Source, append(unfinished, written)
	}

	t.Run("open holes skip", func(t *testing.T) {
		t.Parallel()
		chain.skips(t, open, unfinished)
	})
	t.Run("the bug fails", func(t *testing.T) {
		t.Parallel()
		dir := workspace(t, bug)
		for i, got := range chain.run(t, dir, all) {
			if assert.Equal(t, failed, got.status, "%s:\n%s", fixtures[i].name, got.output) {
				assert.Regexp(t, fixtures[i].says["fails"], got.output, fixtures[i].name)
				assert.Contains(t, got.output, "DTPLAN_SEED=", fixtures[i].name)
				checkHistory(t, dir, all[i], fixtures[i].says["history"])
			}
		}
	})
	t.Run("the fix passes", func(t *testing.T) {
		t.Parallel()
		dir := workspace(t, fix)
		for i, got := range chain.run(t, dir, all) {
			if assert.Equal(t, passed, got.status, "%s:\n%s", fixtures[i].name, got.output) {
				checkHistory(t, dir, all[i], "valid")
			}
		}
	})
}

// unfilledVariants writes the variants of templates that no fixture has, so that these must at least compile.
func unfilledVariants(t *testing.T, fixtures []*fixture, head *source.Tree, others []Skeleton) []Skeleton {
	var variants []Skeleton
	for _, variant := range [][2]string{
		{concurrentCallers, "stalls"}, {concurrentCallers, "hangs"}, {duplicateDelivery, "fails"}, {stopDuringWork, "waits"},
		{concurrentCallers, catalog.Outline},
	} {
		f := first(fixtures, func(f *fixture) bool { return f.says["family"] == variant[0] })
		if f == nil || slices.ContainsFunc(fixtures, func(f *fixture) bool { return f.says["variant"] == variant[1] }) {
			continue
		}
		request := f.request(t, head)
		request.Variant = variant[1]
		for _, written := range slices.Concat(others, variants) {
			request.Taken = append(request.Taken, written.File)
		}
		written, err := Generate(request)
		require.NoError(t, err)
		if len(written.Holes) > 0 {
			variants = append(variants, written)
		}
	}
	return variants
}

// skips requires that the project builds, and that each skeleton skips and names its holes.
func (chain toolchain) skips(t *testing.T, project files, skeletons []Skeleton) {
	for i, got := range chain.run(t, workspace(t, project), skeletons) {
		assert.Equal(t, skipped, got.status, "%s:\n%s", skeletons[i].File, got.output)
		assert.Contains(t, got.output, "open holes: "+strings.ReplaceAll(holeNames(skeletons[i]), " ", ", ")+";", skeletons[i].File)
	}
}

func workspace(t *testing.T, project files) string {
	dir := t.TempDir()
	project.save(t, dir)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "histories"), 0o755))
	return dir
}

// command runs a program in a workspace at the smoke tier, and reports whether it succeeded.
func command(t *testing.T, dir, program string, arguments ...string) (string, bool) {
	cmd := exec.CommandContext(t.Context(), program, arguments...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "DTPLAN_TIER=smoke", "DTPLAN_SEED=", "DTPLAN_HISTORY="+filepath.Join(dir, "histories"),
		"GOWORK=off", "GORACE=atexit_sleep_ms=0", "NO_COLOR=1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		return string(output) + err.Error(), false
	}
	return string(output), true
}

func mustRun(t *testing.T, dir, program string, arguments ...string) string {
	output, ok := command(t, dir, program, arguments...)
	require.True(t, ok, "%s %v:\n%s", program, arguments, output)
	return output
}

// each runs the skeletons side by side, since those that are stuck only wait.
func each(skeletons []Skeleton, run func(Skeleton) outcome) []outcome {
	outcomes := make([]outcome, len(skeletons))
	var wg sync.WaitGroup
	for i, written := range skeletons {
		wg.Go(func() { outcomes[i] = run(written) })
	}
	wg.Wait()
	return outcomes
}

func outcomeOf(output string, ok, skips bool) outcome {
	switch {
	case !ok:
		return outcome{failed, output}
	case skips:
		return outcome{skipped, output}
	}
	return outcome{passed, output}
}

// reported reads each skeleton's outcome from a JUnit report, where its cases have a class name that ends as given.
func reported(t *testing.T, dir, file string, skeletons []Skeleton, class func(Skeleton) string) []outcome {
	text, err := os.ReadFile(filepath.Join(dir, file))
	require.NoError(t, err)
	cases := regexp.MustCompile(`(?s)<testcase [^>]*?(/>|>.*?</testcase>)`).FindAllString(string(text), -1)
	return each(skeletons, func(written Skeleton) outcome {
		output := html.UnescapeString(strings.Join(slices.DeleteFunc(slices.Clone(cases), func(one string) bool {
			return !strings.Contains(one, class(written)+`"`)
		}), "\n"))
		return outcomeOf(output, output != "" && !strings.Contains(output, "<failure") && !strings.Contains(output, "<error"), strings.Contains(output, "<skipped"))
	})
}

// tool returns the path of something that .ci/tools installs.
func tool(t *testing.T, name string) string {
	name = filepath.Join(os.Getenv("DTPLAN_TOOLS"), name)
	if _, err := os.Stat(name); err != nil {
		testtool.Missing(t, name)
	}
	return name
}

// checkHistory judges each history that a skeleton saved, as its own comment says to. Any invalid one decides.
func checkHistory(t *testing.T, dir string, written Skeleton, want string) {
	if written.Check == "" {
		return
	}
	name := historyName.FindStringSubmatch(written.Source)
	require.NotNil(t, name, "%s saves no history", written.File)
	paths, err := filepath.Glob(filepath.Join(dir, "histories", name[1]+"-*.jsonl"))
	require.NoError(t, err)
	require.NotEmpty(t, paths, written.File)
	flags := append(strings.Fields(written.Check), "", "")
	got, reason := report.HistoryValid, ""
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		h, err := history.Read(text)
		require.NoError(t, err, path)
		result, err := history.Check(t.Context(), h, history.Options{Checker: flags[1], Model: flags[3]})
		require.NoError(t, err, path)
		if got != report.HistoryInvalid && result.Verdict != report.HistoryValid {
			got, reason = result.Verdict, result.Reason
		}
	}
	assert.Equal(t, want, got, "the history of %s: %s", written.File, reason)
}

var historyName = regexp.MustCompile(`([\w.-]+)-(?:%d|\$?\{[^}]*\}|" \+ \w+ \+ ")\.jsonl`)
