package confirm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/confirm"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner/runnertest"
	"github.com/org/dtplan-action/internal/testtool"
)

// project reads an archive whose comment has a line "hypothesis: KEY | FILE:LINE... | TEST FILE | NAME | CONTROL" for
// each hypothesis. Its folders "tests.plan", "patches.plan" and "base.plan" hold the plan's tests, their patches by
// key, and the base's version of the changed files.
func project(t *testing.T, name string) (*runnertest.Project, confirm.Request) {
	p := runnertest.Unpack(t, "testdata/"+name+".txtar")
	take := func(folder string) map[string]string {
		files := filesIn(t, filepath.Join(p.Dir, folder))
		require.NoError(t, os.RemoveAll(filepath.Join(p.Dir, folder)))
		return files
	}
	tests, patches, base := take("tests.plan"), take("patches.plan"), fstest.MapFS{}
	// The budget only bounds a hang, so that a loaded machine gets the same result.
	request := confirm.Request{Plan: new(report.Plan), Root: p.Dir, Head: os.DirFS(p.Dir), Budget: 30 * time.Minute}
	for file, text := range take("base.plan") {
		base[file], request.Base, request.Paths = &fstest.MapFile{Data: []byte(text)}, base, append(request.Paths, file)
	}
	for _, line := range p.Settings("hypothesis") {
		fields := append(strings.Split(line, " | "), "", "", "")
		key := fields[0]
		var evidence []report.Evidence
		for place := range strings.FieldsSeq(fields[1]) {
			file, number, _ := strings.Cut(place, ":")
			at, err := strconv.Atoi(number)
			require.NoError(t, err)
			evidence = append(evidence, report.Evidence{File: file, Line: at})
		}
		request.Plan.Hypotheses = append(request.Plan.Hypotheses, report.Hypothesis{
			ID: key, Key: key, Origin: report.OriginModel, Title: key, Confidence: report.Medium, Evidence: evidence,
		})
		scenario := report.Scenario{Hypotheses: []string{key}, TargetFile: fields[2], Skeleton: tests[fields[2]], Test: fields[3], Control: fields[4], Run: "touch ran"}
		if patch := patches[key]; patch != "" {
			require.NoError(t, json.Unmarshal([]byte(patch), &scenario.Patch))
		}
		request.Plan.Scenarios = append(request.Plan.Scenarios, scenario)
	}
	return p, request
}

func filesIn(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, err := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(text)
			return err
		}
		return nil
	}))
	return files
}

// confirmed runs a request, and checks that the project's files are as they were.
func confirmed(t *testing.T, p *runnertest.Project, request confirm.Request) *report.Confirm {
	request.Env = p.Env
	before := filesIn(t, p.Dir)
	result, err := confirm.Run(t.Context(), request)
	require.NoError(t, err)
	if !request.Fix {
		require.Equal(t, before, filesIn(t, p.Dir), "confirming must leave the checkout alone")
	}
	return result
}

func summary(result *report.Confirm) string {
	var out strings.Builder
	line := func(label string, value any) { fmt.Fprintf(&out, "\t%s: %v\n", label, value) }
	for _, r := range result.Results {
		fmt.Fprintln(&out, strings.TrimSpace(fmt.Sprintf("%s: %s %s", r.Hypothesis, r.Verdict, r.Reason)))
		if r.Verdict != report.VerdictReproduced {
			if r.Reach != nil && r.Test == nil {
				line("reach", *r.Reach)
			}
			continue
		}
		message, _, _ := strings.Cut(r.Failure.Message, "\n")
		line("failure", message)
		line("repro", r.Repro)
		if r.Base != nil {
			line("base", strings.TrimSpace(r.Base.Outcome+" "+r.Base.Reason))
		}
		if r.SameAs != "" {
			line("same as", r.SameAs)
		} else if r.Fix != nil && r.Fix.Verified {
			line("breaks", *r.Breaks)
		} else if r.Fix != nil {
			line("no patch", r.Fix.Blocker)
		}
		if r.Reach != nil {
			line("reach", *r.Reach)
		}
	}
	return out.String()
}

