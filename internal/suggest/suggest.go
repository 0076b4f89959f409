// Package suggest words the next step after a misspelt name.
package suggest

import (
	"fmt"
	"slices"
	"strings"
)

// Hint is `did you mean "x"?` when a choice is close to got, and otherwise lists the choices.
func Hint(got string, choices []string) string {
	if best := Closest(got, choices); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	return "choose one of: " + strings.Join(slices.Sorted(slices.Values(choices)), ", ")
}

// Closest returns the choice that got most likely misspells, or "".
func Closest(got string, choices []string) string {
	const longestName = 200
	if len(got) > longestName {
		return ""
	}
	best, least := "", max(2, len(got)/3)+1
	for _, choice := range choices {
		if d := distance([]rune(strings.ToLower(got)), []rune(strings.ToLower(choice))); d < least && d < len(choice) {
			best, least = choice, d
		}
	}
	return best
}

func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i, x := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j, y := range b {
			if x != y {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
