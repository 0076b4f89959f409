package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// ConfirmHeadline counts the results, as in "1 defect reproduced, 2 not run".
func ConfirmHeadline(c *report.Confirm) string {
	switch found := StressHeadline(c.Findings()); {
	case found == "":
		return resultsHeadline(c)
	case len(c.Results) == 0:
		return found + " found"
	default:
		return found + " found; of the plan, " + planLower(resultsHeadline(c))
	}
}

func resultsHeadline(c *report.Confirm) string {
	counts := map[string]int{}
	for _, r := range c.Results {
		counts[r.Verdict]++
	}
	parts := []string{"No defect reproduced"}
	if defects := len(c.Defects()); defects > 0 {
		parts[0] = report.Count(defects, "defect") + " reproduced"
	} else if len(c.Results) == 0 {
		return "The plan has no hypothesis to confirm"
	}
	if n := counts[report.VerdictNotReproduced]; n > 0 {
		parts = append(parts, fmt.Sprint(n, " not reproduced"))
	}
	if n := counts[report.VerdictInvalidTest]; n > 0 {
		parts = append(parts, report.Count(n, "invalid test"))
	}
	if n := counts[report.VerdictNotRun]; n > 0 {
		parts = append(parts, fmt.Sprint(n, " not run"))
	}
	return strings.Join(parts, ", ")
}

// confirmVerdict is a sentence such as "Reproduced: `TestX` fails 3 of 3, and passes on the base."
func confirmVerdict(r report.ConfirmResult) string {
	if r.Verdict != report.VerdictReproduced || r.Test == nil {
		label := map[string]string{report.VerdictNotReproduced: "Not reproduced", report.VerdictInvalidTest: "Invalid test"}[r.Verdict]
		if label == "" {
			label = "Not run"
		}
		return label + ": " + strings.TrimSuffix(r.Reason, ".") + "."
	}
	name := r.Test.Name
	if name == "" {
		name = r.Test.File
	}
	sentence := fmt.Sprintf("Reproduced: %s fails %d of %d", report.Code(name), r.Failed, r.Runs)
	if r.Reason != "" {
		sentence = fmt.Sprintf("Reproduced by %s: %s", report.Code(name), r.Reason)
	}
	if r.Base != nil {
		sentence += map[string]string{
			report.BasePasses: ", and passes on the base",
			report.BaseFails:  ", and fails on the base too",
			report.BaseAbsent: "; the base lacks the code that it calls",
		}[r.Base.Outcome]
	}
	return sentence + "."
}

// confirmReach says which existing tests run a finding's line, or returns "".
func confirmReach(reach *report.TestSearch) string {
	switch {
	case reach == nil:
		return ""
	case len(reach.Found) > 0 && reach.Complete:
		return "This line is run by " + traceNames(reach.Found) + "."
	case len(reach.Found) > 0:
		return "This line is run by " + traceNames(reach.Found) + ", and perhaps by others."
	case reach.Complete && reach.Skipped == 0:
		return "No existing test runs this line."
	}
	return "This line is not run by " + confirmTried(reach) + "."
}

func confirmTried(search *report.TestSearch) string {
	tried := "the " + report.Count(search.Ran, "existing test") + " that ran"
	if search.Skipped > 0 {
		tried += fmt.Sprintf(" (%d skipped)", search.Skipped)
	}
	if !search.Complete {
		tried += "; others were not tried"
	}
	return tried
}

// confirmFix says what a patch does to the test and to the existing ones, or returns "".
func confirmFix(r report.ConfirmResult) string {
	if r.Fix == nil {
		return ""
	} else if !r.Fix.Verified || r.Fix.Patch == "" {
		return "None: " + r.Fix.Blocker + "."
	}
	sentence := "With it the test passes."
	if summary := strings.TrimSuffix(r.Fix.Summary, "."); summary != "" {
		sentence = planSentence(summary) + " " + sentence
	}
	if len(r.Mends) > 0 {
		sentence += " It also mends " + traceNames(r.Mends) + "."
	}
	switch breaks := r.Breaks; {
	case breaks != nil && len(breaks.Found) > 0:
		sentence += " It breaks " + traceNames(breaks.Found) + "."
	case breaks == nil || breaks.Ran == 0:
		sentence += " No existing test was run with it."
	default:
		sentence += " It breaks none of " + confirmTried(breaks) + "."
	}
	if r.Fix.Applied {
		sentence += " Applied."
	} else if r.Fix.Blocker != "" {
		sentence += " It was " + r.Fix.Blocker + "."
	}
	return sentence
}

// confirmJoined returns the other findings that a result's patch mends.
func confirmJoined(c *report.Confirm, r report.ConfirmResult) []report.ConfirmResult {
	return slices.DeleteFunc(slices.Clone(c.Results), func(other report.ConfirmResult) bool { return other.SameAs != r.Hypothesis || other.SameAs == "" })
}

// confirmShown returns the results that have something to tell, and how many others there are.
func confirmShown(c *report.Confirm) (shown []report.ConfirmResult, untested int) {
	for _, r := range c.Results {
		if r.Verdict == report.VerdictNotRun && r.Test == nil && r.Reach == nil {
			untested++
		} else if r.SameAs == "" {
			shown = append(shown, r)
		}
	}
	return shown, untested
}

