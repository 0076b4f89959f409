package answer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

const mostEdits, longestPatch = 12, 20_000

// Patched returns the new contents of the files that a patch edits. It takes only exact replacements in source files
// that are there already, and that are no tests. An error is a clause that repeats nothing of the patch.
func Patched(patch report.ProposedPatch, read func(file string) ([]byte, error)) (map[string][]byte, error) {
	return PatchedIn(patch, read, source.Product, source.Example)
}

// PatchedIn is Patched for files of the given kinds.
func PatchedIn(patch report.ProposedPatch, read func(file string) ([]byte, error), kinds ...source.Kind) (map[string][]byte, error) {
	if len(patch.Edits) == 0 {
		return nil, errors.New("it changes nothing")
	}
	files, size := map[string][]byte{}, 0
	for i, edit := range patch.Edits {
		if size += len(edit.Old) + len(edit.New); i >= mostEdits || size > longestPatch {
			return nil, errors.New("it is too long")
		}
		if err := replace(files, edit, read, kinds); err != nil {
			return nil, fmt.Errorf("its edit %d %w", i+1, err)
		}
	}
	return files, nil
}

func replace(files map[string][]byte, edit report.Replacement, read func(string) ([]byte, error), kinds []source.Kind) error {
	file := strings.TrimPrefix(edit.File, "./")
	if !plainPath.MatchString(file) || syntax.LanguageOf(file) == "" || !slices.Contains(kinds, source.KindOf(file)) {
		return errors.New("is not in the product's source")
	}
	text, edited := files[file]
	if !edited {
		var err error
		if text, err = read(file); err != nil || syntax.IsGenerated(text) {
			return errors.New("is in a file that is missing or generated")
		}
	}
	old, updated := strings.ReplaceAll(edit.Old, "\r\n", "\n"), strings.ReplaceAll(edit.New, "\r\n", "\n")
	if strings.ContainsFunc(updated, unseen) {
		return errors.New("holds control characters")
	}
	if strings.Contains(string(text), "\r\n") {
		old, updated = strings.ReplaceAll(old, "\n", "\r\n"), strings.ReplaceAll(updated, "\n", "\r\n")
	}
	switch count := strings.Count(string(text), old); {
	case old == updated:
		return errors.New("changes nothing")
	case count != 1:
		return fmt.Errorf("replaces text that stands %d times in its file, not once", count)
	}
	files[file] = []byte(strings.Replace(string(text), old, updated, 1))
	return nil
}
