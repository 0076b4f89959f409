package report

import "fmt"

// Count spells a number with its noun, as in "1 run" and "2 runs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Clip shortens text to at most that many characters, of which the last then shows the cut.
func Clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:max(most, 1)-1]) + "…"
	}
	return text
}
