package claim

import (
	"slices"
	"strings"
	"sync"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
)

type category struct {
	name                    string
	promises, terms, topics phrase.Set
	together                [][]phrase.Set
}

var categories = sync.OnceValue(func() []category {
	var all []category
	for _, c := range catalog.Categories() {
		one := category{name: c.Name, promises: phrase.NewSet(c.Promises...), terms: phrase.NewSet(c.Terms...), topics: phrase.NewSet(c.Topics...)}
		for _, lists := range c.Together {
			var sets []phrase.Set
			for _, list := range lists {
				sets = append(sets, phrase.NewSet(list...))
			}
			one.together = append(one.together, sets)
		}
		all = append(all, one)
	}
	return all
})

// anyPhrase dismisses most sentences with one lookup for each word.
var anyPhrase = sync.OnceValue(func() phrase.Set {
	var all []string
	for _, c := range catalog.Categories() {
		all = slices.Concat(all, c.Promises, c.Terms, c.Topics)
		for _, lists := range c.Together {
			all = append(all, lists[0]...)
		}
	}
	return phrase.NewSet(all...)
})

var (
	firmModal = phrase.List(`never, guarantees, guaranteed, ensures, cannot, can t, will not, won t, prevents, at most, only one, only ever, even if, even when, even after, survives, survive, tolerates`)
	weakModal = phrase.List(`always, does not, doesn t, do not, don t, is not, are not, no, none, nothing, nobody, neither, without, only after, only once, every, all, each`)
	// A term that follows one of these is said of something, where "a linearizable read" only names it.
	predicate = phrase.List(`is, are, be, s, remains, stays, provides, offers, serves, gives, supports, guarantees, guaranteed, ensures, delivered, processed, applied, executed, runs, run, returns, returned`)
	badThing  = phrase.List(`block*, deadlock*, hang*, stall*, stuck, forever, lost, lose*, losing, data loss, dropped, drops, duplicat*, twice, more than once, double, starv*, monopoli*, stale,
		corrupt*, diverg*, leak*, reorder*, out of order, overtak*, backwards, regress*, overwrit*, races, another, other, partial*, torn, negative, overdraw*, oversell*, two leaders, slow`)
	goodThing = phrase.List(`delivered, persist*, fsync*, synced, flushed, retried, answered, gets a reply, get a reply, converg*, released, cleaned up, drain*, invalidat*, tenant*, sorted, ordered, surviv*,
		latest, up to date, most recent, progress, terminat*, compatib*, consistent`)
	beforeVerb = phrase.List(`never, not, t, cannot, ever, nothing, method, call, or`)
	negative   = phrase.List(`not, t, no, none, nothing, nobody, neither, without`)
)

// categoryOf returns the kind of promise that words make, or "". It is firm unless it rests on a mere "not" or "every".
func categoryOf(words []string) (name string, isFirm bool) {
	weak, firm, said := weakModal.Find(words), firmModal.Find(words), predicate.Find(words)
	best, most := "", 0
	for _, c := range categories() {
		score := 3 * len(c.promises.Find(words))
		for _, sets := range c.together {
			if !slices.ContainsFunc(sets, func(set phrase.Set) bool { return !set.In(words) }) {
				score += 4
			}
		}
		for _, term := range c.terms.Find(words) {
			// A comment may open with one, as in "Idempotent for any key". Two words alone only name a thing.
			if term == 0 && len(words) > fewestWords || near(said, term, 3, 0) || near(firm, term, 6, 0) {
				score += 3
			}
		}
		for _, topic := range c.topics.Find(words) {
			// In a storage engine most blocks are nouns.
			if strings.TrimSuffix(words[topic], "s") == "block" && (topic == 0 || !beforeVerb.In(words[topic-1:topic])) {
				continue
			}
			if near(firm, topic, 6, 5) || near(weak, topic, 4, 0) && denies(words, topic) {
				score++
			}
		}
		if score > most {
			best, most = c.name, score
		}
	}
	return best, most >= 3 || len(firm) > 0
}

// near reports whether one of positions is at most that far before or after topic.
func near(positions []int, topic, before, after int) bool {
	return slices.ContainsFunc(positions, func(at int) bool { return at >= topic-before && at <= topic+after })
}

// denies reports whether a weak word makes a promise of the topic: it rules out a bad thing, or has a good one hold for all.
func denies(words []string, topic int) bool {
	rest := words[topic:min(len(words), topic+3)]
	if negative.In(words[max(0, topic-4):topic]) {
		return slices.Contains(badThing.Find(rest), 0)
	}
	return slices.Contains(goodThing.Find(rest), 0)
}
