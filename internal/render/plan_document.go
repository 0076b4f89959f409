package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

const filesListed = 40

// PlanDocument is the whole plan in Markdown.
func PlanDocument(plan *report.Plan, links Links) string {
	v := planView{plan, links}
	return strings.TrimSpace("# Test plan: "+v.headline()+"\n\n"+strings.Join(v.sections("##", true), "")) + "\n"
}

// sections returns the pieces of the document between which it may be cut.
func (v planView) sections(level string, skeletons bool) []string {
	section := func(title, body, otherwise string) string {
		if body == "" {
			body = otherwise + "\n\n"
		}
		return level + " " + title + "\n\n" + body
	}
	const nothingFound = "None, since there is no hypothesis."
	pieces := []string{
		section("1. Scope", v.scope(), ""),
		section("1b. Claims", v.claims(), "None was found in the changed documents, or in the doc comments of the changed functions."),
		section("1c. Missing claims", v.missingClaims(), "None was found in the calls that this code makes."),
		section("2. System model", v.model(), "Not found: no source code was read."),
		section("3. Existing tests", v.inventory()+v.tests(), "None is listed. That does not mean that no test reaches this code."),
		section("4. Hypotheses", v.hypotheses(), "None. "+v.lookedFor()),
		section("5. Coverage matrix", v.matrix()+v.gaps(), "Empty, since there is no hypothesis."),
		section("6. Techniques", v.techniques(), nothingFound),
		section("6b. Environment", planList(mapAll(v.Environment, prose)), "Nothing is needed beyond the project's own tests."),
	}
	if len(v.Scenarios) == 0 {
		pieces = append(pieces, section("7. Scenarios", "", "None, since no hypothesis needs a new test."))
	}
	for i, s := range v.Scenarios {
		body := v.scenario(s, level+"#", skeletons)
		if i == 0 {
			body = section("7. Scenarios", body, "")
		}
		pieces = append(pieces, body)
	}
	return append(pieces, section("8. Adequacy", v.adequacy(), "Nothing to argue, since there is no scenario."))
}

func mapAll[T any](items []T, show func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = show(item)
	}
	return lines
}

func planList(lines []string) string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return line == "" })
	if len(lines) == 0 {
		return ""
	}
	return "- " + strings.Join(lines, "\n- ") + "\n\n"
}

func titledList(title string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "**" + title + "**\n\n" + planList(lines)
}

func planTable[T any](header string, items []T, row func(T) []string) string {
	if len(items) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString("| " + header + " |\n" + strings.Repeat("|---", strings.Count(header, "|")+1) + "|\n")
	for _, item := range items {
		out.WriteString("| " + strings.Join(mapAll(row(item), cell), " | ") + " |\n")
	}
	return out.String() + "\n"
}

func planIDs(ids []string) string { return escape(strings.Join(ids, ", ")) }

func (v planView) scope() string {
	side := func(id, otherwise string) string {
		if id == "" {
			return otherwise
		}
		return code(planCommit(id))
	}
	lines := []string{"The change from " + side(v.Base, "the diff's old side") + " to " + side(v.Head, "the uncommitted files") + "."}
	files := planCount(v.FileCount, "file")
	if v.Scope == report.ScopeProject {
		lines[0] = "The whole project, at " + side(v.Head, "the files on disk") + "."
	} else if len(v.Files) > 0 {
		files = strings.Join(mapAll(v.Files[:min(len(v.Files), filesListed)], code), ", ")
		if more := len(v.Files) - filesListed; more > 0 {
			files += fmt.Sprintf(" and %d more", more)
		}
	}
	lines = append(append(lines, "Planned: "+files+"."), mapAll(v.notes(true), prose)...)
	return planList(lines) + titledList("Surfaces", mapAll(v.Surfaces, v.surface)) +
		titledList("Not read", mapAll(v.notRead(), func(s report.Skipped) string { return code(s.File) + ": " + prose(s.Reason) })) +
		titledList("Silenced", mapAll(v.Ignored, v.ignored)) + titledList("Test hygiene", mapAll(v.Hygiene, v.hygiene))
}

