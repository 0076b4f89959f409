package pytest

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A case's id may hold a uuid, an address or the time, and so differ in every process. Such a case keeps the first
// name under which it was met.

var (
	generated = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b0x[0-9a-f]{8,}`)
	varying   = regexp.MustCompile(generated.String() + `|\b[0-9a-f]{8,}\b|\d+`)
)

func functionOf(test string) string { return strings.TrimSuffix(test, parametersOf(test)) }

func parametersOf(test string) string {
	if i := strings.IndexByte(test[len(fileOf(test)):], '['); i >= 0 {
		return test[len(fileOf(test))+i:]
	}
	return ""
}

func (s *suite) noteCases(c *collection) {
	met := map[string][]string{}
	for _, test := range c.Known {
		if function := functionOf(test); function != test && s.cases[function] == nil {
			met[function] = append(met[function], test)
		}
	}
	for function, cases := range met {
		s.cases[function] = cases
	}
	for _, test := range c.Changing {
		s.changing[functionOf(test)] = true
	}
}

// adoptCases gives the ids that another process had to the cases that they must have stood for.
func (s *suite) adoptCases(ctx context.Context, tests []string) error {
	var missing []string
	for _, test := range tests {
		if !s.plain.has[test] && !s.sought[test] && parametersOf(test) != "" && s.cases[functionOf(test)] != nil {
			missing, s.sought[test] = append(missing, test), true
		}
	}
	if len(missing) == 0 {
		return nil
	}
	// A second collection tells an id that changes from one that is simply gone.
	if err := s.collectAgain(ctx); err != nil {
		return err
	}
	free := slices.DeleteFunc(slices.Clone(s.plain.Changing), func(test string) bool { return s.sought[test] })
	for i, test := range missing {
		fits := candidates(test, free)
		// Cases that look alike can be told apart only by their order, if all of them are asked for.
		if len(fits) == 0 || len(fits) > len(candidates(test, missing[i:])) {
			if test == tests[len(tests)-1] && len(fits) > 0 {
				return fmt.Errorf("its id changes at each collection, and %d cases could be the one; give them fixed `ids`", len(fits))
			}
			continue
		}
		cases := s.cases[functionOf(test)]
		cases[slices.Index(cases, fits[0])] = test
		free = slices.DeleteFunc(free, func(other string) bool { return other == fits[0] })
	}
	return s.collectAgain(ctx)
}

// candidates returns the cases of a test's function, narrowed to those that look like it if any do.
func candidates(test string, among []string) []string {
	shape := func(id string) string { return varying.ReplaceAllString(parametersOf(id), "#") }
	siblings := slices.DeleteFunc(slices.Clone(among), func(other string) bool { return functionOf(other) != functionOf(test) })
	if alike := slices.DeleteFunc(slices.Clone(siblings), func(other string) bool { return shape(other) != shape(test) }); len(alike) > 0 {
		return alike
	}
	return siblings
}
