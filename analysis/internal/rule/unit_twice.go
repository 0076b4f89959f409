package rule

import (
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var unitTwice = rule{name: "unit-twice", inspect: func(in *effect.Summary) []hazard {
	if in.Func.File.Language != syntax.Go {
		return nil
	}
	var found []hazard
	for n := range in.Func.Body.All() {
		if !n.Is(syntax.Binary) || n.Text != "*" {
			continue
		}
		// A variable of type Duration is often a plain count, so only a constant's own unit is proof.
		if product, ok := amountOf(in.Package, n); ok && product.units > 1 {
			found = append(found, hazard{
				key: n.String(), weight: 86, places: []place{{in, n.Line}}, subjects: []string{n.String()},
				title:  say("A span of time in %s has its unit twice", in),
				detail: say("Both factors of %s (%s) are durations already, so the product is many times too long, or overflows.", n, place{in, n.Line}),
				trial:  say("let the wait in %s run out; it must end in about the time that was meant", in),
			})
		}
	}
	return found
}}
