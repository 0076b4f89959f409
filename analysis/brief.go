package analysis

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/answer"
	"github.com/org/dtplan-action/analysis/internal/brief"
	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/internal/report"
)

// Answer is what a model says about a brief.
type Answer = report.Answer

// Brief returns the text that a model is to answer, of at most 200 KB, or "" if there is no source to read.
// If the request has an answer that asks for more files, the brief holds those too.
func Brief(ctx context.Context, request Request) (string, error) {
	var asked []string
	if request.Answer != nil {
		asked, request.Answer = request.Answer.MoreFiles, nil
	}
	p, err := run(ctx, request)
	if err != nil {
		return "", err
	}
	text, err := brief.Write(brief.Input{Files: p.listings(), Paths: p.shown(), Plan: p.plan, Asked: asked, Failures: request.Failures})
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	return text, nil
}

// AnswerSchema is the JSON Schema of an answer, as structured output takes it.
func AnswerSchema() json.RawMessage { return answer.Schema() }

// listings lays out the files that a model may be shown, and may quote.
func (p *planner) listings() *listing.Set {
	if p.Project {
		return listing.Open(nil, p.head, nil, p.wanted)
	}
	files := listing.Open(p.base, p.head, p.Paths, p.wanted)
	for file, reason := range p.Unread {
		if p.wanted(file) {
			files.Withheld[file] = reason
		}
	}
	return files
}

func (p *planner) shown() []string {
	return slices.DeleteFunc(slices.Clone(p.headFiles()), func(file string) bool { return !p.wanted(file) })
}