func (v planView) surface(s report.Surface) string {
	if len(s.Functions) == 0 {
		return escape(s.Name)
	}
	text := escape(s.Name) + ": " + strings.Join(mapAll(s.Functions, func(e report.Evidence) string { return code(e.Function) }), ", ")
	if more := s.FunctionCount - len(s.Functions); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

func (v planView) ignored(i report.Ignored) string {
	text := code("dtplan:ignore "+i.Rule) + " at " + v.at(i.Source)
	if i.Title != "" {
		text += " hides “" + prose(i.Title) + "”"
	}
	if i.Reason == "" {
		return text + ". It gives no reason."
	}
	return text + ". Reason: " + escape(planSentence(i.Reason))
}

func (v planView) hygiene(h report.Hygiene) string {
	return prose(strings.TrimSuffix(h.Text, ".")) + " (" + v.lineOf(h.File, h.Line, h.Base) + ")."
}

func (v planView) claims() string {
	return planTable("id | category | claim | source", v.Claims, func(c report.Claim) []string {
		if c.Inferred {
			return []string{escape(c.ID), escape(c.Category), prose(planSentence(c.Text)), "inferred from " + v.at(c.Source)}
		}
		source := v.at(c.Source)
		if c.Added {
			source += ", in this change"
		}
		return []string{escape(c.ID), escape(c.Category), "“" + prose(c.Text) + "”", source}
	})
}

func (v planView) missingClaims() string {
	return planTable("id | category | relied on, and not promised | where", v.MissingClaims, func(m report.MissingClaim) []string {
		return []string{escape(m.ID), escape(m.Category), prose(m.Text), v.at(m.Source)}
	})
}

func (v planView) model() string {
	return planTable("aspect | evidence", v.Model, func(a report.Aspect) []string {
		if len(a.Facts) == 0 {
			return []string{escape(a.Name), "not found"}
		}
		facts := mapAll(a.Facts, func(f report.ModelFact) string { return prose(f.Text) + " (" + v.at(f.Source) + ")" })
		return []string{escape(a.Name), strings.Join(facts, "; ")}
	})
}

func (v planView) inventory() string {
	return planTable("folder | tests | concurrent | with faults | with no assertion", v.Inventory, func(g report.TestGroup) []string {
		return append([]string{code(g.Folder)}, mapAll([]int{g.Tests, g.Concurrent, g.Faults, g.Unchecked}, strconv.Itoa)...)
	})
}

func (v planView) tests() string {
	word := map[bool]string{true: "yes", false: "not seen"}
	return planTable("id | test | kind | calls | oracle | concurrent | faults", v.Tests, func(t report.ExistingTest) []string {
		name := code(t.Name) + " (" + v.at(t.Source) + ")"
		if t.Changed {
			name += ", in this change"
		}
		reaches := strings.Join(mapAll(t.Reaches, code), ", ")
		return []string{escape(t.ID), name, escape(t.Kind), reaches, escape(t.Oracle), word[t.Concurrent], word[t.Faults]}
	})
}

func (v planView) hypotheses() string {
	var out strings.Builder
	for _, h := range v.Hypotheses {
		fmt.Fprintf(&out, "**%s · %s** %s\n\n", escape(h.ID), prose(planSentence(h.Title)), v.detail(h))
		origin := fmt.Sprintf("Rule: %s. Pitfall: %s.", code(h.Rule), code(h.Pitfall))
		if h.Origin == report.OriginModel {
			origin = fmt.Sprintf("Its probability, by the model: %v.", h.Probability)
		}
		lines := []string{fmt.Sprintf("Threatens %s. Surface: %s. Confidence: %s. %s",
			planIDs(h.Claims), escape(cmp.Or(h.Surface, "none")), escape(string(h.Confidence)), origin)}
		lines = append(lines, "Evidence: "+strings.Join(mapAll(h.Evidence, v.evidence), ", ")+".")
		lines = append(lines, v.ranSentences(h)...)
		for _, also := range h.Also {
			lines = append(lines, fmt.Sprintf("Also here (%s, %s): %s %s", code(also.Rule), escape(string(also.Confidence)),
				prose(planSentence(also.Title)), prose(also.Detail)))
		}
		out.WriteString(planList(lines))
	}
	return out.String()
}

func (v planView) evidence(e report.Evidence) string {
	text := v.lineOf(e.File, e.Line, e.Base)
	if e.Function != "" {
		text += " in " + code(e.Function)
	}
	if e.Base {
		text += " before the change"
	}
	return text
}

func (v planView) matrix() string {
	return planTable("claim | hypothesis | coverage | gap | tests", v.Matrix, func(c report.MatrixCell) []string {
		return []string{escape(c.Claim), escape(c.Hypothesis), escape(c.Status), escape(c.Gap), planIDs(c.Tests)}
	})
}

func (v planView) gaps() string {
	if len(v.Gaps) == 0 {
		return ""
	}
	return "**Gaps, the widest first**\n\n" + planTable("claim | gap | why | code", v.Gaps, func(g report.CoverageGap) []string {
		return []string{escape(g.Claim), escape(g.Kind), prose(g.Text), v.at(g.Source)}
	})
}

func (v planView) techniques() string {
	return planList(mapAll(v.Techniques, func(t report.Technique) string {
		return "**" + escape(t.Title) + "**, for " + planIDs(t.Scenarios) + ". " + prose(t.Why)
	}))
}

func (v planView) adequacy() string {
	return titledList("Why these scenarios suffice", mapAll(v.Adequacy.Argument, prose)) +
		titledList("What stays uncertain", mapAll(v.Adequacy.Uncertain, prose)) +
		titledList("What is not covered", mapAll(v.Adequacy.NotCovered, prose))
}
