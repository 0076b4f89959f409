package store

import (
	"maps"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

var keyWords = phrase.List("key")

// builtKey is a string that a function joins from values, and that goes by the name of a key.
type builtKey struct {
	value *syntax.Node
	parts []string
}

// keysOf returns a function's keys by the name of their variable, or of the function for one that it returns.
func keysOf(in *effect.Summary) map[string]builtKey {
	keys := map[string]builtKey{}
	for _, e := range in.Of(effect.Bind, effect.Return) {
		name, value := e.Subject.Last(), e.Value
		if e.Is(effect.Return) {
			name, value = in.Func.Name, e.Node.Kid(0)
		}
		if e.Node.Is(syntax.Block) || !code.Named(keyWords, name) {
			continue
		}
		if _, twice := keys[name]; twice {
			// Which of two values stands for which of the other side is not known.
			return nil
		}
		keys[name] = builtKey{value, partsOf(value)}
	}
	return keys
}

// partsOf spells the values in a joined or formatted string. Any other value is its own one part.
func partsOf(value *syntax.Node) []string {
	computed := []*syntax.Node{value}
	if isText(value) || isJoin(value) {
		_, computed = spell(value)
	} else if value.Is(syntax.Call) && slices.Contains([]string{"Sprintf", "format"}, value.Last()) {
		computed = value.Kids[1:]
	}
	var parts []string
	for _, part := range computed {
		if !part.Is(syntax.String) {
			parts = append(parts, part.String())
		}
	}
	return parts
}

// narrowedKeys finds a key that has lost a part, while its function still takes that part as a parameter.
func narrowedKeys(c *change.Change) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, p := range c.Pairs {
		if !p.Both() {
			continue
		}
		before, after := keysOf(p.Base), keysOf(p.Head)
		for _, name := range slices.Sorted(maps.Keys(after)) {
			old, now := before[name], after[name]
			gone := slices.DeleteFunc(slices.Clone(old.parts), func(part string) bool { return slices.Contains(now.parts, part) })
			if len(gone) == 0 || len(now.parts) == 0 || len(now.parts)+len(gone) != len(old.parts) {
				continue
			}
			root, _, _ := strings.Cut(gone[0], ".")
			if root == p.Head.Func.Self || slices.ContainsFunc(p.Head.Func.Params, func(v syntax.Var) bool { return v.Name == root }) {
				h := hazard.New("key "+name, gone[0]).As("key").With("part", gone[0])
				found = append(found, h.On("here", p.Head, now.value).On("lost", p.Base, old.value))
			}
		}
	}
	return found
}
