package action

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// Workflows depend on these names and defaults. Lines may be added to the file, and never changed or removed.
func TestInputsAndOutputsAreThePromisedOnes(t *testing.T) {
	var action struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]struct{ Value string }
		Runs    struct {
			Steps []struct{ Env map[string]string }
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(read(t, "../action.yml")), &action))
	manual := read(t, "../docs/action.md")
	var got strings.Builder
	for _, name := range slices.Sorted(maps.Keys(action.Inputs)) {
		fmt.Fprintf(&got, "input %s %q\n", name, action.Inputs[name].Default)
		variable := "INPUT_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		assert.Equal(t, "${{ inputs."+name+" }}", action.Runs.Steps[0].Env[variable])
		assert.Contains(t, manual, "| `"+name+"` |")
	}
	for _, name := range slices.Sorted(maps.Keys(action.Outputs)) {
		fmt.Fprintf(&got, "output %s\n", name)
		assert.Equal(t, "${{ steps.dtplan.outputs."+name+" }}", action.Outputs[name].Value)
		assert.Contains(t, manual, "| `"+name+"` |")
	}
	for variable := range action.Runs.Steps[0].Env {
		assert.Regexp(t, ownVariables, variable+"=", "tests must not inherit it")
	}
	assert.Equal(t, read(t, "testdata/interface.txt"), got.String())
}

func TestAMistakeInTheWorkflowFailsTheStepAndRunsNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, shop, pollutedShop)
	const tests = "touch ran"
	pull, comment, run := p.pull.Event("opened"), p.pull.Comment("maintainer", "/trace").Event("created"), p.pull.Run("failure").Event()
	for _, c := range []struct {
		event   string
		payload []byte
		with    map[string]string
		message string
	}{
		{"pull_request", pull, map[string]string{"mode": "tarce"}, `did you mean "trace"`},
		{"pull_request", pull, map[string]string{"mode": "trace"}, `needs "run"`},
		{"pull_request", pull, map[string]string{"mode": "report"}, "needs the event workflow_run"},
		{"pull_request", pull, map[string]string{"mode": "plan", "run": tests}, "runs no tests"},
		{"pull_request", pull, map[string]string{"budget": "3", "run": tests}, "like 90s or 3m"},
		{"pull_request", pull, map[string]string{"working-directory": "nowhere", "run": tests}, "is not a folder"},
		{"pull_request", pull, map[string]string{"shell": "pwsh", "run": tests}, "is not bash, sh"},
		{"pull_request", pull, map[string]string{"plan": "plan.json"}, `add "mode: confirm"`},
		{"pull_request", pull, map[string]string{"mode": "confirm", "from": "test.log"}, `takes no "from"`},
		{"pull_request", pull, map[string]string{"mode": "confirm", "budget": "0"}, "in no time"},
		{"pull_request", pull, map[string]string{"mode": "confirm", "model-key": modelKey, "run": tests}, "a job of its own"},
		{"pull_request_target", pull, map[string]string{"mode": "confirm"}, "secrets and a write token"},
		{"issue_comment", comment, map[string]string{"mode": "confirm"}, "secrets and a write token"},
		{"workflow_run", run, map[string]string{"mode": "confirm"}, "secrets and a write token"},
		{"workflow_run", []byte("{"), map[string]string{"run": tests}, "secrets and a write token"},
		{"pull_request_target", pull, map[string]string{"run": tests}, "secrets and a write token"},
		{"issue_comment", comment, map[string]string{"run": tests}, "secrets and a write token"},
		{"workflow_run", run, map[string]string{"run": tests}, "secrets and a write token"},
	} {
		workspace := t.TempDir()
		done := p.run(job{event: c.event, payload: c.payload, with: c.with, workspace: workspace})
		assert.Equal(t, exitBadInput, done.status, c.message)
		assert.Contains(t, done.commands(), c.message)
		assert.NoFileExists(t, filepath.Join(workspace, "ran"))
	}
}

func TestOutsideAWorkflowItSaysWhatToUse(t *testing.T) {
	var log bytes.Buffer
	assert.Equal(t, exitBadInput, Main(t.Context(), nil, &log))
	assert.Contains(t, log.String(), `use "dtplan plan"`)
}

func TestLegNames(t *testing.T) {
	for matrix, want := range map[string]string{
		"": "test", "null": "test", "db: 15 # old": "test (db: 15 # old)",
		"{\n  \"z\": \"linux\",\n  \"a\": {\"db\": 15, \"tls\": true}, \"none\": \"\"\n}": "test (linux, 15, true)",
	} {
		assert.Equal(t, want, legName("test", matrix))
	}
	long := `["` + strings.Repeat("x", 300)
	assert.NotEqual(t, legName("test", long+`1"]`), legName("test", long+`2"]`))
}

func FuzzNoTextBecomesACommand(f *testing.F) {
	for _, seed := range []string{"::error::x", " \t::error::x", "a ##[error]x", "a\r::error::x", "::group::a\r::error::x\n", ":::error::", "\u00a0::error::x", "###[[x", "%0A"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var log bytes.Buffer
		w := newWorkflow(nil, &log)
		w.log(text)
		require.Empty(t, obeyed(log.String()))

		w.annotate(annotation{level: "notice", file: text, title: text, message: text})
		commands := obeyed(log.String())
		require.Len(t, commands, 1)
		assert.True(t, strings.HasPrefix(commands[0], "::notice "))
	})
}
