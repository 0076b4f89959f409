package trace

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/report"
)

const longestMessage = 2000

// withoutToken returns the environment for reruns. They add nothing to a step's outputs or summary, or to later steps.
func withoutToken(env []string) []string {
	env = slices.Clone(env)
	for i, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains([]string{"GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"}, name) {
			env[i] = name + "=" + os.DevNull
		}
	}
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return slices.Contains([]string{"GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "INPUT_GITHUB-TOKEN", "INPUT_GITHUB_TOKEN",
			"ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "DTPLAN_MODEL_KEY"}, name)
	})
}

// redacted returns a copy of a report that is fit to publish.
func redacted(trace *report.Trace, secrets *redact.Secrets) *report.Trace {
	var clean report.Trace
	// A report holds nothing that JSON cannot.
	encoded, _ := json.Marshal(trace)
	_ = json.Unmarshal(encoded, &clean)
	secrets.Report(&clean)
	for i := range clean.Results {
		if message := &clean.Results[i].Symptom.Message; len(*message) > longestMessage {
			*message = strings.ToValidUTF8((*message)[:longestMessage], "") + " …"
		}
	}
	return &clean
}
