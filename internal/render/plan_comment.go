package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

const (
	// planCommentLimit leaves room under 65,000 bytes for the marker and a line of 1,000 that the poster adds.
	planCommentLimit = 63_000
	findingsInView   = 3
	notesInView      = 5
)

// PlanComment is the comment on a pull request, under 63,000 bytes. For a quiet plan it is the answer to /plan,
// which shows the lesser findings; it suits a job summary too.
func PlanComment(plan *report.Plan, links Links) string { return PlanCommentAfter(plan, links, 0) }

// PlanCommentAfter is PlanComment for a poster that puts that many bytes before it.
func PlanCommentAfter(plan *report.Plan, links Links, taken int) string {
	v := planView{plan, links}
	shown, intro := plan.Risks(), ""
	if len(shown)+len(plan.Findings()) == 0 {
		shown, intro = v.lesser(), v.quietIntro()
	}
	return v.comment("### Test plan: "+v.headline()+"\n\n"+intro, shown, taken)
}

// PlanResolved replaces a comment whose risks a later push has removed. The plan is that push's quiet one.
func PlanResolved(plan *report.Plan, links Links, taken int) string {
	v := planView{plan, links}
	return v.comment("### Test plan: the earlier risks are gone\n\nThe latest push leaves nothing that needs a new test.\n\n", nil, taken)
}

func (v planView) quietIntro() string {
	switch {
	case len(v.Hypotheses) > 0:
		return "Nothing here is sure enough, or untested enough, for a comment of its own. These may deserve a look.\n\n"
	case v.FileCount == 0:
		return "No file that dtplan plans was changed.\n\n"
	}
	return v.lookedFor() + "\n\n"
}

// commentBudget hands out a comment's bytes, to whoever asks first.
type commentBudget struct {
	left int
	cut  bool
}

func (b *commentBudget) take(text string) string {
	if len(text) > b.left {
		b.cut = true
		return ""
	}
	b.left -= len(text)
	return text
}

// comment spends its bytes on the findings, then their skeletons, then the document, and cuts between whole sections.
func (v planView) comment(top string, findings []report.Hypothesis, taken int) string {
	const frames = 1000
	if v.claimed() {
		top += claimedNote
	}
	budget := &commentBudget{left: planCommentLimit - frames - max(taken-frames, 0) - len(top) - len(v.links.Rest)}
	footer := budget.take(v.footer())
	// Defects stand first, but take neither the places nor the bytes of the other findings: they may be only claimed.
	defects, findings := v.defects(findings)
	shown, repeats, left := inView(findings)
	left += max(len(defects)-defectsInView, 0)
	defects = defects[:min(len(defects), defectsInView)]
	proven, blocks := make([]string, len(defects)), make([]string, len(shown))
	for i, h := range shown {
		blocks[i] = budget.take(v.finding(h, slices.Concat(defects, shown[:i])) + v.repeated(repeats[i]))
	}
	for i, h := range defects {
		proven[i] = budget.take(v.finding(h, defects[:i]) + v.alsoMended(h))
	}
	top += v.stressed(budget)
	notes := budget.take(v.more(left)) + budget.take(v.topGaps()) + budget.take(v.hygieneNote()) +
		budget.take(v.ignoredNote()) + budget.take(v.limitsNote())
	folded := map[string]bool{}
	for i, h := range defects {
		if s, _ := v.scenarioOf(h); proven[i] != "" {
			folded[s.ID] = true
			proven[i] += v.foldedProof(h, budget)
		}
	}
	for i, h := range shown {
		if s, found := v.scenarioOf(h); found && blocks[i] != "" && !folded[s.ID] {
			folded[s.ID] = true
			blocks[i] += v.foldedScenario(s, budget)
		}
	}
	var rest strings.Builder
	if len(v.Hypotheses) > 0 || v.Scope == report.ScopeProject {
		rest.WriteString("<details><summary>Full plan</summary>\n\n")
		for _, section := range v.sections("####", false) {
			rest.WriteString(budget.take(section))
		}
		for _, s := range v.Scenarios {
			if !folded[s.ID] && s.Skeleton != "" {
				rest.WriteString(budget.take("#### Skeleton of " + escape(s.ID) + "\n\n" + skeletonBlock(s)))
			}
		}
		rest.WriteString("</details>\n\n")
	}
	if budget.cut {
		rest.WriteString(v.cutNote())
	}
	return top + strings.Join(append(proven, blocks...), "") + notes + rest.String() + footer
}

// inView picks the findings to show. One that says of another function what a shown one says is only named beneath it.
func inView(findings []report.Hypothesis) (shown []report.Hypothesis, repeats [findingsInView][]report.Hypothesis, left int) {
	gist := func(h report.Hypothesis) string {
		// Only a rule's findings repeat each other: a promise is quoted, and a model's hypothesis argued, one by one.
		if len(h.Evidence) == 0 || catalog.RuleNamed(h.Rule).Surface == "" {
			return h.ID
		}
		return h.Rule + " " + h.Form
	}
	for _, h := range findings {
		switch same := slices.IndexFunc(shown, func(s report.Hypothesis) bool { return gist(s) == gist(h) }); {
		case same >= 0 && len(repeats[same]) < notesInView:
			repeats[same] = append(repeats[same], h)
		case same < 0 && len(shown) < findingsInView:
			shown = append(shown, h)
		default:
			left++
		}
	}
	return shown, repeats, left
}

