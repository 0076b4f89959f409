package rule

import (
	"fmt"
	"math"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var timingWords = phrase.List("timeout*, time out, deadline*, ttl, interval*, delay*, backoff*, retry, retries, attempts, expir*, lease*, heartbeat*, keepalive, grace")

var timingChanged = rule{name: "timing-changed", compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if !p.Both() {
			continue
		}
		for _, swap := range s.replaced(p) {
			if h, ok := rescaled(p.Base.Package, p.Head, swap); ok {
				h.places = []place{{p.Head, swap.after.Line}, {p.Base, swap.before.Line}}
				h.detail = say("In %s it is now %s (%s), where it was %s.", p.Head, swap.after, h.places[0], swap.before)
				found = append(found, h)
			}
		}
	}
	for _, file := range s.HeadFiles {
		found = append(found, constantsRescaled(s.Change, file)...)
	}
	return found
}}

// constantsRescaled finds a file's constants that have changed, at a function that uses each.
func constantsRescaled(c *change.Change, file *syntax.File) []hazard {
	var found []hazard
	before, after := c.Base.PackageOf(file), c.Head.PackageOf(file)
	for _, v := range file.Vars {
		old := formerly(before, after, file.Path, v.Name)
		if _, constant := amountOf(after, v.Value); !constant || old == nil || old.Value.String() == v.Value.String() {
			continue
		}
		for _, in := range after.Funcs() {
			use := nameIn(in.Func.Body, v.Name)
			if use == nil || in.Func.File.Path != file.Path && len(declarations(after, v.Name)[in.Func.File.Path]) > 0 {
				continue
			}
			if h, ok := rescaled(before, in, swap{before: old.Value, after: v.Value, use: code(v.Name)}); ok {
				h.places = []place{{in, use.Line}}
				h.detail = say("It is now %s, where it was %s. %s uses it (%s).", v.Value, old.Value, in, h.places[0])
				found = append(found, h)
			}
			break
		}
	}
	return found
}

// formerly returns the declaration that a constant had before, or nil if that is not certain.
// Several files, or several builds of one file, can each declare the name.
func formerly(before, after *effect.Package, path, name string) *syntax.Var {
	was, is := declarations(before, name), declarations(after, name)
	switch {
	case len(was[path]) == 1 && len(is[path]) == 1:
		return was[path][0]
	case len(was[path]) == 0 && len(was) == 1 && len(is) == 1 && len(is[path]) == 1:
		// It has moved.
		return before.Variable(name)
	}
	return nil
}

type declarationsByName struct{}

// declarations returns, for each file of a package that declares a name, every declaration of it there.
func declarations(pkg *effect.Package, name string) map[string][]*syntax.Var {
	return effect.Memo(pkg, declarationsByName{}, func() map[string]map[string][]*syntax.Var {
		index := map[string]map[string][]*syntax.Var{}
		for _, file := range pkg.Files {
			for i, v := range file.Vars {
				if index[v.Name] == nil {
					index[v.Name] = map[string][]*syntax.Var{}
				}
				index[v.Name][file.Path] = append(index[v.Name][file.Path], &file.Vars[i])
			}
		}
		return index
	})[name]
}

func nameIn(code *syntax.Node, name string) *syntax.Node {
	for n := range code.All() {
		if n.Is(syntax.Name) && n.Text == name {
			return n
		}
	}
	return nil
}

// rescaled judges a time limit, pause or count of attempts that is at least halved or doubled.
func rescaled(base *effect.Package, in *effect.Summary, s swap) (hazard, bool) {
	was, knownBefore := amountOf(base, s.before)
	is, known := amountOf(in.Package, s.after)
	if !knownBefore || !known || was.units != is.units || is.units == 0 && !named(timingWords, s.use) || min(was.value, is.value) <= 0 {
		return hazard{}, false
	}
	factor, way := is.value/was.value, "larger"
	if factor < 1 {
		factor, way = 1/factor, "smaller"
	}
	h := hazard{
		weight: 30, subjects: []string{s.use}, title: say("For %s, %s is now %s times %s", in, s.use, fmt.Sprintf("%.4g", factor), way),
		trial: say("make what %s waits for or retries take a time between the old and the new value; the outcome must be the one that is meant", in),
	}
	if stateful(in.Package) {
		h.weight = 46 + int(6*min(math.Log10(factor), 3))
	}
	return h, factor >= 2
}
