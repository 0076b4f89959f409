package golog

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

func ReadPlaces(spelled []string) []report.Place {
	var places []report.Place
	for _, text := range spelled {
		if colon := strings.LastIndexByte(text, ':'); colon > 0 {
			line, _ := strconv.Atoi(text[colon+1:])
			places = append(places, report.Place{File: text[:colon], Line: line})
		}
	}
	return places
}

// BareName drops the package from a variable's name.
func BareName(state string) string {
	return strings.TrimRight(state[strings.IndexByte(state, '.')+1:], "'")
}

func SpellPlace(place report.Place) string { return fmt.Sprintf("%s:%d", place.File, place.Line) }

func TopLevel(test string) string {
	top, _, _ := strings.Cut(test, "/")
	return top
}

func IsTestPlace(place report.Place) bool { return strings.HasSuffix(place.File, "_test.go") }
