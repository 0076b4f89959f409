package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// standIn prints the file that is named after the head commit, or else the answer that it is given.
const standIn = `#!/bin/sh
[ -z "$DTPLAN_MODEL" ] || exit 9
[ "$5" = "$7^" ] || exit 9
cd "$3"
[ "$8" = --brief ] && exec cat "$7.brief"
[ "${10}" = --answer ] && exec cat "${11}"
cat "$7.plan"
`

// A bench is a working folder with a stand-in for dtplan, and the clone of one project.
type bench struct {
	t       *testing.T
	commits []commit
}

func newBench(t *testing.T) *bench {
	t.Chdir(t.TempDir())
	t.Setenv("DTPLAN_MODEL", "openai/costly")
	require.NoError(t, os.MkdirAll("clones/acme+queue", 0o755))
	require.NoError(t, os.WriteFile("dtplan", []byte(standIn), 0o755))
	return &bench{t: t}
}

func (b *bench) write(file, text string) {
	require.NoError(b.t, os.MkdirAll(filepath.Dir(file), 0o755))
	require.NoError(b.t, os.WriteFile(file, []byte(text), 0o644))
}

// add lists a commit in list.json. A bug is in Claim, on the surface leases.
func (b *bench) add(label, plan string) commit {
	c := commit{Repo: "acme/queue", ID: strings.Repeat(fmt.Sprint(len(b.commits)), 40), Language: "go", Label: label}
	if label == bug {
		c.Sites, c.Surfaces = []site{{"q.go", "Claim"}}, []string{"leases"}
	}
	b.commits = append(b.commits, c)
	require.NoError(b.t, saveList("list.json", b.commits))
	b.setPlan(c, plan)
	return c
}

func saveList(file string, commits []commit) error {
	var text bytes.Buffer
	if err := writeRows(&text, commits); err != nil {
		return err
	}
	return os.WriteFile(file, text.Bytes(), 0o644)
}

func (b *bench) setPlan(c commit, plan string) { b.write("clones/acme+queue/"+c.ID+".plan", plan) }

// planOf takes hypotheses as "RULE CONFIDENCE SURFACE FUNCTION".
func planOf(quiet bool, hypotheses ...string) string {
	for i, h := range hypotheses {
		f := strings.Fields(h)
		hypotheses[i] = fmt.Sprintf(`{"rule":%q,"confidence":%q,"surface":%q,"title":"T","evidence":[{"file":"q.go","line":%d,"function":%q},{"file":"q.go","function":"Claim"}]}`,
			f[0], f[1], f[2], i+1, f[3])
	}
	return fmt.Sprintf(`{"kind":"plan","a_later_field":1,"quiet":%t,"hypotheses":[%s]}`, quiet, strings.Join(hypotheses, ","))
}

// eval returns the output with each run of spaces as one.
func eval(line string) (string, error) {
	var out bytes.Buffer
	cmd := rootCommand()
	cmd.SetArgs(strings.Fields(line))
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err := cmd.Execute()
	return regexp.MustCompile(` +`).ReplaceAllString(out.String(), " "), err
}

func (b *bench) eval(line string) string {
	out, err := eval(line)
	require.NoError(b.t, err, out)
	return out
}

func TestFigures(t *testing.T) {
	b := newBench(t)
	b.add(bug, planOf(false, "expiry high leases Queue.Claim"))
	b.add(bug, planOf(false, "lock medium leases Other", "lock low caching Claim", "expiry low leases Queue::Claim"))
	b.add(bug, planOf(false, "lock medium caching Claim"))
	b.add(bug, planOf(false, "lock medium leases A", "lock low leases B", "lock low leases C", "expiry low leases Claim"))
	b.add(bug, planOf(true, "expiry low leases Claim"))
	b.add(harmless, planOf(true))
	b.add(harmless, planOf(false, "lock high leases Claim"))

	out := b.eval("run --dtplan ./dtplan --misses --save run.json list.json")
	for _, line := range []string{
		"bug hit first 1 of 5", "bug hit in the top three 2 of 5", "bug right function in the top three 3 of 5",
		"bug hit in the top three, quiet plans too 3 of 5", "bug got a comment 4 of 5", "harmless left quiet 1 of 2",
		"rule in plans hits in comments: bug harmless hits\nexpiry 4 4 1 0 1\nlock 7 0 3 1 0",
	} {
		assert.Contains(t, out, line+"\n")
	}
	assert.Equal(t, 4, strings.Count(out, "missed: "))
	assert.Equal(t, out, b.eval("show --misses run.json"))
	assert.Equal(t, 4, strings.Count(b.eval("findings --rule lock run.json"), "acme/queue"))
	assert.Equal(t, 2, strings.Count(b.eval("findings -n 2 run.json"), "acme/queue"))
}

func TestAFailedPlanIsNeitherQuietNorLost(t *testing.T) {
	b := newBench(t)
	b.add(harmless, "panic")
	b.add(harmless, planOf(true))
	_, err := eval("run --dtplan ./dtplan --save run.json list.json")
	require.Error(t, err)
	out := b.eval("show run.json")
	assert.Contains(t, out, "left quiet 1 of 2")
	assert.Contains(t, out, `dtplan printed no plan, but "panic"`)
}

