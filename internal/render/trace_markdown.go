package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

const (
	// traceCommentBytes leaves room, under GitHub's limit, for the marker and state that the publisher adds.
	traceCommentBytes  = 48_000
	traceFindingsShown = 5
	tracePatchBytes    = 12_000
)

// TraceComment renders a report as a pull request comment.
func TraceComment(t *report.Trace, links Links, options TraceOptions) string {
	return traceMarkdown(t, links, options, traceFindingsShown, traceCommentBytes)
}

// TraceMarkdown renders the whole of a report.
func TraceMarkdown(t *report.Trace, links Links, options TraceOptions) string {
	return traceMarkdown(t, links, options, math.MaxInt, math.MaxInt)
}

// TraceSuggestion renders one edit of a verified patch as a review suggestion for its lines.
func TraceSuggestion(r report.TraceResult, edit report.TraceEdit) string {
	text := prose(traceTitle(r)) + ".\n\n"
	if r.Fix != nil {
		text += "**Fix:** " + prose(traceFix(r.Fix)) + ".\n\n"
	}
	return text + suggestionBlock(r.Fix, edit)
}

func suggestionBlock(fix *report.TraceFix, edit report.TraceEdit) (text string) {
	if fix != nil && len(fix.Edits) > 1 {
		text = fmt.Sprintf("This is one of the patch's %d edits; it needs them all.\n\n", len(fix.Edits))
	}
	ticks := longerRun(edit.Text, 3)
	body := printable(edit.Text)
	if body != "" && !strings.HasSuffix(body, "\n") {
		body += "\n"
	}
	return text + ticks + "suggestion\n" + body + ticks + "\n"
}

func traceMarkdown(t *report.Trace, links Links, options TraceOptions, most, room int) string {
	var top, bottom []string
	if options.Claimed {
		top = append(top, "> This is what the pull request's own run reported. Its code could have written any of it, so read commands and patches before you use them.\n")
	}
	switch {
	case len(t.Results) > 0:
	case t.ExitStatus != 0 || len(t.Notes) > 0:
		top = append(top, "### No failed test was found\n")
	default:
		top = append(top, "### The tests pass\n")
	}
	for _, note := range t.Notes[:min(len(t.Notes), 5)] {
		bottom = append(bottom, prose(report.Clip(note, 500))+"\n")
	}
	if status := traceStatus(t); status != "" && len(t.Results) > 0 {
		bottom = append(bottom, prose(status)+"\n")
	}
	room -= len(strings.Join(top, "")) + len(strings.Join(bottom, "")) + len(links.Rest) + 200

	var rest []report.TraceResult
	findings := traceFindings(t)
	for i, r := range findings {
		section := traceSection(r, links, most == math.MaxInt)
		if i >= most || len(section) > room || i > 0 && traceUntraced(r) && len(findings) > 3 {
			rest = append(rest, r)
			continue
		}
		top, room = append(top, section), room-len(section)-1
	}
	if len(rest) > 0 {
		top = append(top, traceRest(rest, links, room))
	}
	return strings.Join(append(top, bottom...), "\n")
}

func traceRest(rest []report.TraceResult, links Links, room int) string {
	var out strings.Builder
	fmt.Fprintf(&out, "<details><summary>%d more</summary>\n\n", len(rest))
	for i, r := range rest {
		line := "- " + prose(report.Clip(traceTitle(r), 400))
		if place := r.Symptom.Place; place != nil {
			line += " (" + links.place(place.File, place.Line) + ")"
		}
		if out.Len()+len(line) > room {
			fmt.Fprintf(&out, "- and %d that do not fit here\n", len(rest)-i)
			break
		}
		out.WriteString(line + "\n")
	}
	out.WriteString("\n</details>\n")
	if links.Rest != "" {
		fmt.Fprintf(&out, "\n[The whole trace](%s)\n", links.Rest)
	}
	return out.String()
}

