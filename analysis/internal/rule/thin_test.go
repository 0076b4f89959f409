package rule

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/internal/report"
)

func TestThinKeepsWhatIsWorthAComment(t *testing.T) {
	for ranked, want := range map[string]string{
		"state-changed:a new-exit:b":                      "a",
		"state-changed:a resource-leak:b":                 "b",
		"resource-leak:a endless-wait:a":                  "a",
		"resource-leak:a resource-leak:b resource-leak:c": "ab",
		"relock:A relock:B relock:C state-changed:d":      "ABC",
	} {
		var findings []finding.Finding
		for _, text := range strings.Fields(ranked) {
			name, title, _ := strings.Cut(text, ":")
			weight := map[bool]int{true: high, false: medium}[title < "a"]
			findings = append(findings, finding.Finding{Rule: name, Title: title, Weight: weight, Confidence: confidence(weight), General: name == stateChanged.name || name == newExit.name})
		}
		Thin(findings)
		kept := ""
		for _, f := range findings {
			assert.Equal(t, confidence(f.Weight), f.Confidence)
			if f.Confidence != report.Low {
				kept += f.Title
			}
		}
		assert.Equal(t, want, kept, ranked)
	}
}