func TestChangesBetweenRuns(t *testing.T) {
	b := newBench(t)
	c := b.add(bug, planOf(false, "lock high leases A", "lock high leases A", "expiry high leases Claim"))
	b.eval("run --dtplan ./dtplan --save run.json list.json")
	b.setPlan(c, planOf(false, "retry high retries B", "lock medium leases A", "expiry low leases Claim"))
	b.add(ordinary, planOf(false, "lock high leases A"))

	assert.Contains(t, b.eval("run --dtplan ./dtplan --against run.json list.json"), `acme/queue 0000000000, bug
 - lock (high) q.go:2 A: T
 - expiry (high) q.go:3 Claim: T [hit]
 + retry (high) q.go:1 B: T
1 added and 2 removed; 1 of 2 commits were planned in both runs
`)
	assert.Contains(t, b.eval("run --dtplan ./dtplan --against run.json --all list.json"), "1 added and 1 removed")
}

func TestBriefsAndAnswers(t *testing.T) {
	b := newBench(t)
	first, second := b.add(bug, planOf(true)), b.add(harmless, planOf(true))
	b.write("clones/acme+queue/"+first.ID+".brief", "the change")
	b.write("clones/acme+queue/"+second.ID+".brief", "")
	b.eval("briefs --dtplan ./dtplan out list.json")
	files, _ := filepath.Glob("out/*")
	require.Equal(t, []string{"out/" + first.alias() + ".txt"}, files)

	_, err := eval("run --dtplan ./dtplan --answers out list.json")
	assert.ErrorContains(t, err, "has no answer")

	b.write("out/"+first.alias()+".json", planOf(false, "model medium leases Claim"))
	out := b.eval("run --dtplan ./dtplan --answers out list.json")
	assert.Contains(t, out, "hit first 1 of 1")
	assert.Contains(t, out, "no answer: "+second.String())
}

func TestSample(t *testing.T) {
	b := newBench(t)
	git := func(date string, args ...string) string {
		cmd := exec.Command("git", append([]string{"-C", "clones/acme+queue", "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_DATE="+date+"T12:00:00Z", "GIT_COMMITTER_DATE="+date+"T12:00:00Z")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return strings.TrimSpace(string(out))
	}
	git("2025-01-01", "init")
	var fit []commit
	for _, step := range [][3]string{
		{"2025-01-01", "first.go"}, {"2025-06-01", "old.go"}, {"2026-01-01", "README.md"}, {"2026-01-02", "q_test.go"},
		{"2026-01-03", "q.go", "go"}, {"2026-01-04", "src/q.rs", "rust"}, {"2026-01-05", "api/latest/q.py", "python"},
	} {
		b.write("clones/acme+queue/"+step[1], "text")
		git(step[0], "add", "-A")
		git(step[0], "commit", "-m", "Add")
		if step[2] != "" {
			fit = append(fit, commit{Repo: "acme/queue", ID: git(step[0], "rev-parse", "HEAD"), Language: step[2], Label: ordinary})
		}
	}
	const draw = "sample acme/queue --since 2026-01-01 "
	b.write("two.json", b.eval(draw+"-n 2"))
	b.write("rest.json", b.eval(draw+"-n 1 --except two.json"))
	drawn, err := readLists([]string{"two.json", "rest.json"})
	require.NoError(t, err)
	assert.ElementsMatch(t, fit, drawn)
	assert.Equal(t, b.eval(draw+"-n 3 --seed 5"), b.eval(draw+"-n 3 --seed 5"))
	assert.NotEqual(t, b.eval(draw+"-n 3 --seed 5"), b.eval(draw+"-n 3 --seed 6"))
	_, err = eval(draw + "-n 4")
	assert.ErrorContains(t, err, "only 3 commits fit")
}

func TestBadCalls(t *testing.T) {
	b := newBench(t)
	b.write("short.json", `[{"repo":"a/b","commit":"abc1234","label":"bug"}]`)
	for line, want := range map[string]string{
		"run --dtplan ./dtplan hindsite":               "hindsite: no such list; give a .json file, or one of: ",
		"run --dtplan ./dtplan short.json":             `short.json: entry 1: commit "abc1234" is not a full commit id`,
		"run --dtplan ./dtplan --repo rq/rq trial":     "git clone --bare https://github.com/rq/rq clones/rq+rq",
		"run --dtplan ./dtplan --language cobol trial": "none of the",
		"run --dtplan ./none trial":                    "go build ./cmd/dtplan",
		"show dtplan":                                  "not a run that --save wrote",
	} {
		_, err := eval(line)
		assert.ErrorContains(t, err, want, line)
	}
}

func TestEachListedCommitHasOneLabelAndEachListIsDescribed(t *testing.T) {
	readme, err := os.ReadFile("README.md")
	require.NoError(t, err)
	seen := map[string]string{}
	for _, name := range listNames() {
		assert.Contains(t, string(readme), "| `"+name+"` |")
		list, err := readList(name)
		require.NoError(t, err, name)
		for _, c := range list {
			assert.Empty(t, seen[c.ID], "%s is in %s too", c, name)
			seen[c.ID] = name
		}
	}
}