func withPytest(t *testing.T, p *runnertest.Project) {
	p.Env = append(p.Env, "PATH="+testtool.Installed(t, "pytest/bin")+":"+os.Getenv("PATH"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
		"DTPLAN_MODEL_KEY=made-up-key", "MARK="+filepath.Join(t.TempDir(), "mark"))
}

func withNode(framework string) func(*testing.T, *runnertest.Project) {
	return func(t *testing.T, p *runnertest.Project) {
		require.NoError(t, os.Mkdir(filepath.Join(p.Dir, "node_modules"), 0o755))
		require.NoError(t, os.Symlink(testtool.Installed(t, "jest/node_modules/"+framework), filepath.Join(p.Dir, "node_modules", framework)))
	}
}

func TestVerdicts(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*testing.T, *runnertest.Project){
		"go": nil, "race": nil, "pytest": withPytest, "jest": withNode("jest"), "vitest": withNode("vitest"),
		"cargo": func(t *testing.T, p *runnertest.Project) {
			testtool.Need(t, "cargo")
			p.Env = append(p.Env, "CARGO_NET_OFFLINE=true", "CARGO_PROFILE_DEV_DEBUG=0")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, request := project(t, name)
			if prepare != nil {
				prepare(t, p)
			}
			p.Want(t, summary(confirmed(t, p, request)))
		})
	}
}

// only returns the Python project with just some of its hypotheses, and no base.
func only(t *testing.T, keys ...string) (*runnertest.Project, confirm.Request) {
	p, request := project(t, "pytest")
	withPytest(t, p)
	plan := request.Plan
	plan.Hypotheses = slices.DeleteFunc(plan.Hypotheses, func(h report.Hypothesis) bool { return !slices.Contains(keys, h.Key) })
	plan.Scenarios = slices.DeleteFunc(plan.Scenarios, func(s report.Scenario) bool { return !slices.Contains(keys, s.Hypotheses[0]) })
	request.Base = nil
	return p, request
}

func TestAModelRepairsATestAndWritesAPatchWhichFixApplies(t *testing.T) {
	t.Parallel()
	p, request := only(t, "twice")
	scenario := &request.Plan.Scenarios[0]
	sound, patch := scenario.Skeleton, *scenario.Patch
	scenario.Skeleton, scenario.Patch = strings.Replace(sound, "import Pool", "import Poole", 1), nil
	answers := []any{
		report.ProposedTest{File: "elsewhere/test_x.py", Source: sound, Name: scenario.Test, Control: scenario.Control},
		report.ProposedPatch{Edits: []report.Replacement{{File: "pool.py", Old: "self.busy = 0", New: "self.busy = 0  # none"}}},
		patch,
	}
	var questions []string
	request.Ask = func(_ context.Context, question string, _ json.RawMessage) (string, error) {
		questions = append(questions, question)
		encoded, err := json.Marshal(answers[len(questions)-1])
		return "```json\n" + string(encoded) + "\n```", err
	}
	request.Fix, request.Failing = true, []string{"test_pool.py::test_is_idle_after_a_cancel"}
	before := filesIn(t, p.Dir)
	result := confirmed(t, p, request).Results[0]

	require.Len(t, questions, 3)
	assert.Contains(t, questions[0], "cannot import name 'Poole'")
	assert.Contains(t, questions[1], before["pool.py"])
	assert.Contains(t, questions[2], "still does not pass")
	assert.Equal(t, report.VerdictReproduced, result.Verdict)
	assert.Equal(t, 1, result.Test.Repairs)
	assert.Equal(t, request.Failing, result.Mends)
	assert.True(t, result.Test.Saved && result.Fix.Applied)
	want := maps.Clone(before)
	want[scenario.TargetFile], want["pool.py"] = sound, strings.Replace(before["pool.py"], patch.Edits[0].Old, patch.Edits[0].New, 1)
	assert.Equal(t, want, filesIn(t, p.Dir))
	assert.Contains(t, string(p.Shell(t, "unset DTPLAN_MODEL_KEY; "+result.Repro)), "1 passed")
}

func TestATestGoesBackToTheModelTwiceAtMost(t *testing.T) {
	t.Parallel()
	p, request := only(t, "unloadable")
	scenario, asked := request.Plan.Scenarios[0], 0
	request.Ask = func(context.Context, string, json.RawMessage) (string, error) {
		asked++
		encoded, err := json.Marshal(report.ProposedTest{Source: scenario.Skeleton, Name: scenario.Test, Control: scenario.Control})
		return string(encoded), err
	}
	assert.Equal(t, report.VerdictInvalidTest, confirmed(t, p, request).Results[0].Verdict)
	assert.Equal(t, 2, asked)
}

func TestAnIgnoredFileIsInNoQuestion(t *testing.T) {
	t.Parallel()
	p, request := only(t, "unloadable")
	require.NoError(t, os.MkdirAll(filepath.Join(p.Dir, ".github"), 0o755))
	for name, text := range map[string]string{".github/dtplan.yml": "ignore: [private.py]", "private.py": "HIDDEN = 1", "public.py": "SHOWN = 1"} {
		require.NoError(t, os.WriteFile(filepath.Join(p.Dir, name), []byte(text), 0o644))
	}
	var asked string
	request.Ask = func(_ context.Context, question string, _ json.RawMessage) (string, error) {
		asked += question
		return "", nil
	}
	confirmed(t, p, request)
	assert.Contains(t, asked, "SHOWN")
	assert.NotContains(t, asked, "HIDDEN")
}

