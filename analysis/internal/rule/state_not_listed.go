package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	stateWords  = phrase.List("state, states, status, phase, stage")
	sqlStateSet = regexp.MustCompile(`(?:set|,) (\w*(?:state|status)) ?= ?'(\w+)'`)
	sqlStateIn  = regexp.MustCompile(`(\w*(?:state|status)) (?:not )?in ?\(([^)]*'[^)]*)\)`)
)

// stateSet is a state that a function puts something into.
type stateSet struct {
	effect        *effect.Effect
	family, state string
}

// statesSet lists the named constants that a function stores in a field for state, and those that its SQL does.
func statesSet(in *effect.Summary) []stateSet {
	var found []stateSet
	for _, e := range in.Effects {
		if e.Statement != nil && e.Statement.Verb == "UPDATE" {
			sets, _, _ := strings.Cut(e.Statement.Text, " where ")
			for _, match := range sqlStateSet.FindAllStringSubmatch(sets, -1) {
				found = append(found, stateSet{e, e.Statement.Table + "." + match[1], match[2]})
			}
		} else if state := constantName(in, e.Value); e.Is(effect.Store) && named(stateWords, e.Name) && state != "" {
			found = append(found, stateSet{e, e.Name, state})
		}
	}
	return found
}

func constantName(in *effect.Summary, n *syntax.Node) string {
	if n.Is(syntax.String) && len(n.Kids) == 0 || (n.Is(syntax.Name) || n.Is(syntax.Field)) && in.Locals[n.Root()] == nil {
		return n.Text
	}
	return ""
}

// stateList is a condition that lists states of one family.
type stateList struct {
	place
	family string
	states []string
}

func stateLists(in *effect.Summary) []stateList {
	var found []stateList
	for _, e := range in.Of(effect.Query) {
		if e.Statement != nil {
			for _, match := range sqlStateIn.FindAllStringSubmatch(e.Statement.Text, -1) {
				found = append(found, stateList{at(e)[0], e.Statement.Table + "." + match[1], strings.FieldsFunc(match[2], func(r rune) bool { return strings.ContainsRune("', ", r) })})
			}
		}
	}
	for n := range in.Func.Body.All() {
		listed := stateList{place: place{in, n.Line}}
		switch {
		case n.Is(syntax.Switch) && !slices.ContainsFunc(n.Kids[min(2, len(n.Kids)):], func(arm *syntax.Node) bool { return arm.Kid(0).Kid(0) == nil }):
			listed.family = n.Kid(1).Last()
			for _, arm := range n.Kids[min(2, len(n.Kids)):] {
				for _, value := range arm.Kid(0).Kids {
					listed.states = append(listed.states, constantName(in, value))
				}
			}
		case n.Is(syntax.If), n.Is(syntax.Return):
			for _, q := range change.Atoms(cmp.Or(n.Kid(1), n.Kid(0))) {
				if q.Is(syntax.Binary) && named(stateWords, q.Kid(0).Last()) {
					listed.family = q.Kid(0).Last()
					for _, value := range append([]*syntax.Node{q.Kid(1)}, q.Kid(1).Kids...) {
						if name := constantName(in, value); name != "" && (value == q.Kid(1) || q.Text == "in") {
							listed.states = append(listed.states, name)
						}
					}
				}
			}
		}
		if len(listed.states) >= 2 {
			found = append(found, listed)
		}
	}
	return found
}

var stateNotListed = rule{name: "state-not-listed", compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if p.Head == nil {
			continue
		}
		for _, set := range statesSet(p.Head) {
			if h, ok := unlisted(s, set); ok {
				found = append(found, h)
			}
		}
	}
	return found
}}

func unlisted(s *scan, set stateSet) (hazard, bool) {
	pkg := set.effect.In.Package
	known := map[string]bool{}
	for _, in := range s.Base.Package(pkg.Dir, pkg.Language).Funcs() {
		for _, old := range statesSet(in) {
			if s.Renamed(old.family) == s.Renamed(set.family) && sameHolder(s.Renamed(old.effect.Target), s.Renamed(set.effect.Target)) {
				known[s.Renamed(old.state)] = true
			}
		}
	}
	if known[s.Renamed(set.state)] {
		return hazard{}, false
	}
	for _, in := range pkg.Funcs() {
		for _, listed := range stateLists(in) {
			if listed.family != set.family || slices.Contains(listed.states, set.state) || !slices.ContainsFunc(listed.states, func(state string) bool { return known[state] }) {
				continue
			}
			states := make([]string, len(listed.states))
			for i, state := range listed.states {
				states[i] = code(state)
			}
			return hazard{
				weight: 66, places: []place{at(set.effect)[0], listed.place}, subjects: []string{set.state},
				title:  say("%s does not know the new state %s", in, code(set.state)),
				detail: say("%s now sets that state %s. The test in %s (%s) lists %s, and not this one.", set.effect.In, cite(set.effect), in, listed.place, list(states)),
				trial:  say("put an item into %s and run %s; the item must not be stranded", code(set.state), in),
			}, true
		}
	}
	return hazard{}, false
}

// sameHolder reports whether two targets may be one field. An empty one is of a type that is not known.
func sameHolder(a, b string) bool { return a == b || a == "" || b == "" }
