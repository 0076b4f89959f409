package render

import (
	"fmt"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// TraceText renders a report for a terminal. It ends with the block that programs read.
func TraceText(t *report.Trace, style Style) string {
	var out strings.Builder
	for _, r := range traceFindings(t) {
		traceResultText(&out, r, style)
	}
	if len(t.Results) == 0 && len(t.Notes) == 0 && t.Status == report.TraceDone {
		out.WriteString("Nothing failed, so there is nothing to trace. To hunt for a flake in one test, name it with --test.\n\n")
	}
	for _, note := range append([]string{traceStatus(t)}, t.Notes...) {
		if note != "" {
			out.WriteString(tracePlain(note) + "\n\n")
		}
	}
	win := "FAIL"
	if t.Closed() || t.Green() {
		win = "PASS"
	}
	out.WriteString("WIN: " + win + "\nSG: sg-0052 test-trace\nEVIDENCE:\n")
	for _, line := range traceEvidence(t) {
		out.WriteString("- " + line + "\n")
	}
	return out.String()
}

func traceResultText(out *strings.Builder, r report.TraceResult, style Style) {
	title := TraceHeadline(r)
	// In a job's log, a line that starts so would be a workflow command.
	if strings.HasPrefix(title, "::") || strings.HasPrefix(title, "##[") {
		title = "Test " + title
	}
	out.WriteString(style.bold(title) + "\n")
	for _, sentence := range traceContext(r) {
		out.WriteString(tracePlain(sentence) + "\n")
	}
	field := func(name string, lines ...string) {
		for _, line := range lines {
			if line != "" {
				fmt.Fprintf(out, "  %s %s\n", style.dim(fmt.Sprintf("%-9s", name)), line)
				name = ""
			}
		}
	}
	symptom := report.Clip(oneLine(r.Symptom.Message), 300)
	if place := r.Symptom.Place; place != nil {
		symptom = strings.TrimSpace(fmt.Sprintf("%s:%d: %s", oneLine(place.File), place.Line, symptom))
	}
	field("Symptom", symptom)
	field("Seed", oneLine(r.Symptom.Seed))
	if r.Proven {
		field("Cause", oneLine(r.Cause)+", proven")
		field("Evidence", tracePlainAll(traceArms(r.Evidence))...)
	} else {
		field("Tried", tracePlainAll(traceArms(r.Tried))...)
	}
	if r.Root == nil {
		field("Not tried", tracePlainAll(r.Untried)...)
		if r.Proven {
			field("Root", traceNoRoot)
		}
	} else {
		lines := []string{fmt.Sprintf("%s:%d %s", r.Root.File, r.Root.Line, r.RootSummary)}
		for _, related := range r.Related {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", related.File, related.Line, related.Role))
		}
		field("Root", tracePlainAll(lines)...)
	}
	field("Fix", tracePlain(traceFix(r.Fix)))
	if repro := strings.ReplaceAll(printable(r.Repro), "\n", " "); r.ReproChecked {
		field("Reproduce", repro)
	} else {
		field("Rerun", repro)
	}
	field("Note", tracePlainAll(r.Notes)...)
	if r.Fix != nil && r.Fix.Verified {
		out.WriteString("\n" + patchText(r.Fix.Patch, "  ", style))
	}
	out.WriteString("\n")
}

func tracePlainAll(sentences []string) []string {
	var lines []string
	for _, sentence := range sentences {
		lines = append(lines, tracePlain(sentence))
	}
	return lines
}

func traceEvidence(t *report.Trace) []string {
	var lines []string
	for _, r := range t.Results {
		arms := r.Evidence
		if len(arms) == 0 {
			arms = r.Tried
		}
		if r.Fix != nil {
			arms = append(arms[:len(arms):len(arms)], r.Fix.Evidence...)
		}
		if r.ReproChecked {
			lines = append(lines, oneLine(r.Repro)+": fails")
		}
		for _, arm := range traceArms(arms) {
			lines = append(lines, tracePlain(traceName(r)+" "+arm))
		}
		if len(arms) == 0 {
			lines = append(lines, TraceHeadline(r))
		}
	}
	if len(lines) == 0 && t.Command != "" {
		lines = append(lines, fmt.Sprintf("%s: exit status %d", oneLine(t.Command), t.ExitStatus))
	}
	return lines
}
