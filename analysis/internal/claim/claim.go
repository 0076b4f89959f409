// Package claim finds the promises that a project makes, and the code that each is about.
package claim

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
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

	// prose is words without those of names in code.
	words, prose []string
	// firm marks wording that can hardly be anything but a promise.
	firm bool
	// field is the field of Type that the comment documents, or empty.
	field string
	// heading and paragraph are what stands around the sentence.
	heading, paragraph string
	// scope is the folder whose code it may be about.
	scope string
}

// Quoted is the claim as a plan lists it, without an id.
func (c Claim) Quoted() report.Claim {
	return report.Claim{Category: c.Category, Text: c.Text, Origin: c.Origin, Source: c.Source}
}

const (
	fewestWords  = 3
	longestClaim = 400
)

var (
	// These take a promise back, or hedge it.
	denial = phrase.List(`not guarantee*, no guarantee*, t guarantee*, not be guaranteed, not safe, t safe, unsafe, not thread safe, not threadsafe, not goroutine safe, not concurrency safe,
		not concurrent safe, not idempotent, not atomic*, not durab*, not linearizab*, not ordered, not sorted, not be called, not be used, never be called, never be used, not be safe,
		not always, not necessarily, not supported, is not yet, are not yet, does not yet, not yet support*, not yet implement*, not backward*, not compatible, not ensure, not prevent, not preserve*, not provide*, not support*, non idempotent, non atomic*, non durable,
		non thread safe, best effort, may be lost, can be lost, will be lost, may lose, can lose, may block, might, could, would, may not, no longer, not fifo, not in order, not strictly, not monotonic*,
		not every, not all, however, cannot be used, cannot be called, can t be used, can t be called, not an, not a, may block, may survive, may observe, may return, can block, incorrect, breaks, there is no, guarantees are made, ignore the, only in the sense`)
	// Advice, duties of the caller and notes to self are no promises.
	aside = phrase.List(`todo, fixme, xxx, hack, deprecated, please, should, shouldn t, make sure, be sure, be careful, recommend*, you must, you need, you have to, you can, you may, you want, you ll, if you,
		caller must, callers must, user must, users must, it must be called, must be called, must only be called, must be held, must hold, requires, responsib*, for example, e g, example, see also, refer to,
		we need, we want, we have to, we can t, we don t, we do not, let s, whether, returns true, returns false, is returned when, is returned if, if true, if set, if false, set to, set this, use this,
		option, flag, license, copyright, how to, assum*, needs to, need to, to ensure, to guarantee, in order to, try to, tries to, tests that, test that, verifies, checks that, for testing, in tests,
		this document, this page, this section, this guide, this chapter, the above, as follows, the following, below, see, sometimes, useful, is used to, are used to, helps, we avoid, warning, http, https,
		workaround, alternatively, default, defaults, tests, unlike, instead of, your, note that if, if 0, if this is, hint`)
	order = phrase.List(`do, don, never, always, use, run, set, add, ensure, check, note, see, avoid, keep, remember, configure, enable, disable, create, start, stop, restart, verify, test, fix, fixed, added, make, call, remove, leave, allocate, get, record, consider, let, pass, update, which, what, how, why`)
	// The rest of a sentence that a list or a code block broke in two.
	fragment = regexp.MustCompile(`^(without|with|and|or|but|so|which|because|first|then|otherwise) `)
	// What a name spells, as in ErrDuplicate or FetchNoWait, is not said of anything.
	codeWord = regexp.MustCompile("`[^`]*`|" + `\w*([a-z][A-Z]|\w_\w)\w*`)
)

// read returns the claim that a sentence makes, if it makes one.
func read(sentence string) (Claim, bool) {
	if len(sentence) > longestClaim || strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, ":") {
		return Claim{}, false
	}
	// Most sentences are dismissed here, before any regular expression runs.
	words := phrase.Words(sentence)
	if !anyPhrase().In(words) {
		return Claim{}, false
	}
	prose := phrase.Words(codeWord.ReplaceAllString(sentence, " code "))
	name, firm := categoryOf(prose)
	if name == "" || len(prose) < fewestWords || denial.In(prose) || aside.In(prose) || isOrder(prose) || fragment.MatchString(sentence) {
		return Claim{}, false
	}
	return Claim{Text: sentence, Category: name, words: words, prose: prose, firm: firm}, true
}

// isOrder tells "Never run two at once" from "Never blocks" and "Stop waits for all workers".
func isOrder(words []string) bool {
	// "Use `Limit` to cap the jobs that run at once" and "Update or insert a job" say what the code does.
	if len(words) < 2 || !order.In(words[:1]) || words[1] == "or" || slices.Equal(words[:min(3, len(words))], []string{"use", "code", "to"}) {
		return false
	}
	return !slices.ContainsFunc(words[1:min(3, len(words))], func(word string) bool {
		return strings.HasSuffix(word, "s") && word != "this" || word == "will" || word == "never" || word == "can"
	})
}
