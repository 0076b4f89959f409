package reader

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/catalog"
	"github.com/org/dtplan-action/internal/report"
)

// addendumRoom is what a brief leaves of its 200 KB.
const addendumRoom = 9500

// record is a stored answer.
type record struct {
	Answer *report.Answer `json:"answer"`
	// Files maps each quoted file to a digest of its text when the answer was given.
	Files map[string]string `json:"files,omitempty"`
}

func newRecord(answer *report.Answer, request analysis.Request) record {
	r := record{Answer: answer, Files: map[string]string{}}
	for _, h := range answer.Hypotheses {
		for _, q := range h.Evidence {
			r.Files[q.File] = key(read(request.Head, q.File))
		}
	}
	return r
}

// read gives a file that cannot be read no text, so that nothing is found in it.
func read(tree fs.FS, file string) string {
	text, _ := fs.ReadFile(tree, file)
	return string(text)
}

// stillQuoted returns the hypotheses that a model may keep as they are, since all their lines are still there.
func (r record) stillQuoted(request analysis.Request) (kept []report.Proposal) {
	if r.Answer == nil {
		return nil
	}
	for _, h := range r.Answer.Hypotheses {
		gone := func(q report.Quotation) bool {
			quote := report.Squeeze(q.Quote)
			return !strings.Contains(report.Squeeze(read(request.Head, q.File)), quote) && !strings.Contains(report.Squeeze(read(request.Base, q.File)), quote)
		}
		if len(h.Evidence) > 0 && !slices.ContainsFunc(h.Evidence, gone) && len(addendum(append(kept, h))) <= addendumRoom {
			kept = append(kept, h)
		}
	}
	return kept
}

// untouched returns the hypotheses that can stay with no model to ask: those whose files have not changed at all.
func (r record) untouched(request analysis.Request) *report.Answer {
	if r.Answer == nil {
		return nil
	}
	changed := func(q report.Quotation) bool { return r.Files[q.File] != key(read(request.Head, q.File)) }
	return &report.Answer{Hypotheses: slices.DeleteFunc(slices.Clone(r.Answer.Hypotheses), func(h report.Proposal) bool {
		return slices.ContainsFunc(h.Evidence, changed)
	})}
}

func addendum(earlier []report.Proposal) string {
	if len(earlier) == 0 {
		return ""
	}
	text := catalog.Earlier
	for i, h := range earlier {
		text += fmt.Sprintf("%d. %q, at %q in %q, with probability %v: %q\n", i+1, h.Title, h.Evidence[0].Quote, h.Evidence[0].File, h.Probability, h.Mechanism)
	}
	return text
}

// merge keeps the earlier wording of a hypothesis that a model gives again, so that the comment does not churn.
func merge(earlier []report.Proposal, answer *report.Answer) *report.Answer {
	merged := *answer
	merged.Hypotheses, merged.Withdrawn, merged.MoreFiles = []report.Proposal{}, nil, nil
	for i, h := range earlier {
		if !slices.Contains(answer.Withdrawn, i+1) {
			merged.Hypotheses = append(merged.Hypotheses, h)
		}
	}
	kept := len(merged.Hypotheses)
	for _, h := range answer.Hypotheses {
		again := slices.IndexFunc(merged.Hypotheses[:kept], func(old report.Proposal) bool {
			return len(h.Evidence) > 0 && old.Evidence[0].File == h.Evidence[0].File && report.Squeeze(old.Evidence[0].Quote) == report.Squeeze(h.Evidence[0].Quote)
		})
		rose := func(to float64) bool { return merged.Hypotheses[again].Probability < to && h.Probability >= to }
		switch {
		case again < 0:
			merged.Hypotheses = append(merged.Hypotheses, h)
		case rose(report.TestFrom), rose(report.CommentFrom):
			// A promise that only needed testing has now been broken, or a doubt has become worth a comment.
			merged.Hypotheses[again] = h
		default:
			merged.Hypotheses[again].Test = cmp.Or(merged.Hypotheses[again].Test, h.Test)
		}
	}
	return &merged
}
