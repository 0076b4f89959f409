// Package answer checks what a model said against the two trees, and keeps what they bear out.
package answer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// How much of an answer is read. The task asks for far less.
const (
	mostEntries, mostQuotations = 20, 6
	longestTitle, longestText   = 200, 1500
)

// Checked is the part of an answer that holds.
type Checked struct {
	// Hypotheses has the likeliest first.
	Hypotheses []Hypothesis
	Claims     []report.Claim
	Missing    []report.MissingClaim
	System     []report.Aspect
	// Dropped counts the hypotheses that quote nothing of the change.
	Dropped int
}

// Hypothesis is a proposal whose places were found, and whose words are of a sane length.
type Hypothesis struct {
	report.Proposal
	// Key stays the same for as long as the first quoted line does.
	Key string
	// Places starts with one that the change touches, and Func is the function there, or nil.
	Places []report.Evidence
	Func   *syntax.Func
	// Promise is nil if the proposal names none, and inferred if it was not found.
	Promise *report.Claim
	// NoTest and NoPatch say why the proposal's test or patch was taken away.
	NoTest, NoPatch string
}

// Confidence is never high: only running a test can show that much.
func (h Hypothesis) Confidence() report.Confidence {
	if h.Probability >= report.CommentFrom {
		return report.Medium
	}
	return report.Low
}

type checker struct {
	files *listing.Set
	// paths lists the head's files, and tests those that earlier hypotheses add.
	paths, tests []string
}

// Check looks every quotation up. paths lists the head's files.
func Check(answer *report.Answer, files *listing.Set, paths []string) Checked {
	c := &checker{files: files, paths: paths}
	var out Checked
	proposals := slices.Clone(answer.Hypotheses)
	slices.SortStableFunc(proposals, func(a, b report.Proposal) int { return cmp.Compare(b.Probability, a.Probability) })
	twins := map[string]int{}
	for _, proposal := range first(proposals, mostEntries) {
		h, holds := c.hypothesis(proposal)
		if !holds {
			out.Dropped++
			continue
		}
		if twins[h.Key]++; twins[h.Key] > 1 {
			h.Key += fmt.Sprintf("-%d", twins[h.Key])
		}
		out.Hypotheses = append(out.Hypotheses, h)
	}
	for _, promise := range first(answer.Claims, mostEntries) {
		if claim, found := c.promise(promise); found {
			out.Claims = append(out.Claims, claim)
		}
	}
	for _, reliance := range first(answer.MissingClaims, mostEntries) {
		if s := c.find(reliance.Evidence, report.Squeeze, nil); s != nil && reliance.Text != "" {
			out.Missing = append(out.Missing, report.MissingClaim{Category: among("categories", reliance.Category), Text: tidy(reliance.Text, longestText), Source: s.place()})
		}
	}
	for _, fact := range first(answer.System, mostEntries) {
		if s := c.find(fact.Evidence, report.Squeeze, nil); s != nil && fact.Text != "" {
			out.System = append(out.System, report.Aspect{Name: among("aspects", fact.Aspect), Facts: []report.ModelFact{{Text: tidy(fact.Text, longestText), Source: s.place()}}})
		}
	}
	return out
}

func (c *checker) hypothesis(p report.Proposal) (h Hypothesis, holds bool) {
	var lead *spot
	quotations := first(p.Evidence, mostQuotations)
	at := slices.IndexFunc(quotations, func(q report.Quotation) bool {
		lead = c.find(q, report.Squeeze, nil)
		return lead != nil && (lead.closeness > elsewhere || c.files.Base == nil)
	})
	if at < 0 || report.Squeeze(p.Title) == "" {
		return h, false
	}
	// A line such as "return err" may stand in several changed functions. The other quotations tell which is meant.
	var others []*spot
	for _, q := range slices.Delete(slices.Clone(quotations), at, at+1) {
		if s := c.find(q, report.Squeeze, lead); s != nil {
			if others = append(others, s); len(others) == 1 {
				lead = c.find(quotations[at], report.Squeeze, s)
			}
		}
	}
	h = Hypothesis{Proposal: tidyProposal(p), Func: lead.function()}
	if !lead.Deleted {
		h.Places = []report.Evidence{lead.inHead()}
	}
	for _, s := range append([]*spot{lead}, others...) {
		if e := s.evidence(); !slices.Contains(h.Places, e) {
			h.Places = append(h.Places, e)
		}
	}
	h.Key = fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join([]string{lead.Path, h.Places[0].Function, report.Squeeze(lead.Rows[lead.row].Text)}, "\x00"))))
	if p.Claim != nil && report.Squeeze(p.Claim.Quote) != "" {
		claim, found := c.promise(*p.Claim)
		if !found {
			claim.Inferred, claim.Origin, claim.Source = true, "code", lead.place()
		}
		h.Promise = &claim
	}
	if p.Test != nil && p.Test.Source == "" {
		h.Test = nil
	} else if p.Test != nil {
		if h.Test, h.NoTest = c.test(*p.Test); h.Test != nil {
			c.tests = append(c.tests, h.Test.File)
		}
	}
	if h.Test == nil || p.Patch == nil || len(p.Patch.Edits) == 0 {
		h.Patch = nil
	} else if _, err := Patched(*p.Patch, c.files.Head.Text); err != nil {
		h.Patch, h.NoPatch = nil, err.Error()
	} else {
		h.Patch = &report.ProposedPatch{Edits: p.Patch.Edits, Summary: tidy(p.Patch.Summary, longestTitle)}
	}
	return h, true
}

func tidyProposal(p report.Proposal) report.Proposal {
	p.Title, p.Surface = strings.TrimSuffix(tidy(p.Title, longestTitle), "."), among("surfaces", p.Surface)
	s := &p.Scenario
	texts := []*string{&p.Mechanism, &s.Workload, &s.Faults, &s.Oracle, &s.Observability}
	if s.History != nil {
		s.History = &report.ProposedHistory{Model: tidy(s.History.Model, longestTitle), Checker: among("checkers", s.History.Checker), Landed: s.History.Landed}
		texts = append(texts, &s.History.Landed)
	}
	if s.Boundary != nil {
		s.Boundary = new(*s.Boundary)
		b := s.Boundary
		texts = append(texts, &b.PositiveControl, &b.NegativeControl)
		for _, list := range []*[]string{&b.Keys, &b.Surfaces, &b.LookAlikes} {
			*list = slices.Clone(first(*list, mostQuotations))
			for i, text := range *list {
				(*list)[i] = tidy(text, longestTitle)
			}
		}
	}
	for _, text := range texts {
		*text = tidy(*text, longestText)
	}
	return p
}

// among returns the word as the vocabulary spells it, or "".
func among(of, word string) string {
	words := vocabulary(of)
	if at := slices.IndexFunc(words, func(known string) bool { return strings.EqualFold(known, strings.TrimSpace(word)) }); at >= 0 {
		return words[at]
	}
	return ""
}

// tidy makes one line of at most so many characters.
func tidy(text string, most int) string {
	return report.Clip(strings.Join(strings.Fields(text), " "), most)
}

func first[T any](list []T, most int) []T { return list[:min(len(list), most)] }
