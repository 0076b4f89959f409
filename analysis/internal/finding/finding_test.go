package finding

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

func site(role string, line int, verb, code string) Site {
	return Site{Role: role, Evidence: report.Evidence{File: "hub/hub.go", Line: line, Function: "Hub.Publish"}, Verb: verb, Code: code}
}

func TestSentencesAreMadeFromSitesAndFacts(t *testing.T) {
	f := Finding{
		Entry: catalog.Rule{
			Title:  "{wait.func} holds {lock}",
			Detail: []string{"It {wait.does}.", "{rival.func} needs it too.", "That is {wait}, {count.text} times."},
		},
		Sites: []Site{site("wait", 3, "calls", "h.tell"), site("wait", 9, "sends on", "h.ch")},
		Facts: map[string]string{"lock": "locks[`{count}`\n now ]", "count": "2"},
	}
	assert.Equal(t, "`Hub.Publish` holds `locks['{count}' now ]`", f.Title(), "quoted code is never read as a template")
	assert.Equal(t, "It calls `h.tell` (hub.go:3), which sends on `h.ch` (hub.go:9). That is `h.ch`, 2 times.", f.Detail())
	var lines []int
	for _, piece := range f.DetailPieces() {
		if piece.Place != nil {
			lines = append(lines, piece.Place.Line)
		}
	}
	assert.Equal(t, []int{3, 9}, lines)
}

func TestSortGoesByLevelThenRuleThenPlace(t *testing.T) {
	first, second := catalog.Rules()[0].Name, catalog.Rules()[1].Name
	at := func(rule string, level report.Confidence, line int) Finding {
		return Finding{Rule: rule, Entry: catalog.Rule{Level: level}, Sites: []Site{site("", line, "", "")}}
	}
	want := []Finding{at(second, report.High, 9), at(first, report.Medium, 7), at(first, report.Medium, 8), at(second, report.Medium, 1)}
	got := []Finding{want[3], want[2], want[0], want[1]}
	Sort(got)
	assert.Equal(t, want, got)
}
