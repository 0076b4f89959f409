package render

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// citationMark stands for a link while the sentence around it is escaped. It is a private-use character.
const citationMark = "\uf8f0"

// planView is a plan with what is needed to show its places.
type planView struct {
	*report.Plan
	links Links
}

func (v planView) at(place report.Place) string {
	return v.links.place(place.File, place.Line)
}

func (v planView) lineOf(file string, line int, base bool) string {
	if base {
		return v.links.placeAt(v.links.Base, file, line)
	}
	return v.links.place(file, line)
}

// pieces renders a sentence with a link for each place that it cites.
func (v planView) pieces(pieces []report.Piece) string {
	var (
		marked strings.Builder
		places []string
	)
	for _, piece := range pieces {
		if e := piece.Place; e != nil {
			marked.WriteString(citationMark)
			places = append(places, v.lineOf(e.File, e.Line, e.Base))
		} else {
			marked.WriteString(strings.ReplaceAll(piece.Text, citationMark, ""))
		}
	}
	return linked(marked.String(), places)
}

// linked escapes a sentence as a whole, and then puts the places where its marks are.
func linked(marked string, places []string) string {
	var out strings.Builder
	for i, part := range strings.Split(prose(marked), citationMark) {
		if i > 0 {
			out.WriteString(apart(out.String(), places[i-1]))
		}
		out.WriteString(apart(out.String(), part))
	}
	return out.String()
}

// apart keeps next from fusing with what stands before it, into a longer run of backticks or an image.
func apart(before, next string) string {
	if strings.HasSuffix(before, "`") && strings.HasPrefix(next, "`") || strings.HasSuffix(before, "!") && strings.HasPrefix(next, "[") {
		return " " + next
	}
	return next
}

// detail is what the change did, always with a link to the first place to look at.
func (v planView) detail(h report.Hypothesis) string {
	pieces := h.DetailPieces
	if len(pieces) == 0 {
		pieces = []report.Piece{{Text: h.Detail}}
	}
	if len(h.Evidence) == 0 || slices.ContainsFunc(pieces, func(piece report.Piece) bool { return piece.Place != nil }) {
		return v.pieces(pieces)
	}
	first := h.Evidence[0]
	return strings.TrimSpace(v.pieces(pieces) + " See " + v.lineOf(first.File, first.Line, first.Base) + ".")
}

// stake returns the claim that a hypothesis puts first.
func (v planView) stake(h report.Hypothesis) (report.Claim, bool) {
	if len(h.Claims) == 0 {
		return report.Claim{}, false
	}
	return v.claim(h.Claims[0])
}

func (v planView) claim(id string) (report.Claim, bool) {
	at := slices.IndexFunc(v.Claims, func(c report.Claim) bool { return c.ID == id })
	if at < 0 {
		return report.Claim{}, false
	}
	return v.Claims[at], true
}

func (v planView) scenarioOf(h report.Hypothesis) (report.Scenario, bool) {
	at := slices.IndexFunc(v.Scenarios, func(s report.Scenario) bool { return slices.Contains(s.Hypotheses, h.ID) })
	if at < 0 {
		return report.Scenario{}, false
	}
	return v.Scenarios[at], true
}

// lesser returns the hypotheses that are not worth a comment.
func (v planView) lesser() []report.Hypothesis {
	risks := map[string]bool{}
	for _, h := range v.Risks() {
		risks[h.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(v.Hypotheses), func(h report.Hypothesis) bool { return risks[h.ID] })
}

func (v planView) headline() string {
	if v.Scope == report.ScopeProject {
		found := fmt.Sprintf("%s and %s in this project", planCount(v.statedClaims(), "stated claim"), planCount(len(v.Gaps), "gap"))
		if len(v.Risks()) == 0 {
			// To have found no risk is not to know of none.
			return found
		}
		return planCount(len(v.Risks()), "risk") + ", " + found
	}
	switch {
	case v.stressHeadline() != "":
		return v.stressHeadline()
	case v.defectsHeadline() != "":
		return v.defectsHeadline()
	case len(v.Risks()) > 0:
		return planCount(len(v.Risks()), "risk") + " in this change"
	case len(v.Hypotheses) > 0:
		return planCount(len(v.Hypotheses), "lesser finding") + " in " + v.lookedAt()
	case v.FileCount == 0:
		return "no file was planned"
	}
	return "nothing found in " + v.lookedAt()
}

func (v planView) lookedAt() string {
	if v.FunctionCount == 0 {
		return planCount(v.FileCount, "file")
	}
	return planCount(v.FunctionCount, "changed function") + " of " + planCount(v.FileCount, "file")
}

// notRead lists the files that were skipped, and those that were read only in part.
func (v planView) notRead() []report.Skipped { return slices.Concat(v.Skipped, v.Unread) }

// stakeLabel introduces a stated claim.
func stakeLabel(c report.Claim) string {
	if c.Added {
		return "This change promises"
	}
	return "At stake"
}

func (v planView) statedClaims() int {
	return len(slices.DeleteFunc(slices.Clone(v.Claims), func(c report.Claim) bool { return c.Inferred }))
}

func planCount(n int, noun string) string {
	if n == 0 {
		return "no " + noun + "s"
	}
	return report.Count(n, noun)
}

func planCommit(id string) string {
	return id[:min(len(id), 7)]
}

// planSentence ends text with a full stop.
func planSentence(text string) string {
	if text = strings.TrimSpace(text); text == "" || strings.ContainsAny(text[len(text)-1:], ".?!") {
		return text
	}
	return text + "."
}

// planLower starts a sentence in lower case, unless its first word is a name or an acronym.
func planLower(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || word[0] < 'A' || word[0] > 'Z' || word[1:] != strings.ToLower(word[1:]) {
		return text
	}
	return strings.ToLower(text[:1]) + text[1:]
}

// planSummary renders a sentence inside a summary element, where GitHub reads HTML and no Markdown.
func planSummary(text string) string {
	parts := strings.Split(oneLine(text), "`")
	if len(parts)%2 == 0 {
		parts = []string{oneLine(text)}
	}
	for i, part := range parts {
		if i%2 == 1 {
			parts[i] = "<code>" + html.EscapeString(part) + "</code>"
			continue
		}
		parts[i] = html.EscapeString(autolinks.ReplaceAllStringFunc(part, func(match string) string {
			return match[:1] + zeroWidthSpace + match[1:]
		}))
	}
	return strings.Join(parts, "")
}