func (v planView) repeated(repeats []report.Hypothesis) string {
	if len(repeats) == 0 {
		return ""
	}
	return "Likewise " + strings.Join(mapAll(repeats, func(h report.Hypothesis) string {
		e := h.Evidence[0]
		place := v.lineOf(e.File, e.Line, e.Base)
		if e.Function == "" {
			return escape(h.ID) + " at " + place
		}
		return escape(h.ID) + " in " + code(e.Function) + " (" + place + ")"
	}), ", ") + ".\n\n"
}

func (v planView) finding(h report.Hypothesis, earlier []report.Hypothesis) string {
	text := fmt.Sprintf("**%s · %s** %s\n", escape(h.ID), prose(planSentence(h.Title)), v.detail(h))
	var second []string
	if words := modelsWords(h); words != "" && (v.ResultOf(h).Verdict != report.VerdictNotReproduced || v.claimed()) {
		second = append(second, prose(words))
	}
	if claim, found := v.stake(h); found {
		same := slices.IndexFunc(earlier, func(e report.Hypothesis) bool {
			other, _ := v.stake(e)
			return other.Text == claim.Text || other.Inferred && claim.Inferred
		})
		switch {
		case claim.Inferred && (same >= 0 || strings.Contains(strings.ToLower(claim.Text), strings.ToLower(strings.TrimSuffix(h.Title, ".")))):
			// The title already gives the consequence, and one stock promise in a comment is enough.
		case same >= 0:
			second = append(second, "At stake: the same promise as in "+escape(earlier[same].ID)+".")
		case claim.Inferred:
			second = append(second, "At stake (inferred): "+prose(planSentence(planLower(claim.Text))))
		default:
			second = append(second, fmt.Sprintf("%s: “%s” (%s).", stakeLabel(claim), prose(strings.TrimSuffix(claim.Text, ".")), v.at(claim.Source)))
		}
	}
	second = append(second, v.ranSentences(h)...)
	return strings.TrimSpace(text+strings.Join(second, " ")) + "\n\n"
}

func (v planView) foldedScenario(s report.Scenario, budget *commentBudget) string {
	whole := s.ID + ": " + planSentence(planLower(s.Summary))
	if s.Skeleton != "" {
		summary, label := whole, " Skeleton: "
		if s.Test != "" {
			summary, label = s.ID+":", " a test for it, "
		}
		fold := "<details><summary>" + planSummary(summary) + label + planSummary(report.Code(s.TargetFile)) + "</summary>\n\n"
		if block := budget.take(fold + skeletonBlock(s) + "</details>\n\n"); block != "" {
			return block
		}
	}
	return budget.take(prose(whole) + "\n\n")
}

func (v planView) more(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("The full plan has %d more.\n\n", n)
}

func (v planView) topGaps() string {
	var lines []string
	for _, gap := range v.Gaps {
		claim, _ := v.claim(gap.Claim)
		lines = append(lines, fmt.Sprintf("“%s” (%s). %s", prose(strings.TrimSuffix(claim.Text, ".")), v.at(claim.Source), prose(gap.Text)))
	}
	return shortNote("Widest gaps", lines)
}

func (v planView) hygieneNote() string {
	var lines []string
	for _, note := range v.Hygiene {
		lines = append(lines, v.hygiene(note))
	}
	return shortNote("Test hygiene", lines)
}

func (v planView) ignoredNote() string {
	var lines []string
	for _, ignored := range v.Ignored {
		if ignored.Added {
			lines = append(lines, v.ignored(ignored))
		}
	}
	return shortNote("Silenced by this change", lines)
}

// limitsNote keeps a partial plan from passing for a whole one.
func (v planView) limitsNote() string {
	notes := v.notes(false)
	// Nobody expects a plan for an image.
	skipped := slices.DeleteFunc(v.notRead(), func(s report.Skipped) bool { return s.Reason == report.BinaryFile })
	if len(skipped) > 0 {
		first := skipped[0]
		note := "Not read: " + report.Code(first.File) + " (" + first.Reason + ")"
		if len(skipped) > 1 {
			note += " and " + planCount(len(skipped)-1, "other file")
		}
		notes = append(notes, note+".")
	}
	if len(notes) == 0 {
		return ""
	}
	return prose(strings.Join(notes, " ")) + "\n\n"
}

func shortNote(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	if more := len(lines) - notesInView; more > 0 {
		lines = append(lines[:notesInView:notesInView], fmt.Sprintf("and %d more", more))
	}
	return "**" + title + "**\n\n" + planList(lines)
}

func (v planView) cutNote() string {
	if v.links.Rest != "" {
		return "This comment was cut to fit. [The rest is here](" + v.links.Rest + ").\n\n"
	}
	return "This comment was cut to fit. " + code(v.command()+" --format markdown") + " prints all of it.\n\n"
}

func (v planView) command() string {
	if v.Scope == report.ScopeProject {
		return "dtplan plan --project"
	}
	return "dtplan plan"
}

func (v planView) footer() string {
	var parts []string
	if len(v.Scenarios) > 0 {
		parts = append(parts, code(v.command()+" --write")+" saves the plan and skeletons")
	}
	if by := v.readBy(); by != "" {
		parts = append(parts, prose(by))
	}
	if v.Head != "" {
		parts = append(parts, "planned at "+code(planCommit(v.Head)))
	}
	if len(parts) == 0 {
		return ""
	}
	return "<sub>" + strings.Join(parts, " · ") + "</sub>\n"
}
