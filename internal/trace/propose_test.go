package trace

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

func TestModelsPatchIsHeldToTheSameRules(t *testing.T) {
	const source = "package a\n\n// hunter22-key\nfunc TestA(t *testing.T) {\n\twant := 1\n\tstart()\n\tif got() != want {\n\t\tt.Fatal()\n\t}\n}\n"
	dir := t.TempDir()
	for _, name := range []string{"a_test.go", "other.go"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600))
	}
	for name, test := range map[string]struct {
		file, old, new string
		cures          bool
		blocker        string
	}{
		"a wait":            {"a_test.go", "start()", "<-start()", true, ""},
		"no cure":           {"a_test.go", "start()", "<-start()", false, "the test still fails"},
		"a sleep":           {"a_test.go", "start()", "start()\ntime.Sleep(time.Second)", true, "it sleeps"},
		"a retry":           {"a_test.go", "start()", "retry(start)", true, "it retries"},
		"a skip":            {"a_test.go", "start()", "t.SkipNow()", true, "it skips"},
		"an early return":   {"a_test.go", "start()", "return", true, "it skips"},
		"a weaker check":    {"a_test.go", "!= want", "> want", true, "it changes a check"},
		"a silenced check":  {"a_test.go", "t.Fatal()", "t.Log()", true, "it changes a check"},
		"a new expectation": {"a_test.go", "start()", "start()\nwant = got()", true, "it changes an expected value"},
		"a file not shown":  {"other.go", "start()", "<-start()", true, "missing"},
	} {
		t.Run(name, func(t *testing.T) {
			failure := runner.Failure{Kind: runner.KindFailure, Message: "no", Places: []report.Place{{File: "a_test.go", Line: 8}}}
			s := simulate(2, after("test0"))
			s.symptoms[0].Failure, s.patched = failure, s.fails
			s.amend = func(_ runner.Conditions, outcome *runner.Outcome) {
				for i, result := range outcome.Results {
					if result.Status == runner.Failed {
						outcome.Results[i].Failure = failure
					}
				}
			}
			if test.cures {
				s.patched = never
			}
			var questions []string
			request := s.request(dir)
			request.Env = []string{"API_KEY=hunter22-key"}
			request.Ask = func(_ context.Context, question string, _ json.RawMessage) (string, error) {
				questions = append(questions, question)
				reply, err := json.Marshal(report.ProposedPatch{Summary: "wait", Edits: []report.Replacement{{File: test.file, Old: test.old, New: test.new}}})
				return string(reply), err
			}
			trace, err := Run(t.Context(), request)
			require.NoError(t, err)
			fix := trace.Results[0].Fix
			assert.Contains(t, questions[0], "if got() != want")
			assert.NotContains(t, questions[0], "hunter22")
			assert.Contains(t, fix.Blocker, test.blocker)
			if assert.Equal(t, test.blocker == "", fix.Verified); fix.Verified {
				assert.Equal(t, "a model's patch, `wait`", fix.Summary)
				assert.Len(t, questions, 1)
			} else {
				assert.Empty(t, fix.Patch)
				assert.Contains(t, questions[1], test.blocker, "it is told why, once")
				assert.Len(t, questions, 2)
			}
		})
	}
}

func TestAModelIsShownNoIgnoredFile(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, ".github"), 0o755))
	q := inquiry{ctx: t.Context(), target: runner.Target{Root: dir}, result: &report.TraceResult{}}
	for name, text := range map[string]string{
		".github/dtplan.yml": "ignore: [private.go]", ".gitignore": "local.go",
		"a.go": "package a", "private.go": "package a", "local.go": "package a", "a.pb.go": "package a",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		q.shown.Places = append(q.shown.Places, report.Place{File: name, Line: 1})
	}
	assert.Equal(t, map[string]string{"a.go": "package a"}, q.citedFiles())
}
