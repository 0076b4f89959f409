package render

import (
	"fmt"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// TraceOptions say how far a trace report is to be believed.
type TraceOptions struct {
	// Claimed marks a report written by a job that ran the pull request's own code, which could have written anything.
	Claimed bool
}

var traceVerdicts = map[string]string{
	report.VerdictFlaky:         "is flaky",
	report.VerdictBroken:        "is broken",
	report.VerdictBuildFailed:   "does not build",
	report.VerdictNotReproduced: "did not reproduce",
	report.VerdictNotRun:        "was not run",
}

const traceNoRoot = "not found: no experiment singled out a line"

// traceTitle returns a result's first sentence, with backticks for code.
func traceTitle(r report.TraceResult) string {
	verdict, summary := traceVerdicts[r.Verdict], r.Summary
	switch {
	case r.Verdict == report.VerdictBuildFailed:
		summary = ""
	case r.Verdict == report.VerdictNotRun && r.Symptom.Kind != "", verdict == "":
		verdict = "failed"
	case r.Verdict == report.VerdictNotReproduced && r.Symptom.Kind == "":
		verdict = "did not fail"
	}
	title := report.Code(traceName(r)) + " " + verdict
	if summary != "" {
		title += ": " + summary
	}
	return title
}

func traceName(r report.TraceResult) string {
	if r.Test == "" {
		return r.Package
	}
	return r.Test
}

// TraceHeadline returns a result as one line of plain text.
func TraceHeadline(r report.TraceResult) string {
	return tracePlain(traceTitle(r))
}

func tracePlain(sentence string) string {
	return strings.ReplaceAll(oneLine(sentence), "`", "")
}

// traceBase answers "was it my change?".
func traceBase(r report.TraceResult) string {
	base := r.Base
	if base == nil {
		return ""
	}
	name := report.Code(base.Revision)
	if len(base.Revision) >= 40 {
		name = "the base commit " + report.Code(base.Revision[:7])
	}
	switch base.Outcome {
	case report.BaseFails:
		return fmt.Sprintf("Not caused by this change: it fails the same way on %s (%d of %d).", name, base.Failed, base.Runs)
	case report.BasePasses:
		return fmt.Sprintf("New with this change: under the same conditions it passes on %s (%d of %d).", name, base.Runs, base.Runs)
	case report.BaseAbsent:
		return fmt.Sprintf("The test is new: %s does not have it.", name)
	case report.BaseUnknown:
		if base.Reason != "" {
			return fmt.Sprintf("Whether %s fails too is not known: %s.", name, strings.TrimSuffix(base.Reason, "."))
		}
	}
	return ""
}

// traceContext returns the sentences that follow the title.
func traceContext(r report.TraceResult) []string {
	var sentences []string
	if base := traceBase(r); base != "" {
		sentences = append(sentences, base)
	}
	if r.Provoked {
		sentences = append(sentences, "This failure was provoked, not observed.")
	}
	if len(r.Also) > 0 {
		sentences = append(sentences, "The same goes for "+traceNames(r.Also)+".")
	}
	if len(r.Legs) > 0 {
		sentences = append(sentences, "Failed in "+traceNames(r.Legs)+".")
	}
	if r.History != "" {
		sentences = append(sentences, "It has "+strings.TrimSuffix(r.History, ".")+".")
	}
	return sentences
}

func traceNames(names []string) string {
	const shown = 8
	var words []string
	for _, name := range names[:min(len(names), shown)] {
		words = append(words, report.Code(name))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(names)-shown)
	}
	return strings.Join(words, ", ")
}

func traceArms(arms []report.TraceArm) []string {
	var lines []string
	for _, arm := range arms {
		lines = append(lines, fmt.Sprintf("%s: fails %d of %d", arm.Condition, arm.Failed, arm.Runs))
	}
	return lines
}

func traceFix(fix *report.TraceFix) string {
	switch {
	case fix == nil:
		return ""
	case fix.Patch == "":
		return "none: " + fix.Blocker
	case !fix.Verified:
		return fix.Summary + " (not verified: " + fix.Blocker + ")"
	}
	sentence := fix.Summary
	if len(fix.Evidence) > 0 {
		runs := fix.Evidence[0].Runs
		sentence += fmt.Sprintf("; under the condition that failed, %d of %d now pass, and no other test of the package breaks", runs, runs)
	}
	if fix.Applied {
		sentence += "; applied"
	} else if fix.Blocker != "" {
		sentence += "; " + fix.Blocker
	}
	return sentence
}

// traceFindings returns the results to show. One with the cause of another is named there, unless its patch differs.
func traceFindings(t *report.Trace) []report.TraceResult {
	patch := func(r report.TraceResult) string {
		if r.Fix == nil {
			return ""
		}
		return r.Fix.Patch
	}
	var findings []report.TraceResult
	shown := map[[3]string]bool{}
	for _, r := range t.Results {
		if r.SameAs == "" || !shown[[3]string{r.Package, r.SameAs, patch(r)}] {
			findings = append(findings, r)
			shown[[3]string{r.Package, r.Test, patch(r)}], shown[[3]string{r.Package, r.Test}] = true, true
		}
	}
	return findings
}

// traceUntraced reports whether there is no more to say of a result than that it failed.
func traceUntraced(r report.TraceResult) bool {
	return r.Verdict == report.VerdictNotRun && r.Runs == 0 && r.Symptom.Kind != ""
}

func traceStatus(t *report.Trace) string {
	switch t.Status {
	case report.TraceRunning:
		return "Looking for the cause."
	case report.TraceRead:
		return "Read from the log; nothing was rerun."
	case report.TraceOutOfBudget:
		return "The time budget ran out, so this is what was known by then. A larger `budget` may find more."
	case report.TraceInterrupted:
		return "The trace was interrupted, so this is what was known by then."
	}
	return ""
}

func traceCost(runs int, seconds float64) string {
	if runs == 1 {
		return fmt.Sprintf("1 run (%.0f s)", max(seconds, 1))
	}
	return fmt.Sprintf("%d runs (%.0f s)", runs, max(seconds, 1))
}
