package analysis

import (
	"context"
	"encoding/json"
	"io/fs"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/answer"
	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/analysis/internal/skeleton"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// CheckTest says in a clause why a test from a saved plan or a model is not safe to save and run.
func CheckTest(test report.ProposedTest) error { return answer.CheckTest(test) }

// Patched returns the new contents of the files that a model's patch edits, or says in a clause why it is refused.
// It takes only exact replacements in the product's existing source.
func Patched(patch report.ProposedPatch, read func(file string) ([]byte, error)) (map[string][]byte, error) {
	return answer.Patched(patch, read)
}

// PatchedWithTests is Patched for a patch that may edit tests as well.
func PatchedWithTests(patch report.ProposedPatch, read func(file string) ([]byte, error)) (map[string][]byte, error) {
	return answer.PatchedIn(patch, read, source.Product, source.Example, source.Test)
}

// Showable returns those of the files that are source code and that a brief could hold, each once. No other question to
// a model may hold a file that a brief could not.
func Showable(ctx context.Context, tree fs.FS, files []string) []string {
	settings, err := config.Load(tree)
	if err != nil {
		return nil
	}
	p, opened := planner{settings: settings}, source.Open(ctx, tree)
	var showable []string
	for _, file := range files {
		if syntax.LanguageOf(file) == "" || slices.Contains(showable, file) {
			continue
		}
		if _, err := listing.Read(opened, file, p.wanted); err == nil {
			showable = append(showable, file)
		}
	}
	return showable
}

// SchemaOf is AnswerSchema for a part of an answer, such as a test or a patch.
func SchemaOf[Part any]() json.RawMessage { return answer.SchemaOf[Part]() }

// IsSkeleton reports whether a file is a test that a plan gave, edited or not.
func IsSkeleton(text []byte) bool { return skeleton.Written(text) }

// WithHeader gives a rewritten test the header of the one that it replaces.
func WithHeader(rewritten, earlier string) string { return skeleton.WithHeader(rewritten, earlier) }
