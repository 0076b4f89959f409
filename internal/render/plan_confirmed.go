package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

const (
	defectsInView = 5
	claimedNote   = "> What is said here of running tests is the claim of the pull request's own run. Its code could have written any of it, " +
		"so it removes no finding. Read tests and patches before you use them.\n\n"
)

func (v planView) claimed() bool { return v.Confirmation != nil && v.Confirmation.Claimed }

func (v planView) reproduced(h report.Hypothesis) bool {
	return v.ResultOf(h).Verdict == report.VerdictReproduced
}

// mendedWith returns the reproduced hypothesis whose patch mends this one too.
func (v planView) mendedWith(h report.Hypothesis) (report.Hypothesis, bool) {
	key := v.ResultOf(h).SameAs
	at := slices.IndexFunc(v.Hypotheses, func(lead report.Hypothesis) bool {
		return lead.Key == key && v.reproduced(lead) && v.ResultOf(lead).SameAs == ""
	})
	if at < 0 || v.claimed() || !v.reproduced(h) {
		return report.Hypothesis{}, false
	}
	return v.Hypotheses[at], true
}

// defects splits findings into the reproduced ones and the rest. Those that one patch mends count once.
func (v planView) defects(findings []report.Hypothesis) (defects, rest []report.Hypothesis) {
	for _, h := range findings {
		if _, merged := v.mendedWith(h); !v.reproduced(h) {
			rest = append(rest, h)
		} else if !merged {
			defects = append(defects, h)
		}
	}
	return defects, rest
}

// defectsHeadline is empty unless something was reproduced.
func (v planView) defectsHeadline() string {
	defects, risks := v.defects(v.Risks())
	if len(defects) == 0 {
		return ""
	}
	text := planCount(len(defects), "defect") + " reproduced"
	if v.claimed() {
		text = planCount(len(defects), "defect") + " claimed by its own run"
	}
	if len(risks) > 0 {
		text += ", " + planCount(len(risks), "risk") + " to test"
	}
	return text
}

// ranSentences says what is known of a finding's tests, those that exist and its own.
func (v planView) ranSentences(h report.Hypothesis) (sentences []string) {
	r := v.ResultOf(h)
	reach := reachSentence(r.Reach)
	// A measurement replaces what the tests' text suggests.
	if h.Coverage.Text != "" && (reach == "" || v.claimed()) {
		sentences = append(sentences, prose(h.Coverage.Text))
	}
	if reach != "" {
		sentences = append(sentences, v.measured(fmt.Sprintf(reach, v.at(r.Place))+testNames(r.Reach.Found)+"."))
	}
	if verdict := v.verdictSentence(h); verdict != "" {
		sentences = append(sentences, verdict)
	}
	return sentences
}

// reachSentence has a verb for the place. It is empty where nothing was learnt.
func reachSentence(reach *report.TestSearch) string {
	switch {
	case reach == nil:
	case len(reach.Found) > 0:
		return "Existing tests run %s: "
	case reach.Complete && reach.Skipped > 0:
		return "No existing test ran %s here, where " + fmt.Sprint(reach.Skipped) + " skipped"
	case reach.Complete:
		return "No existing test runs %s"
	}
	return ""
}

func testNames(names []string) string {
	const shown = 3
	text := strings.Join(mapAll(names[:min(len(names), shown)], code), ", ")
	if len(names) > shown {
		text += " and others"
	}
	return text
}

// measured marks a sentence that rests on a run.
func (v planView) measured(sentence string) string {
	if v.claimed() {
		return "Claimed: " + planLower(sentence)
	}
	return sentence
}

func (v planView) verdictSentence(h report.Hypothesis) string {
	r, origin := v.ResultOf(h), ""
	if h.Origin == report.OriginModel {
		origin = "Proposed by a model. "
	}
	switch {
	case r.Verdict == report.VerdictReproduced:
		return origin + v.reproducedSentence(r)
	case r.Verdict == report.VerdictNotReproduced:
		return origin + v.measured("Not reproduced: "+prose(planSentence(cmp.Or(r.Reason, "its test passes"))))
	case r.Verdict == report.VerdictInvalidTest:
		return origin + v.measured("Its test shows nothing: "+prose(planSentence(cmp.Or(r.Reason, "it is not valid"))))
	case origin != "":
		return unconfirmed
	}
	return ""
}

