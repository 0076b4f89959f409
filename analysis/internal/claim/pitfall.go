package claim

import (
	"slices"
	"sync"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
)

type pitfallPhrases struct{ promises, keepers phrase.Set }

var phrasesOf = sync.OnceValue(func() map[string]pitfallPhrases {
	all := map[string]pitfallPhrases{}
	for _, p := range catalog.Pitfalls() {
		all[p.Name] = pitfallPhrases{phrase.NewSet(p.Promises...), phrase.NewSet(p.Keepers...)}
	}
	return all
})

// Pitfalls names the ways in which the claim could fail, the likeliest first. They are those of its category that its
// own words point to. If they point to none, it gets the category's most usual one, and fits is false.
func (c Claim) Pitfalls() (names []string, fits bool) {
	usual := catalog.CategoryNamed(c.Category).Pitfalls
	hits := func(name string) int { return len(phrasesOf()[name].promises.Find(c.prose)) }
	best := slices.MaxFunc(usual, func(a, b string) int { return hits(a) - hits(b) })
	return append([]string{best}, catalog.PitfallNamed(best).Brings...), hits(best) > 0
}

// Telling returns the stems of the claim's words that not every claim has.
func (c Claim) Telling() []string {
	var telling []string
	for _, word := range c.words {
		if root := phrase.Stem(word); len(root) > 2 && !commonWords[stem(word)] && !slices.Contains(telling, root) {
			telling = append(telling, root)
		}
	}
	return telling
}
