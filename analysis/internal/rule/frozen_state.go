package rule

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	passingWords = phrase.List("pending, paused, pausing, busy, blocked, progress, suspended, frozen, throttled, muted, fenced, revok*, rebalancing, reconnecting, draining, flushing, syncing, loading, refreshing, waiting, inflight, locked")
	// A variable of such a name is there to stand for the zero value.
	zeroWords    = phrase.List("zero*, empty, blank, default*, null, nil, none, unset")
	comparesOnly = regexp.MustCompile(`^(Equal\w*|Compare|Contains\w*|Has(Pre|Suf)fix|Is\w*)$`)
	atomicStore  = regexp.MustCompile(`^Store(Int|Uint)\d*$`)
)

var frozenState = rule{name: "frozen-state", inspect: func(in *effect.Summary) []hazard {
	return append(frozenLocals(in), stuckFlags(in)...)
}}

func frozenLocals(in *effect.Summary) []hazard {
	var found []hazard
	for _, name := range slices.Sorted(maps.Keys(in.Locals)) {
		local := in.Locals[name]
		if named(zeroWords, name) || !local.Declared.Is(syntax.Assign) || local.Declared.Text != ":=" && in.Func.File.Language == syntax.Go {
			continue
		}
		values := slices.Clone(local.Values)
		escapes := false
		for _, e := range in.Effects {
			if !e.Node.Is(syntax.Call) || e.Is(effect.Log, effect.Store) || e.Subject.Root() != name && !slices.ContainsFunc(e.Args(), func(n *syntax.Node) bool { return usesName(n, name) }) {
				continue
			}
			if atomicStore.MatchString(e.Name) {
				values = append(values, e.Node.Kid(2))
			} else if !e.Is(effect.AtomicLoad) && len(local.Values) == 0 && (!e.Is(effect.Pure) || e.Node.Kid(0).Is(syntax.Field) && !comparesOnly.MatchString(e.Name)) {
				// The tree does not show whether it is the address that is passed.
				escapes = true
			}
		}
		use := in.First(func(e *effect.Effect) bool {
			return e.Is(effect.AtomicLoad) && e.Subject.String() == name || e.Is(effect.Guard) && slices.ContainsFunc(change.Atoms(e.Node), func(q question) bool {
				return q.String() == name || comparison(q) && (q.Kid(0).String() == name || q.Kid(1).String() == name)
			})
		})
		declared := place{in, local.Declared.Line}
		h := hazard{subjects: []string{name}}
		switch {
		case use == nil || escapes || in.First(func(e *effect.Effect) bool {
			return e.Is(effect.Bind, effect.Store) && len(values) == 0 && usesName(e.Node, name)
		}) != nil:
			continue
		case len(values) == 0 && in.Func.File.Language == syntax.Go:
			h.detail = say("%s is declared (%s) and never assigned, so the test at %s always sees its zero value.", code(name), declared, at(use)[0])
		case len(values) > 1 && local.Declared.Kid(1).Kid(0) != nil && literal(values[0]) != "" && values[0].Text != "nil" && !slices.ContainsFunc(values, func(n *syntax.Node) bool { return literal(n) != values[0].Text }):
			h.detail = say("%s starts as %s (%s) and every later store writes %s again, so the use at %s never sees anything else.", code(name), values[0], declared, values[0], at(use)[0])
		default:
			continue
		}
		h.key, h.weight, h.places = fmt.Sprint("local ", len(values) > 0), 88, []place{at(use)[0], declared}
		h.trial = say("run %s where %s should hold and where it should not; the outcomes must differ", in, use.Node)
		h.title = say("%s decides on %s, which can never change", in, code(name))
		found = append(found, h)
	}
	return found
}

// stuckFlags finds flags for a passing state that are raised, tested, and never lowered.
func stuckFlags(in *effect.Summary) []hazard {
	var found []hazard
	for _, e := range in.Of(effect.Store) {
		if literal(e.Value) != "true" || !named(passingWords, e.Name) || e.SetsUp() || in.Func.File.Language == syntax.Go && e.Name != strings.ToLower(e.Name[:1])+e.Name[1:] {
			continue
		}
		uses := in.Package.Named(e.Name)
		read := slices.IndexFunc(uses, func(x *effect.Effect) bool { return x.Is(effect.Read) })
		if read < 0 || slices.ContainsFunc(uses, func(x *effect.Effect) bool {
			return x.Is(effect.Store) && literal(x.Value) != "true" && !x.Fresh
		}) {
			continue
		}
		found = append(found, hazard{
			key: e.Name, weight: 76, places: at(e, uses[read]), subjects: []string{e.Name},
			title:  say("Once %s sets %s, it stays set", in, code(e.Name)),
			detail: say("It %s, and nothing in the package clears it again. %s reads it %s.", action(e), uses[read].In, cite(uses[read])),
			trial:  say("go through %s and back to normal; work must go on as before", in),
		})
	}
	return found
}
