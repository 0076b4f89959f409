package trace

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// list spells names for a sentence.
func list(names []string) string { return listWith(report.Code, names) }

func listWith(spell func(string) string, names []string) string {
	var words []string
	for _, name := range names[:min(len(names), 4)] {
		words = append(words, spell(name))
	}
	if len(names) > 4 {
		words = append(words, fmt.Sprintf("%d more", len(names)-4))
	}
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// verb agrees with a list of names.
func verb(names []string, one, many string) string {
	if len(names) == 1 {
		return one
	}
	return many
}

// described matches state that has no name in the code, such as "the working directory".
var described = regexp.MustCompile(`^(?:the |a |\S+'s )`)

func stateName(name string) string {
	if described.MatchString(name) {
		return name
	}
	return report.Code(name)
}

func stateList(names []string) string { return listWith(stateName, names) }

func spellPlace(place report.Place) string {
	return report.Code(fmt.Sprintf("%s:%d", place.File, place.Line))
}
