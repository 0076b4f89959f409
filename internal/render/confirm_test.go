package render

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/internal/report"
)

func TestASearchClaimsNoMoreThanItTried(t *testing.T) {
	for want, search := range map[string]report.TestSearch{
		"No existing test runs this line.":                                              {Ran: 2, Complete: true},
		"This line is not run by the 2 existing tests that ran (1 skipped).":            {Ran: 2, Skipped: 1, Complete: true},
		"This line is not run by the 2 existing tests that ran; others were not tried.": {Ran: 2},
		"This line is run by `TestA`, and perhaps by others.":                           {Ran: 2, Found: []string{"TestA"}},
	} {
		assert.Equal(t, want, confirmReach(&search))
	}
}

func TestNoFieldOfAConfirmationCanPingOrBreakTheLayout(t *testing.T) {
	c := &report.Confirm{Notes: []string{"note"}, Results: []report.ConfirmResult{{
		Title: "title", Reason: "reason", Repro: "line", Place: report.Place{File: "a.go", Line: 1}, Mends: []string{"TestB"},
		Test:    &report.ConfirmTest{File: "a_test.go", Skeleton: "source", Name: "TestA"},
		Failure: &report.TraceSymptom{Message: "message", Place: &report.Place{File: "a_test.go"}},
		Fix:     &report.TraceFix{Verified: true, Summary: "summary", Patch: "patch", Blocker: "blocker"},
		Breaks:  &report.TestSearch{Found: []string{"TestC"}}, Reach: &report.TestSearch{Found: []string{"TestD"}},
	}}}
	spoil(reflect.ValueOf(c), " @someone #12 </details> <img src=x>\n::error::x \x1b[2J")
	c.Results[0].Verdict, c.Results[0].SameAs = report.VerdictReproduced, ""
	markdown := ConfirmMarkdown(c, Links{})
	assert.Contains(t, markdown, "```diff\npatch")
	text := regexp.MustCompile("(?s)\n```[a-z]*\n.*?\n```\n|`[^`\n]*`|<code>.*?</code>").ReplaceAllString(markdown, "")
	for _, live := range []string{"@someone", "#12", "<img", "\n::error", "\x1b"} {
		assert.NotContains(t, text, live)
	}
	assert.Equal(t, strings.Count(text, "<details>"), strings.Count(text, "</details>"))
	assert.NotContains(t, ConfirmText(c, Style{}), "\x1b")
}
