package trace

import (
	"encoding/json"
	"strings"

	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/report"
)

const longestMessage = 2000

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
