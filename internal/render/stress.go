package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

var stressNouns = map[string]string{
	report.StressRace: "data race", report.StressPanic: "panic", report.StressDeadlock: "deadlock", report.StressFlake: "new flaky test",
}

// StressHeadline counts findings by kind, as in "1 data race and 2 new flaky tests". It is empty if there are none.
func StressHeadline(findings []report.StressFinding) string {
	var parts []string
	for _, kind := range report.StressKinds {
		if n := len(slices.DeleteFunc(slices.Clone(findings), func(f report.StressFinding) bool { return f.Kind != kind })); n > 0 {
			parts = append(parts, report.Count(n, stressNouns[kind]))
		}
	}
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return strings.Join(parts, "")
}

// StressTitle returns a finding as one line of plain text.
func StressTitle(f report.StressFinding) string { return tracePlain(stressTitle(f)) }

func stressTitle(f report.StressFinding) string {
	test := report.Code(f.Test)
	if f.Package != "" && f.Package != "." {
		test += " (" + report.Code(f.Package) + ")"
	}
	if f.Kind == report.StressFlake {
		return strings.TrimSuffix("The new test "+test+" is flaky: "+f.Summary, ": ")
	}
	return "A " + stressNouns[f.Kind] + " in the changed code shows in " + test
}

func stressEvidence(f report.StressFinding) []string {
	lines := traceArms(f.Evidence)
	switch {
	case f.Base == nil:
	case f.Base.Outcome == report.BasePasses:
		lines = append(lines, fmt.Sprintf("on the base, with pauses: no %s in %s", stressNouns[f.Kind], report.Count(f.Base.Runs, "run")))
	case f.Base.Outcome == report.BaseAbsent:
		lines = append(lines, "the base lacks what this test needs")
	}
	return lines
}

func stressText(out *strings.Builder, number int, f report.StressFinding, style Style) {
	fmt.Fprintf(out, "\n%d. %s  %s\n", number, style.bold(StressTitle(f)), style.dim(fmt.Sprintf("%s:%d", oneLine(f.Place.File), f.Place.Line)))
	field := func(name string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				fmt.Fprintf(out, "   %s %s\n", style.dim(fmt.Sprintf("%-8s", name)), line)
				name = ""
			}
		}
	}
	field("Failure", report.Clip(oneLine(f.Message), 300))
	if f.Cause != "" {
		field("Cause", oneLine(f.Cause)+", proven")
	}
	field("Lines", mapAll(f.Related, func(r report.TraceRelated) string {
		return tracePlain(fmt.Sprintf("%s:%d: %s", r.File, r.Line, r.Role))
	})...)
	field("Evidence", tracePlainAll(stressEvidence(f))...)
	field("Run", strings.ReplaceAll(printable(f.Repro), "\n", " "))
	if f.Fix != nil {
		field("Patch", tracePlain(f.Fix.Summary))
		out.WriteString("\n" + patchText(f.Fix.Patch, "   ", style))
	}
}

// stressBody is what follows a finding's title. A claim brings no command for a maintainer to paste.
func stressBody(f report.StressFinding, links Links, claimed bool) string {
	var items []string
	if f.Message != "" {
		items = append(items, "Failure: "+code(report.Clip(oneLine(f.Message), 160)))
	}
	if f.Cause != "" {
		items = append(items, "Cause: "+code(f.Cause))
	}
	for _, related := range f.Related {
		items = append(items, links.place(related.File, related.Line)+": "+prose(related.Role))
	}
	if evidence := stressEvidence(f); len(evidence) > 0 {
		items = append(items, "Evidence: "+prose(strings.Join(evidence, " · ")))
	}
	text := planList(items)
	if f.Repro != "" && !claimed {
		text += fence("sh", f.Repro) + "\n"
	}
	if f.Fix != nil {
		summary := "A patch that makes it pass"
		if claimed {
			summary = "A patch that is claimed to make it pass"
		}
		text += "<details><summary>" + summary + "</summary>\n\n" + fence("diff", f.Fix.Patch) + "\n</details>\n\n"
	}
	return text
}

func stressMarkdown(f report.StressFinding, links Links) string {
	return "\n### " + prose(stressTitle(f)) + "\n\n" + links.place(f.Place.File, f.Place.Line) + "\n\n" + strings.TrimSpace(stressBody(f, links, false)) + "\n"
}

// stressed is the findings' part of a comment.
func (v planView) stressed(budget *commentBudget) (text string) {
	for _, f := range v.Findings() {
		title := prose(planSentence(stressTitle(f)))
		if v.claimed() {
			title = "Claimed: " + planLower(title)
		}
		text += budget.take("**" + title + "** " + v.at(f.Place) + "\n\n" + stressBody(f, v.links, v.claimed()))
	}
	return text
}

// stressHeadline is empty unless stress found something.
func (v planView) stressHeadline() string {
	text := StressHeadline(v.Findings())
	switch {
	case text == "":
		return ""
	case v.claimed():
		text += " claimed by its own run"
	default:
		text += " found"
	}
	if defects := v.defectsHeadline(); defects != "" {
		return text + ", " + defects
	} else if risks := len(v.Risks()); risks > 0 {
		return text + ", " + planCount(risks, "risk") + " to test"
	}
	return text
}
