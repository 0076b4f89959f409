package rule

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	// The zero value of other types is often meant, or is replaced by tests alone.
	uselessAtZero = regexp.MustCompile(`^(time\.Duration|(<-)?chan\b.*)$`)
	fillsArgument = regexp.MustCompile(`Var|Scan|Unmarshal|Decode|Store|Add|Read|Parse|Set`)
)

var neverSet = rule{name: "never-set", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Of(effect.Read) {
		field := in.Package.Field(e.Target)
		if in.Func.File.Language != syntax.Go || field == nil || strings.Count(e.Target, ".") != 1 || !private(e) || !uselessAtZero.MatchString(field.Type) || maybeSet(e) {
			continue
		}
		if maker := builderOf(in.Package, owner(e.Target)); maker.in != nil {
			found = append(found, hazard{
				key: e.Target, weight: 82, places: []place{maker, at(e)[0]}, subjects: []string{e.Subject.String()},
				title:  say("%s is always zero where %s uses it", e.Subject, in),
				detail: say("%s %s. %s leaves that field out (%s), and nothing else in the package gives it a value.", in, action(e), maker.in, maker),
				trial:  say("build the %s as its users do, and run %s; it must go by the configured value", code(owner(e.Target)), in),
			})
		}
	}
	return found
}}

type setFields struct{}

// maybeSet reports whether anything in a package may set a field of this name.
func maybeSet(read *effect.Effect) bool {
	pkg := read.In.Package
	set := effect.Memo(pkg, setFields{}, func() map[string]bool {
		set := map[string]bool{}
		note := func(code *syntax.Node) {
			for n := range code.All() {
				for _, part := range filledBy(n) {
					set[part.Last()] = true
				}
				if n.Is(syntax.New) && n.Kid(0) != nil && !n.Kid(0).Is(syntax.Pair) {
					set["all of "+n.Text] = true
				}
			}
		}
		for _, file := range pkg.Files {
			for _, f := range file.Funcs {
				note(f.Body)
			}
			for _, v := range file.Vars {
				note(v.Value)
			}
		}
		return set
	})
	return set[read.Name] || set["all of "+owner(read.Target)]
}

// filledBy returns the parts of a node that it may give a value to.
func filledBy(n *syntax.Node) []*syntax.Node {
	switch {
	case n.Is(syntax.Pair):
		return n.Kids[:1]
	case n.Is(syntax.Assign) && n.Kid(0) != nil:
		return n.Kid(0).Kids
	case n.Is(syntax.Call) && fillsArgument.MatchString(n.Last()):
		return n.Kids[1:]
	}
	return nil
}

type builderOfType string

// builderOf returns the first literal of a type, or the zero place.
func builderOf(pkg *effect.Package, typeName string) place {
	return effect.Memo(pkg, builderOfType(typeName), func() place {
		for _, in := range pkg.Funcs() {
			for n := range in.Func.Body.All() {
				if n.Is(syntax.New) && n.Text == typeName {
					return place{in, n.Line}
				}
			}
		}
		return place{}
	})
}
