package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	tenantWords  = phrase.List("tenant*, org, organi*, workspace, account id, namespace, realm")
	tenantColumn = regexp.MustCompile(`\b(tenant|org|organi[sz]ation|workspace|account|customer|project|team|namespace)(_?id)?\b["` + "`" + `]? ?(=|,|\)|in\b)`)
)

var tenantFilterMissing = rule{name: "tenant-filter-missing", compare: tenantDropped, inspect: func(in *effect.Summary) []hazard {
	return append(queriesWithoutTenant(in), keysWithoutTenant(in)...)
}}

func tenantHazard(e *effect.Effect, key, detail string) hazard {
	return hazard{
		key: key, detail: detail, subjects: []string{e.Spelling()}, title: say("%s can now reach another tenant's data", e.In),
		trial: say("give two tenants the same id and call %s for one; the other's data must be neither seen nor changed", e.In),
	}
}

func tenantOf(s *effect.Statement) string {
	text := s.Text
	if s.Verb != "INSERT" {
		_, text, _ = strings.Cut(text, " where ")
	}
	if match := tenantColumn.FindStringSubmatch(text); match != nil {
		return match[1] + match[2]
	}
	return ""
}

func queriesWithoutTenant(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Of(effect.Query) {
		if e.Statement == nil || !e.Statement.Whole || tenantOf(e.Statement) != "" {
			continue
		}
		var with, without []*effect.Effect
		for _, other := range in.Package.All(effect.Query) {
			if s := other.Statement; other == e || s == nil || s.Table != e.Statement.Table || s.Verb == "INSERT" {
				continue
			} else if tenantOf(s) != "" {
				with = append(with, other)
			} else if s.Whole {
				without = append(without, other)
			}
		}
		if len(with) <= 3*len(without) {
			continue
		}
		h := tenantHazard(e, e.Statement.Verb+e.Statement.Table, say("Its %s on %s %s leaves out %s. %s filters that table by it %s%s.", e.Statement.Verb, code(e.Statement.Table), cite(e),
			code(tenantOf(with[0].Statement)), with[0].In, cite(with[0]), asDo(len(with)-1, "do the same")))
		h.weight, h.places = 72+6*min(len(with), 3)-10*len(without), at(e, with[0])
		found = append(found, h)
	}
	return found
}

// keyOf returns what a map is indexed with where e uses it, or nil.
func keyOf(e *effect.Effect) *syntax.Node {
	var key *syntax.Node
	for n := range e.In.Func.Body.All() {
		switch {
		case n.Is(syntax.Index) && n.Kid(0) == e.Subject && n.Text != ":":
			return n.Kid(1)
		case n.Is(syntax.Call) && n.Last() == "delete" && n.Kid(1) == e.Subject:
			key = n.Kid(2)
		case n.Is(syntax.Call) && n.Kid(0).Kid(0) == e.Subject && len(n.Kids) > 1:
			key = &syntax.Node{Kind: syntax.List, Kids: n.Kids[1:]}
		}
	}
	return key
}

type tenantKeyed string

func keysWithoutTenant(in *effect.Summary) []hazard {
	// Only a function that knows the tenant can leave it out.
	if !slices.ContainsFunc(in.Func.Params, func(v syntax.Var) bool { return named(tenantWords, v.Name) }) {
		return nil
	}
	var found []hazard
	for _, e := range in.Of(effect.Read, effect.Store) {
		key := keyOf(e)
		if e.Target == "" || key == nil || mentions(tenantWords, in, key) || in.First(func(q *effect.Effect) bool { return q.Is(effect.Query) && q.Target == e.Target }) != nil {
			continue
		}
		with := effect.Memo(in.Package, tenantKeyed(e.Target), func() map[bool][]*effect.Effect {
			uses := map[bool][]*effect.Effect{}
			for _, other := range in.Package.Uses(e.Target) {
				if k := keyOf(other); k != nil && other.Is(effect.Read, effect.Store) {
					uses[mentions(tenantWords, other.In, k)] = append(uses[mentions(tenantWords, other.In, k)], other)
				}
			}
			return uses
		})
		if len(with[true]) == 0 || slices.ContainsFunc(with[false], func(other *effect.Effect) bool { return other.In != in }) {
			continue
		}
		peer := with[true][0]
		h := tenantHazard(e, e.Target, say("It looks into %s by %s alone. %s puts the tenant in the key: %s %s.", e, key, peer.In, peer.In.Resolve(keyOf(peer)), cite(peer)))
		h.weight, h.places = 80, at(e, peer)
		found = append(found, h)
	}
	return found
}

func tenantDropped(s *scan) []hazard {
	var found []hazard
	for _, lost := range s.lostChecks(func(_ *effect.Summary, q question) bool { return named(tenantWords, q.String()) && !presence(q) }) {
		found = append(found, lost.hazard(80, say("%s can now reach another tenant's data", lost.After.In)))
	}
	for _, p := range s.Pairs {
		for _, m := range s.matches[p] {
			if before, after := m.Before.Statement, m.After.Statement; before != nil && after != nil && after.Whole && tenantOf(before) != "" && tenantOf(after) == "" {
				h := tenantHazard(m.After, "", say("Its %s on %s %s no longer has %s.", after.Verb, code(after.Table), cite(m.After), code(tenantOf(before))))
				h.weight, h.places = 94, at(m.After, m.Before)
				found = append(found, h)
			}
		}
	}
	return found
}
