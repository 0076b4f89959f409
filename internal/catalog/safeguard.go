package catalog

import (
	"slices"
	"strings"
	"sync"
)

// Safeguard lists how client libraries spell one safeguard of a store. Letter case and separators do not count.
type Safeguard struct {
	// Form is one of the forms of the rule store-safeguard-removed.
	Form string
	// Calls holds names of methods and annotations, Options of named arguments and fields, and Values of constants and strings.
	Calls, Options, Values []string
	// Languages, if set, limits the entry to those. Near limits it to where an import or the receiver holds one of its words.
	Languages, Near []string
}

// Safeguards lists the spellings.
var Safeguards = sync.OnceValue(func() []Safeguard { return load[Safeguard]("safeguards.yaml") })

// Applies reports whether the entry holds in a language, among the given imports and receivers.
func (s Safeguard) Applies(language string, names []string) bool {
	around := strings.ToLower(strings.Join(names, " "))
	near := slices.ContainsFunc(s.Near, func(word string) bool { return strings.Contains(around, word) })
	return (len(s.Languages) == 0 || slices.Contains(s.Languages, language)) && (len(s.Near) == 0 || near)
}
