// Package claim finds the promises that a project makes, and the code that each is about.
package claim

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Where a claim was found.
const (
	InDocument = "document"
	InComment  = "comment"
	InTest     = "test"
)

// Claim is a promise in the project's own words.
type Claim struct {
	Text, Category, Origin string
	Source                 report.Place
	// Func or Type is what a comment documents. For a test's name, Func is the test.
	Func *syntax.Func
	Type *syntax.Type

	words []string
	// heading is the title above a document's sentence.
	heading string
	// scope is the folder whose code it may be about.
	scope string
}

const (
	fewestWords   = 3
	longestClaim  = 320
	modalDistance = 8
)

var (
	modal = phrase.List(`never, always, guarantee*, ensure*, cannot, can t, will not, won t, does not, doesn t, do not, don t, is not, are not, no, none, nothing, nobody,
		neither, without, prevent*, at most, only one, only ever, only after, only when, only once, only the, every, all, each, even if, even when, even after, survive*, tolerat*, must`)
	firmModal = phrase.List(`never, always, guarantee*, ensures, cannot, can t, will not, won t, prevents, at most, only one, only ever, even if, even when, even after, survive*, tolerates`)
	// A denial or a weak word promises something only if it stands right before the topic, as in "does not block".
	denial = phrase.List(`not guarantee*, no guarantee*, t guarantee*, not be guaranteed, not safe, t safe, unsafe, not thread safe, not threadsafe, not goroutine safe, not concurrency safe,
		not concurrent safe, not idempotent, not atomic*, not durab*, not linearizab*, not ordered, not sorted, not be called, not be used, never be called, never be used, not be safe,
		not always, not necessarily, not supported, not yet, not backward*, not compatible, not ensure, not prevent, not preserve*, not provide*, not support*, non idempotent, non atomic*, non durable,
		non thread safe, best effort, may be lost, can be lost, will be lost, may lose, can lose, may block, might, could, would, may not, no longer, not fifo, not in order, not strictly, not monotonic*`)
	// Advice, duties of the caller and notes to self are no promises.
	aside = phrase.List(`todo, fixme, xxx, hack, deprecated, please, should, shouldn t, make sure, be sure, be careful, recommend*, you must, you need, you have to, you can, you may, you want, you ll, if you,
		caller must, callers must, user must, users must, it must be called, must be called, must only be called, must be held, must hold, requires, responsib*, for example, e g, example, see also, refer to,
		we need, we want, we have to, we can t, we don t, we do not, let s, whether, returns true, returns false, is returned when, is returned if, if true, if set, if false, set to, set this, use this,
		option, flag, license, copyright, how to, assum*, needs to, need to, to ensure, to guarantee, in order to, try to, tries to, tests that, test that, verifies, checks that, for testing, in tests`)
	order      = phrase.List(`do, don, never, always, use, run, set, add, ensure, check, note, see, avoid, keep, remember, configure, enable, disable, create, start, stop, restart, verify, test, fix, fixed, added, make, call`)
	plainWords = regexp.MustCompile(`[\pL]{2,}`)
)

type category struct {
	name             string
	promises, topics phrase.Set
}

var categories = sync.OnceValue(func() []category {
	var all []category
	for _, c := range catalog.Categories() {
		all = append(all, category{c.Name, phrase.NewSet(c.Promises...), phrase.NewSet(c.Topics...)})
	}
	return all
})

// read returns the claim that a sentence makes, if it makes one.
func read(sentence string) (Claim, bool) {
	if len(sentence) > longestClaim || strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, ":") {
		return Claim{}, false
	}
	words := phrase.Words(sentence)
	name := categoryOf(words)
	if name == "" || denial.In(words) || aside.In(words) || isOrder(words) {
		return Claim{}, false
	}
	return Claim{Text: sentence, Category: name, words: words}, len(plainWords.FindAllString(sentence, fewestWords)) == fewestWords
}

// isOrder tells "Never run two at once" from "Never blocks" and "Stop waits for all workers".
func isOrder(words []string) bool {
	if len(words) < 2 || !order.In(words[:1]) {
		return false
	}
	return !slices.ContainsFunc(words[1:min(3, len(words))], func(word string) bool {
		return strings.HasSuffix(word, "s") && word != "this" || word == "will" || word == "never" || word == "can"
	})
}

func categoryOf(words []string) string {
	modals, firm := modal.Find(words), firmModal.Find(words)
	best, most := "", 0
	for _, c := range categories() {
		score := 3 * len(c.promises.Find(words))
		if len(modals) > 0 {
			for _, topic := range c.topics.Find(words) {
				if near(firm, topic, modalDistance, modalDistance) || near(modals, topic, 3, 0) && denies(words, topic) {
					score++
				}
			}
		}
		if score > most {
			best, most = c.name, score
		}
	}
	return best
}

// near reports whether one of positions is at most that far before or after topic.
func near(positions []int, topic, before, after int) bool {
	return slices.ContainsFunc(positions, func(at int) bool { return at >= topic-before && at <= topic+after })
}

var (
	badThing = phrase.List(`block*, deadlock*, hang*, stall*, stuck, forever, lost, lose*, losing, data loss, dropped, drops, duplicat*, twice, more than once, double, starv*, monopoli*, stale,
		corrupt*, diverg*, leak*, reorder*, out of order, overtak*, backwards, regress*, overwrit*, race, races, another, other, partial*, torn, negative, overdraw*, oversell*, two leaders, slow, wait`)
	goodThing = phrase.List(`delivered, persist*, fsync*, synced, flushed, retried, answered, gets a reply, get a reply, converg*, released, cleaned up, drain*, invalidat*, tenant*, sorted, ordered, surviv*`)
	negative  = phrase.List(`not, t, no, none, nothing, nobody, neither, without`)
)

// denies reports whether a weak word makes a promise of the topic: it rules out a bad thing, or has a good one hold for all.
func denies(words []string, topic int) bool {
	rest := words[topic:min(len(words), topic+3)]
	if negative.In(words[max(0, topic-3):topic]) {
		return slices.Contains(badThing.Find(rest), 0)
	}
	return slices.Contains(goodThing.Find(rest), 0)
}