func confirmNotes(c *report.Confirm) (notes []string) {
	if _, untested := confirmShown(c); untested > 0 {
		notes = append(notes, fmt.Sprintf("%d of the plan's hypotheses had no test that could be run; `dtplan plan` shows them.", untested))
	}
	switch c.Status {
	case report.TraceOutOfBudget:
		notes = append(notes, "The time budget ran out, so this is what was known by then. A larger `--budget` may show more.")
	case report.TraceInterrupted:
		notes = append(notes, "It was interrupted, so this is what was known by then.")
	}
	return append(notes, c.Notes...)
}

// ConfirmText renders a report for a terminal.
func ConfirmText(c *report.Confirm, style Style) string {
	var out strings.Builder
	out.WriteString(style.bold(ConfirmHeadline(c)) + "\n")
	field := func(name, line string) {
		if line != "" {
			fmt.Fprintf(&out, "   %s %s\n", style.dim(fmt.Sprintf("%-8s", name)), line)
		}
	}
	shown, _ := confirmShown(c)
	for i, f := range c.Findings() {
		stressText(&out, i+1, f, style)
	}
	unsaved := false
	for i, r := range shown {
		fmt.Fprintf(&out, "\n%d. %s  %s\n", len(c.Findings())+i+1, style.bold(tracePlain(r.Title)), style.dim(fmt.Sprintf("%s:%d", oneLine(r.Place.File), r.Place.Line)))
		out.WriteString("   " + tracePlain(confirmVerdict(r)) + "\n")
		if failure := r.Failure; failure != nil {
			line := report.Clip(oneLine(failure.Message), 300)
			if failure.Place != nil {
				line = fmt.Sprintf("%s:%d: %s", oneLine(failure.Place.File), failure.Place.Line, line)
			}
			field("Failure", line)
		}
		field("Reach", tracePlain(confirmReach(r.Reach)))
		if r.Verdict != report.VerdictReproduced || r.Test == nil {
			continue
		}
		if unsaved = unsaved || !r.Test.Saved; r.Test.Saved {
			field("Saved", oneLine(r.Test.File))
		} else {
			field("Test", oneLine(r.Test.File))
		}
		field("Run", strings.ReplaceAll(printable(r.Repro), "\n", " "))
		field("Patch", tracePlain(confirmFix(r)))
		for _, joined := range confirmJoined(c, r) {
			field("Also", "It mends this too: "+tracePlain(joined.Title)+".")
		}
		if r.Fix != nil && r.Fix.Verified {
			out.WriteString("\n" + patchText(r.Fix.Patch, "   ", style))
		}
	}
	if unsaved {
		out.WriteString("\n--format markdown shows the tests, --write saves them, and --fix applies the patches too.\n")
	}
	for _, note := range confirmNotes(c) {
		out.WriteString("\n" + LogText(tracePlain(note)) + "\n")
	}
	return out.String()
}

func patchText(patch, indent string, style Style) string {
	var out strings.Builder
	for line := range strings.SplitSeq(strings.TrimSuffix(printable(patch), "\n"), "\n") {
		if strings.HasPrefix(line, "+") {
			line = style.green(line)
		} else if strings.HasPrefix(line, "-") {
			line = style.red(line)
		}
		out.WriteString(indent + line + "\n")
	}
	return out.String()
}

// ConfirmMarkdown renders the whole of a report, with the tests.
func ConfirmMarkdown(c *report.Confirm, links Links) string {
	var out strings.Builder
	out.WriteString("## " + ConfirmHeadline(c) + "\n")
	paragraph := func(label, sentence string) {
		if sentence != "" {
			out.WriteString("\n" + label + prose(sentence) + "\n")
		}
	}
	for _, f := range c.Findings() {
		out.WriteString(stressMarkdown(f, links))
	}
	shown, _ := confirmShown(c)
	for _, r := range shown {
		out.WriteString("\n### " + prose(r.Title) + "\n\n" + links.place(r.Place.File, r.Place.Line) + " · " + prose(confirmVerdict(r)) + "\n")
		paragraph("", confirmReach(r.Reach))
		if r.Failure != nil && r.Failure.Message != "" {
			out.WriteString("\n" + fence("", r.Failure.Message))
		}
		for _, tested := range append([]report.ConfirmResult{r}, confirmJoined(c, r)...) {
			if tested.SameAs != "" {
				paragraph("**The same patch mends:** ", tested.Title+". "+confirmVerdict(tested))
			}
			if tested.Test != nil && tested.Verdict != report.VerdictNotRun {
				language := strings.Map(func(r rune) rune {
					if r < 'a' || r > 'z' {
						return -1
					}
					return r
				}, tested.Test.File[strings.LastIndexByte(tested.Test.File, '.')+1:])
				body := "Save it as " + code(tested.Test.File) + ":\n\n" + fence(language, tested.Test.Skeleton)
				if tested.Repro != "" {
					body += "\n" + fence("sh", tested.Repro)
				}
				out.WriteString(traceFold("The test", body))
			}
		}
		if paragraph("**Patch:** ", confirmFix(r)); r.Fix != nil && r.Fix.Verified && r.Fix.Patch != "" {
			out.WriteString("\n" + fence("diff", r.Fix.Patch))
		}
	}
	for _, note := range confirmNotes(c) {
		paragraph("", note)
	}
	return out.String()
}
