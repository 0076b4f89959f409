package change

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
)

// Item is something found in a function. Two with one Key are the same thing.
type Item[T any] struct {
	Key   string
	Value T
}

// Delta is what one function gained and lost.
type Delta[T any] struct {
	Pair           *Pair
	Added, Removed []T
}

// Diff lists each side of each changed function, and returns the items that differ.
// What one function lost and another gained has only moved, and is left out.
func Diff[T any](c *Change, list func(*effect.Summary) []Item[T]) []Delta[T] {
	return DiffPairs(c, c.Pairs, list)
}

// DiffPairs is Diff over the given pairs.
func DiffPairs[T any](c *Change, pairs []*Pair, list func(*effect.Summary) []Item[T]) []Delta[T] {
	side := func(s *effect.Summary) []Item[T] {
		if s == nil {
			return nil
		}
		items := list(s)
		for i := range items {
			items[i].Key = c.Renamed(items[i].Key)
		}
		return items
	}
	added, removed := make([][]Item[T], len(pairs)), make([][]Item[T], len(pairs))
	gained, lost := map[string]int{}, map[string]int{}
	for i, p := range pairs {
		before, after := side(p.Base), side(p.Head)
		added[i], removed[i] = without(after, before), without(before, after)
		count(gained, added[i])
		count(lost, removed[i])
	}
	var deltas []Delta[T]
	for i, p := range pairs {
		// A helper that replaces five copies gains one item for the five that are lost, so counts do not matter here.
		d := Delta[T]{p, absent(added[i], lost), absent(removed[i], gained)}
		if len(d.Added)+len(d.Removed) > 0 {
			deltas = append(deltas, d)
		}
	}
	return deltas
}

func count[T any](counts map[string]int, items []Item[T]) {
	for _, item := range items {
		counts[item.Key]++
	}
}

// without takes one of items away for each of others.
func without[T any](items, others []Item[T]) []Item[T] {
	counts := map[string]int{}
	count(counts, others)
	var left []Item[T]
	for _, item := range items {
		if counts[item.Key]--; counts[item.Key] < 0 {
			left = append(left, item)
		}
	}
	return left
}

func absent[T any](items []Item[T], from map[string]int) []T {
	var values []T
	for _, item := range items {
		if from[item.Key] == 0 {
			values = append(values, item.Value)
		}
	}
	return values
}
