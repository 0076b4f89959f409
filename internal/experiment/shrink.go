package experiment

import "slices"

// Bisect finds the one item that has an effect in log2(n) questions. It takes for granted that a half without the
// effect leaves it in the other, so its answer must be checked. The later half is asked first: the last writer wins.
func Bisect[T any](items []T, has func([]T) bool) []T {
	for len(items) > 1 {
		half := len(items) / 2
		if has(items[half:]) {
			items = items[half:]
		} else {
			items = items[:half]
		}
	}
	return items
}

// Minimize returns a subsequence of items that has the effect and loses it without any one item. It only ever moves
// to a set that was seen to have the effect, so it bears with culprits that act together, with items that undo
// others, and with an effect that is sometimes missed.
func Minimize[T any](items []T, has func([]T) bool, stopped func() bool) []T {
	for parts := 2; len(items) > 1 && !stopped(); {
		parts = min(parts, len(items))
		smaller := false
		for i := 0; i < parts && !smaller && !stopped(); i++ {
			rest := slices.Concat(items[:i*len(items)/parts], items[(i+1)*len(items)/parts:])
			if has(rest) {
				items, smaller = rest, true
			}
		}
		switch {
		case smaller:
			parts = max(parts-1, 2)
		case parts == len(items):
			return items
		default:
			parts *= 2
		}
	}
	return items
}