func (v planView) reproducedSentence(r report.ConfirmResult) string {
	text, name := "**Reproduced:** ", "its test"
	if v.claimed() {
		text = "Claimed: "
	}
	if r.Test != nil && r.Test.Name != "" {
		name = code(r.Test.Name)
	}
	text += fmt.Sprintf("%s fails %d of %d here", name, r.Failed, r.Runs)
	if r.Failure != nil && r.Failure.Message != "" {
		text += " (" + code(report.Clip(oneLine(r.Failure.Message), 160)) + ")"
	}
	if r.Base != nil {
		text += map[string]string{
			report.BasePasses: " and passes without this change", report.BaseFails: ", and without this change too",
		}[r.Base.Outcome]
	}
	if r.Reason != "" {
		text += "; " + prose(strings.TrimSuffix(r.Reason, "."))
	}
	return text + "."
}

// alsoMended names the findings that a defect stands for.
func (v planView) alsoMended(defect report.Hypothesis) string {
	var others []string
	for _, h := range v.Hypotheses {
		if lead, merged := v.mendedWith(h); merged && lead.Key == defect.Key {
			others = append(others, escape(h.ID)+" (“"+prose(strings.TrimSuffix(h.Title, "."))+"”)")
		}
	}
	if len(others) == 0 {
		return ""
	}
	return "One patch mends this and " + strings.Join(others, ", ") + ".\n\n"
}

// foldedProof holds a defect's test and its patch.
func (v planView) foldedProof(h report.Hypothesis, budget *commentBudget) (text string) {
	r := v.ResultOf(h)
	fold := func(summary, body string) {
		text += budget.take("<details><summary>" + summary + "</summary>\n\n" + body + "\n</details>\n\n")
	}
	s, _ := v.scenarioOf(h)
	file, source, command := s.TargetFile, s.Skeleton, s.Run
	// A claim is shown with the plan's own test, so it brings no command for a maintainer to paste.
	if r.Test != nil && r.Test.Skeleton != "" && !v.claimed() {
		file, source, command = r.Test.File, r.Test.Skeleton, r.Repro
	}
	if source != "" {
		body := fence(skeletonLanguages[path.Ext(file)], source)
		if command != "" {
			body = "Save it, and run " + code(command) + ".\n\n" + body
		}
		fold("The test, "+planSummary(report.Code(file)), body)
	}
	if r.Fix != nil && r.Fix.Verified && r.Fix.Patch != "" {
		summary := "A patch that makes it pass"
		if v.claimed() {
			summary = "A patch that is claimed to make it pass"
		}
		if r.Breaks != nil && len(r.Breaks.Found) > 0 {
			summary += ", and breaks existing tests"
		}
		fold(summary, patchEffects(r)+fence("diff", r.Fix.Patch))
	}
	return text
}

// patchEffects says what a patch does to the existing tests, as far as that is known.
func patchEffects(r report.ConfirmResult) string {
	switch {
	case r.Breaks != nil && len(r.Breaks.Found) > 0:
		return "It breaks " + testNames(r.Breaks.Found) + ".\n\n"
	case r.Breaks == nil || !r.Breaks.Complete:
		return "Not all existing tests were run with it.\n\n"
	}
	return ""
}

// PlanCleared replaces a comment whose risks were all a model's, and were not reproduced.
func PlanCleared(plan *report.Plan, links Links, taken int) string {
	v := planView{plan, links}
	return v.comment("### Test plan: nothing was reproduced\n\nThe tests that a model wrote for its hypotheses pass. "+
		"That refutes none of them, so they stay in the full plan.\n\n", nil, taken)
}

// DefectSuggestion renders one edit of a reproduced defect's patch as a review suggestion for its lines.
func DefectSuggestion(r report.ConfirmResult, edit report.TraceEdit) string {
	return "**" + prose(planSentence(r.Title)) + "** This patch makes the test in dtplan's comment pass.\n\n" + patchEffects(r) + suggestionBlock(r.Fix, edit)
}