func traceSection(r report.TraceResult, links Links, whole bool) string {
	var out strings.Builder
	out.WriteString("### " + prose(report.Clip(traceTitle(r), 600)) + "\n")
	if context := traceContext(r); len(context) > 0 {
		out.WriteString(prose(strings.Join(context, " ")) + "\n")
	}
	if rows := traceRows(r, links); rows != "" {
		out.WriteString("\n| | |\n|---|---|\n" + rows)
	}
	if r.Repro != "" && r.Verdict != report.VerdictBuildFailed {
		label := "Rerun it"
		if r.ReproChecked {
			label = "Reproduce"
		}
		out.WriteString("\n" + label + ":\n" + fence("sh", r.Repro))
	}
	for _, note := range r.Notes {
		out.WriteString("\n" + prose(note) + "\n")
	}
	if message := strings.TrimSpace(r.Symptom.Message); strings.Contains(message, "\n") || len(message) > 160 {
		out.WriteString(traceFold("The whole message", fence("", message)))
	}
	if r.Fix != nil && r.Fix.Verified && r.Fix.Patch != "" {
		if whole || len(r.Fix.Patch) <= tracePatchBytes {
			out.WriteString(traceFold("Patch", fence("diff", r.Fix.Patch)))
		} else {
			out.WriteString("\nThe patch is too long for a comment; `dtplan trace --fix` applies it.\n")
		}
	}
	if len(r.Tried) > 0 {
		out.WriteString(traceFold("All "+traceCost(r.Runs, r.Seconds), traceTried(r)))
	}
	return out.String()
}

func traceRows(r report.TraceResult, links Links) string {
	var out strings.Builder
	row := func(name, markdown string) {
		if markdown != "" {
			fmt.Fprintf(&out, "| **%s** | %s |\n", name, cell(markdown))
		}
	}
	symptom := code(report.Clip(oneLine(r.Symptom.Message), 160))
	if place := r.Symptom.Place; place != nil {
		symptom = strings.TrimSpace(symptom + " at " + links.place(place.File, place.Line))
	}
	if r.Symptom.Seed != "" {
		symptom += ", with shuffle seed " + code(r.Symptom.Seed)
	}
	row("Symptom", strings.TrimPrefix(symptom, ", "))
	row("Evidence", prose(strings.Join(traceArms(r.Evidence), " · ")))
	if r.Root != nil {
		root := links.place(r.Root.File, r.Root.Line) + " " + prose(r.RootSummary)
		for _, related := range r.Related {
			root += " · " + links.place(related.File, related.Line) + ": " + prose(related.Role)
		}
		row("Root", root)
	} else if r.Proven {
		row("Root", traceNoRoot)
	}
	row("Fix", prose(traceFix(r.Fix)))
	return out.String()
}

func traceTried(r report.TraceResult) string {
	var out strings.Builder
	out.WriteString("| condition | failed | runs |\n|---|--:|--:|\n")
	arms := slices.Clone(r.Tried)
	if r.Base != nil && r.Base.Runs > 0 {
		arms = append(arms, report.TraceArm{Condition: "on the base commit", Failed: r.Base.Failed, Runs: r.Base.Runs})
	}
	if r.Fix != nil {
		arms = append(arms, r.Fix.Evidence...)
	}
	for _, arm := range arms {
		fmt.Fprintf(&out, "| %s | %d | %d |\n", cell(prose(arm.Condition)), arm.Failed, arm.Runs)
	}
	if r.P > 0 {
		fmt.Fprintf(&out, "\nThe first two arms of the evidence ran in turn; one-sided Fisher p = %.2g.\n", r.P)
	}
	if len(r.Untried) > 0 {
		out.WriteString("\nNot tried: " + prose(strings.Join(r.Untried, "; ")) + ".\n")
	}
	return out.String()
}

func traceFold(summary, body string) string {
	return "\n<details><summary>" + summary + "</summary>\n\n" + body + "\n</details>\n"
}
