package render

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/org/dtplan-action/internal/report"
)

const (
	planTextWidth  = 100
	findingsInText = 5
)

// PlanText is a plan's short form, for a terminal.
func PlanText(plan *report.Plan, style Style) string {
	v := planView{Plan: plan}
	var out strings.Builder
	risks := plan.Risks()
	out.WriteString(style.bold("Test plan: " + v.headline()))
	if len(risks) > 0 || v.Scope == report.ScopeProject {
		out.WriteString(" " + style.dim("("+planCount(v.FileCount, "file")+")"))
	}
	out.WriteString("\n")
	if len(v.Hypotheses) == 0 && v.FileCount > 0 && v.Scope != report.ScopeProject {
		out.WriteString(planWrap(v.lookedFor(), "", ""))
	}
	for _, h := range risks[:min(len(risks), findingsInText)] {
		out.WriteString("\n" + v.findingText(h, style))
	}
	brief := func(h report.Hypothesis) string {
		return fmt.Sprintf("%s %s: %s (%s)", h.ID, standing(h), h.Title, firstPlace(h))
	}
	textList(&out, style, "More risks", mapAll(risks[min(len(risks), findingsInText):], brief))
	// A project's gaps tell more of its promises than their hypotheses do.
	lesser := slices.DeleteFunc(v.lesser(), func(h report.Hypothesis) bool { return h.Rule == report.StatedPromise })
	textList(&out, style, "Lesser findings", mapAll(lesser, brief))
	textList(&out, style, "Widest gaps", mapAll(v.Gaps, func(g report.CoverageGap) string {
		claim, _ := v.claim(g.Claim)
		return fmt.Sprintf("%s \"%s\" (%s:%d) %s", claim.ID, claim.Text, claim.Source.File, claim.Source.Line, g.Text)
	}))
	textList(&out, style, "Test hygiene", mapAll(v.Hygiene, func(h report.Hygiene) string {
		return fmt.Sprintf("%s:%d: %s", h.File, h.Line, h.Text)
	}))
	textList(&out, style, "Silenced", mapAll(v.Ignored, func(i report.Ignored) string {
		return fmt.Sprintf("%s:%d: dtplan:ignore %s %s", i.Source.File, i.Source.Line, i.Rule, i.Reason)
	}))
	textList(&out, style, "Not read", mapAll(v.notRead(), func(s report.Skipped) string { return s.File + ": " + s.Reason }))
	textList(&out, style, "Note", v.notes(true))
	return out.String()
}

// PlanHint follows PlanText, for somebody who has not saved the plan.
func PlanHint(plan *report.Plan, style Style) string {
	if len(plan.Hypotheses) == 0 && plan.Scope != report.ScopeProject {
		return ""
	}
	return "\n" + style.dim("--format markdown prints the full plan; --write saves it with its skeletons.") + "\n"
}

func standing(h report.Hypothesis) string {
	if h.Coverage.Status == report.Covered {
		return "covered"
	}
	return oneLine(string(h.Confidence))
}

func firstPlace(h report.Hypothesis) string {
	if len(h.Evidence) == 0 {
		return ""
	}
	return oneLine(fmt.Sprintf("%s:%d", h.Evidence[0].File, h.Evidence[0].Line))
}

func (v planView) findingText(h report.Hypothesis, style Style) string {
	paint := style.yellow
	if h.Confidence == report.High {
		paint = style.red
	}
	text := fmt.Sprintf("%s %s\n   %s  %s %s\n", style.bold(oneLine(h.ID)), style.bold(oneLine(h.Title)),
		firstPlace(h), paint(standing(h)), style.dim(oneLine(h.Surface+", "+h.Rule)))
	text += planWrap(h.Detail, "   ", "   ") + planWrap(modelsWords(h), "   ", "   ")
	if claim, found := v.stake(h); found && claim.Inferred {
		text += planWrap("At stake (inferred): "+planSentence(planLower(claim.Text)), "   ", "   ")
	} else if found {
		text += planWrap(fmt.Sprintf("%s: \"%s\" (%s:%d)", stakeLabel(claim), claim.Text, claim.Source.File, claim.Source.Line), "   ", "   ")
	}
	text += planWrap(h.Coverage.Text, "   ", "   ")
	if s, found := v.scenarioOf(h); found {
		if s.Control == "" {
			text += planWrap(s.ID+": "+planSentence(planLower(s.Summary)), "   ", "   ")
		}
		if s.Skeleton != "" {
			text += map[bool]string{true: "   Skeleton: ", false: "   Test: "}[s.Test == ""] + oneLine(s.TargetFile) + "\n"
		}
	}
	if h.Origin == report.OriginModel {
		text += "   " + unconfirmed + "\n"
	}
	return text
}

func textList(out *strings.Builder, style Style, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	out.WriteString("\n" + style.bold(title) + "\n")
	for _, line := range lines[:min(len(lines), findingsInText)] {
		out.WriteString(planWrap(line, "   ", "     "))
	}
	if more := len(lines) - findingsInText; more > 0 {
		fmt.Fprintf(out, "   and %d more\n", more)
	}
}

// planWrap breaks untrusted text into lines, none of which a CI runner would take for a command.
func planWrap(text, first, later string) string {
	var out strings.Builder
	width, indent := 0, first
	for word := range strings.FieldsSeq(printable(text)) {
		size := utf8.RuneCountInString(word)
		if width > 0 && width+1+size > planTextWidth {
			out.WriteString("\n")
			width, indent = 0, later
		}
		if width == 0 && strings.HasPrefix(word, "::") {
			word = zeroWidthSpace + word
		}
		out.WriteString(indent + word)
		width, indent = width+len(indent)+size, " "
	}
	if width == 0 {
		return ""
	}
	return out.String() + "\n"
}
