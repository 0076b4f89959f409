package render

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
)

// savedPlan was written by dtplan plan --write at schema 1. It must always open, so it is never written again.
func savedPlan(t *testing.T) *report.Plan {
	t.Helper()
	file, err := os.Open("testdata/plan-schema1.json")
	require.NoError(t, err)
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	var plan report.Plan
	require.NoError(t, decoder.Decode(&plan))
	return &plan
}

var planLinks = Links{Repository: "https://example.com/o/r", Head: "abc", Base: "def", Rest: "https://example.com/rest"}

func TestASavedPlanAlwaysOpens(t *testing.T) {
	plan := savedPlan(t)
	view, _, _ := strings.Cut(PlanComment(plan, planLinks), "<details>")
	assert.Contains(t, view, "### Test plan: 1 risk in this change\n")
	assert.Contains(t, view, "[hub.go:21](https://example.com/o/r/blob/abc/hub/hub.go#L21)")
	assert.Contains(t, view, "At stake: “A slow consumer never blocks the others” ([README.md:3](")
	headings := regexp.MustCompile(`(?m)^## (\w+)\.`).FindAllStringSubmatch(PlanDocument(plan, Links{}), -1)
	assert.Equal(t, strings.Fields("1 1b 1c 2 3 4 5 6 6b 7 8"), mapAll(headings, func(match []string) string { return match[1] }))
	assert.NotContains(t, PlanText(plan, Style{}), "\x1b")
	assert.Contains(t, PlanText(plan, Style{Color: true}), "\x1b[33mmedium")
}

func TestALongPlanIsCutBetweenSections(t *testing.T) {
	plan := savedPlan(t)
	for i := 2; i < 80; i++ {
		h, s := plan.Hypotheses[0], plan.Scenarios[0]
		h.ID, s.ID = fmt.Sprint("H", i), fmt.Sprint("S", i)
		h.Form, s.Hypotheses = fmt.Sprint(i), []string{h.ID}
		plan.Hypotheses, plan.Scenarios = append(plan.Hypotheses, h), append(plan.Scenarios, s)
	}
	require.Greater(t, len(PlanDocument(plan, planLinks)), 300_000)
	comment := PlanComment(plan, planLinks)
	assert.Less(t, len(comment), 65_000)
	assert.Contains(t, comment, "[The rest is here](https://example.com/rest)")
	assert.Equal(t, strings.Count(comment, "<details>"), strings.Count(comment, "</details>"))
	assert.Zero(t, strings.Count(comment, "\n```")%2)
	view, _, _ := strings.Cut(comment, "<summary>Full plan")
	assert.Equal(t, findingsInView, strings.Count(view, "\n**H"))
}

func TestARepeatedFindingIsOnlyNamed(t *testing.T) {
	plan := savedPlan(t)
	again := plan.Hypotheses[0]
	again.ID, again.Evidence = "H2", []report.Evidence{{File: "hub/fan.go", Line: 7, Function: "Hub.Fan"}}
	plan.Hypotheses = append(plan.Hypotheses, again)
	view, _, _ := strings.Cut(PlanComment(plan, Links{}), "<summary>Full plan")
	assert.Equal(t, 1, strings.Count(view, "\n**H"))
	assert.Contains(t, view, "Likewise H2 in `Hub.Fan` (`hub/fan.go:7`).")
}

// spoil appends text to every string of v, and gives each empty list an item first.
func spoil(v reflect.Value, text string) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		spoil(v.Elem(), text)
	case reflect.Struct:
		for i := range v.NumField() {
			spoil(v.Field(i), text)
		}
	case reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		for i := range v.Len() {
			spoil(v.Index(i), text)
		}
	case reflect.String:
		v.SetString(v.String() + text)
	}
}

func TestNoFieldOfAPlanCanPingOrBreakTheLayout(t *testing.T) {
	inCode := regexp.MustCompile("(?s)\n```[a-z]*\n.*?\n```\n|`[^`\n]*`")
	plan := savedPlan(t)
	spoil(reflect.ValueOf(plan), " @someone #12 </details> <img src=x>\n::error::x \x1b[2J")
	plan.Hypotheses[0].Confidence = report.High
	for _, markdown := range []string{PlanComment(plan, planLinks), PlanDocument(plan, Links{})} {
		text := inCode.ReplaceAllString(markdown, "")
		for _, live := range []string{"@someone", "#12", "<img", "\n::error", "\x1b"} {
			assert.NotContains(t, regexp.MustCompile(`<code>.*?</code>|\]\(https://\S+`).ReplaceAllString(text, ""), live)
		}
		assert.Equal(t, strings.Count(text, "<details>"), strings.Count(text, "</details>"))
	}
	assert.NotRegexp(t, `(?m)^\s*::|\x1b`, PlanText(plan, Style{}))
}