func TestCitedLinesAreFollowedIntoTheCheckout(t *testing.T) {
	t.Parallel()
	p, request := only(t, "twice")
	request.Plan.Scenarios[0].Patch = nil
	planned := filesIn(t, p.Dir)["pool.py"]
	request.Planned = fstest.MapFS{"pool.py": {Data: []byte(planned)}}
	require.NoError(t, os.WriteFile(filepath.Join(p.Dir, "pool.py"), []byte(strings.ReplaceAll(strings.Repeat("\n", 30)+planned, "\n", "\r\n")), 0o644))
	result := confirmed(t, p, request).Results[0]
	assert.Equal(t, report.VerdictReproduced, result.Verdict)
	assert.Equal(t, []report.Place{{File: "pool.py", Line: result.Place.Line + 30}}, result.Ran)
}

func TestASavedPlanCannotPlaceOrReplaceFiles(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"../test_out.py", "/tmp/test_out.py", "conftest.py", "pool.py", "test_pool.py", ".github/test_x.py", "-p/test_x.py"} {
		p, request := only(t, "twice")
		request.Plan.Scenarios[0].TargetFile, request.Plan.Hypotheses[0].Confidence, request.Write = file, report.Low, true
		result := confirmed(t, p, request)
		assert.Equal(t, report.VerdictInvalidTest, result.Results[0].Verdict, file)
		assert.Zero(t, result.Runs, file)
	}
}

func TestWithNoTimeNothingIsJudged(t *testing.T) {
	t.Parallel()
	p, request := only(t, "twice")
	request.Budget = time.Nanosecond
	result := confirmed(t, p, request)
	assert.Equal(t, report.TraceOutOfBudget, result.Status)
	assert.Equal(t, "twice: not-run no time was left\n", summary(result))
}

func TestATestIsNotBlamedForTheProjectsBuild(t *testing.T) {
	t.Parallel()
	p, request := only(t, "twice")
	require.NoError(t, os.WriteFile(filepath.Join(p.Dir, "conftest.py"), []byte("import not_installed\n"), 0o644))
	request.Ask = func(context.Context, string, json.RawMessage) (string, error) {
		t.Error("the model was asked to repair a sound test")
		return "", nil
	}
	assert.Equal(t, "twice: not-run the project does not build here\n", summary(confirmed(t, p, request)))
}

func TestFixAppliesTwoPatchesToOneFile(t *testing.T) {
	t.Parallel()
	p, request := only(t, "twice", "constant")
	request.Plan.Hypotheses[1].Evidence[0].Line = 6
	second := &request.Plan.Scenarios[1]
	second.Skeleton = strings.Replace(second.Skeleton, "assert LIMIT", "assert Pool().busy < LIMIT", 1)
	second.Patch = &report.ProposedPatch{Edits: []report.Replacement{{File: "pool.py", Old: "LIMIT = 0", New: "LIMIT = 2"}}}
	request.Fix = true
	before := filesIn(t, p.Dir)["pool.py"]
	require.Len(t, confirmed(t, p, request).Defects(), 2)
	assert.Equal(t, strings.NewReplacer("LIMIT = 0", "LIMIT = 2", request.Plan.Scenarios[0].Patch.Edits[0].Old, "").Replace(before), filesIn(t, p.Dir)["pool.py"])
}

func TestFixKeepsAnEditThatWasMadeMeanwhile(t *testing.T) {
	t.Parallel()
	p, request := only(t, "twice")
	edited := filesIn(t, p.Dir)["pool.py"] + "# Mine.\n"
	request.Fix, request.Progress = true, func(line string) {
		if strings.HasPrefix(line, "running the existing tests") {
			require.NoError(t, os.WriteFile(filepath.Join(p.Dir, "pool.py"), []byte(edited), 0o644))
		}
	}
	assert.Equal(t, "not applied, as pool.py has changed since the patch was made", confirmed(t, p, request).Results[0].Fix.Blocker)
	assert.Equal(t, edited, filesIn(t, p.Dir)["pool.py"])
}

func TestABaseOnWhichTheControlFailsIsNotSaidToHaveTheDefect(t *testing.T) {
	t.Parallel()
	p, request := only(t, "twice")
	request.Plan.Scenarios[0].Patch = nil
	base := strings.Replace(filesIn(t, p.Dir)["pool.py"], "return self.busy", "return -1", 1)
	request.Base = fstest.MapFS{"pool.py": {Data: []byte(base)}}
	assert.Contains(t, summary(confirmed(t, p, request)), "base: unknown its control does not pass there either")
}
