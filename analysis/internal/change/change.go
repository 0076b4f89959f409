// Package change pairs the functions of two trees, through renames and moves, and keeps those whose behaviour differs.
package change

import (
	"context"
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Change is what differs between two trees.
type Change struct {
	Base, Head *effect.Program
	// Pairs holds the functions that do something else than before, in the order of their files and lines.
	Pairs []*Pair
	// BaseFiles and HeadFiles are the changed source files, of the product and its examples.
	BaseFiles, HeadFiles []*syntax.File
	// Paths lists the changed files of those that could be read, in any language.
	Paths   []string
	Skipped []report.Skipped

	renames map[string]string
	pairOf  map[*effect.Summary]*Pair
	memos   map[any]any
	// declaredBefore and declaredAfter count the names that the changed files declare.
	declaredBefore, declaredAfter map[string]int
}

// Pair is one function on both sides. Base is nil if it is new, and Head if it is gone.
type Pair struct {
	Base, Head *effect.Summary
	// Added and Removed are the statements that differ and did not merely move.
	Added, Removed []*syntax.Node
}

// Both reports whether the function is on both sides.
func (p *Pair) Both() bool { return p != nil && p.Base != nil && p.Head != nil }

// displayName matches functions that only build text for people.
var displayName = regexp.MustCompile(`^(String|GoString|Error|Format|SafeFormat|DebugString|__repr__|__str__|toString|fmt|summary)$`)

// Compare reads the changed paths on both sides. own maps the repository's own calls to effect kinds.
func Compare(ctx context.Context, base, head *source.Tree, paths []string, own map[string]string) (*Change, error) {
	c := &Change{Base: effect.NewProgram(base, own), Head: effect.NewProgram(head, own), pairOf: map[*effect.Summary]*Pair{}, memos: map[any]any{}}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if kind := source.KindOf(file); kind != source.Product && kind != source.Example {
			continue
		}
		if syntax.LanguageOf(file) == "" || c.read(base, head, file) {
			c.Paths = append(c.Paths, file)
		}
	}
	before, after := functions(c.BaseFiles), functions(c.HeadFiles)
	pairs := c.pair(before, after)
	c.inferRenames(pairs)
	for _, p := range pairs {
		if !p.Both() || !slices.Equal(c.outline(p.Base), c.outline(p.Head)) {
			c.Pairs, c.pairOf[p.Base], c.pairOf[p.Head] = append(c.Pairs, p), p, p
		}
	}
	delete(c.pairOf, nil)
	for _, d := range Diff(c, c.statements) {
		d.Pair.Added, d.Pair.Removed = d.Added, d.Removed
	}
	return c, ctx.Err()
}

// read keeps a file only if both its sides can be read: with one side missing, all of the other would look changed.
func (c *Change) read(base, head *source.Tree, file string) bool {
	before, beforeErr := base.File(file)
	after, afterErr := head.File(file)
	for _, err := range []error{afterErr, beforeErr} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			reason := strings.TrimPrefix(err.Error(), file+": ")
			if afterErr == nil {
				reason = "before the change: " + reason
			}
			c.Skipped = append(c.Skipped, report.Skipped{File: file, Reason: reason})
			return false
		}
	}
	if beforeErr == nil && !before.Generated && (afterErr != nil || !after.Generated) {
		c.BaseFiles = append(c.BaseFiles, before)
	}
	if afterErr == nil && !after.Generated {
		c.HeadFiles = append(c.HeadFiles, after)
	}
	return true
}

func functions(files []*syntax.File) []*syntax.Func {
	var found []*syntax.Func
	for _, file := range files {
		for _, f := range file.Funcs {
			if f.HasBody() && !f.Test && !displayName.MatchString(f.Name) {
				found = append(found, f)
			}
		}
	}
	return found
}

// PairOf returns the pair that a function of either side is in, or nil if it did not change.
func (c *Change) PairOf(s *effect.Summary) *Pair { return c.pairOf[s] }

// Memo computes a fact about a change once. The key's type keeps one kind of fact apart from another.
func Memo[T any](c *Change, key any, compute func() T) T {
	if _, known := c.memos[key]; !known {
		c.memos[key] = compute()
	}
	return c.memos[key].(T)
}
