package rule

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/syntax"
)

// Words never cause a finding. They say which surface one is on, and how much is at stake there.

type lexicon struct {
	name          string
	strong, words phrase.Set
}

var lexicons = sync.OnceValue(func() []lexicon {
	var all []lexicon
	for _, s := range catalog.Surfaces() {
		all = append(all, lexicon{s.Name, phrase.NewSet(s.Strong...), phrase.NewSet(s.Words...)})
	}
	return all
})

// anySurface spares most words a look at each lexicon.
var anySurface = sync.OnceValue(func() phrase.Set {
	var words []string
	for _, s := range catalog.Surfaces() {
		words = append(append(words, s.Strong...), s.Words...)
	}
	return phrase.NewSet(words...)
})

// tally adds up how strongly identifiers point to each surface.
type tally map[string]float64

func tallyOf(texts ...string) tally {
	t := tally{}
	t.add(1, texts...)
	return t
}

// add counts each word once, however often it occurs.
func (t tally) add(weight float64, texts ...string) {
	seen := map[string]bool{}
	for _, text := range texts {
		for _, word := range phrase.Words(text) {
			if seen[word] {
				continue
			}
			seen[word] = true
			if !anySurface().In([]string{word}) {
				continue
			}
			for _, l := range lexicons() {
				if words := []string{word}; l.strong.In(words) {
					t[l.name] += 3 * weight
				} else if l.words.In(words) {
					t[l.name] += weight
				}
			}
		}
	}
}

// leaning is the surface that some code is on, and how clearly.
type leaning struct {
	name  string
	score float64
}

func (t tally) best() leaning {
	var best leaning
	for _, l := range lexicons() {
		if t[l.name] > best.score {
			best = leaning{l.name, t[l.name]}
		}
	}
	return best
}

func identifiers(nodes []*syntax.Node) []string {
	var names []string
	for _, n := range nodes {
		if n.Is(syntax.Name) || n.Is(syntax.Field) || n.Is(syntax.New) {
			names = append(names, n.Text)
		}
	}
	return names
}

// surfaceOfKind gives the surface that an effect is on, whatever it is called.
var surfaceOfKind = map[effect.Kind]string{
	effect.Lock: "concurrency", effect.ReadLock: "concurrency", effect.Spawn: "concurrency", effect.ConditionWait: "concurrency",
	effect.Send: "concurrency", effect.Receive: "concurrency", effect.AtomicStore: "concurrency", effect.Wait: "concurrency",
	effect.Write: "persistence", effect.Sync: "persistence", effect.Flush: "persistence", effect.Rename: "persistence",
	effect.Begin: "persistence", effect.Commit: "persistence", effect.Rollback: "persistence", effect.Query: "persistence",
	effect.Ack: "messaging", effect.Publish: "messaging", effect.CacheRead: "caching", effect.CacheWrite: "caching",
	effect.Invalidate: "caching", effect.Renew: "leases", effect.Limit: "fairness", effect.Sort: "ordering",
	effect.Acquire: "lifecycle", effect.Release: "lifecycle", effect.Connect: "lifecycle", effect.Signal: "concurrency",
}

type leaningOf struct{ *change.Pair }

// surfaceOf weighs a changed function's name, what changed in it, and where it is.
func surfaceOf(p *change.Pair) leaning {
	return effect.Memo(p.Head.Package, leaningOf{p}, func() leaning {
		f, t := p.Head.Func, tally{}
		t.add(2, f.Name)
		t.add(1, f.Owner, f.File.Path)
		t.add(0.25, identifiers(slices.Collect(f.Body.All()))...)
		t.add(1, changedNames(p)...)
		for name, n := range kindsOf(addedEffects(p)) {
			t[name] += 1.5 * n
		}
		return t.best()
	})
}

// changedNames returns the identifiers in the statements that a change added or removed.
func changedNames(p *change.Pair) []string {
	var names []string
	for _, statement := range slices.Concat(p.Added, p.Removed) {
		names = append(names, identifiers(change.Parts(statement))...)
	}
	return names
}

// kindsOf counts the kinds of effect on each surface.
func kindsOf(effects []*effect.Effect) tally {
	t, seen := tally{}, map[effect.Kind]bool{}
	for _, e := range effects {
		if surface := surfaceOfKind[e.Kind]; surface != "" && !seen[e.Kind] {
			seen[e.Kind] = true
			t[surface]++
		}
	}
	return t
}

// addedEffects returns the head's effects in statements that the change added.
func addedEffects(p *change.Pair) []*effect.Effect {
	if p.Head == nil {
		return nil
	}
	return effect.Memo(p.Head.Package, p, func() []*effect.Effect { return effectsIn(p.Head, p.Added) })
}

func effectsIn(in *effect.Summary, statements []*syntax.Node) []*effect.Effect {
	nodes := map[*syntax.Node]bool{}
	for _, statement := range statements {
		for _, part := range change.Parts(statement) {
			nodes[part] = true
		}
	}
	return in.Where(func(e *effect.Effect) bool { return nodes[e.Node] })
}

var (
	auxiliaryPath = regexp.MustCompile(`(?i)(^|/)(_?examples?|dev|samples?|demos?|docs?|telemetry|website|scripts?|tools?|hack|bench\w*|mocks?|fakes?|e2e|integration|\w*test(s|ing|utils?|helpers?)?|(test)?fixtures?|fuzz\w*|features/steps)/|mock|fake|_bench\.|(^|/)test(ing|_?utils?|_?helpers?)\w*\.`)
	predicateName = regexp.MustCompile(`^_?(?i:is|has|can|should|needs?|must|may)[A-Z_]`)
)

// auxiliary reports whether a file is no part of what runs in production.
func auxiliary(file string) bool { return auxiliaryPath.MatchString(file) }

// named reports whether one of the words of an identifier or expression is in a set.
func named(set phrase.Set, texts ...string) bool {
	return set.In(phrase.Words(strings.Join(texts, " ")))
}

// mentions is named, over the identifiers of an expression and of the values of its locals.
func mentions(set phrase.Set, in *effect.Summary, n *syntax.Node) bool {
	return named(set, identifiers(in.Sources(n))...)
}
