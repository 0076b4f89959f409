package rule

import (
	"regexp"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var keyedContainer = regexp.MustCompile(`^(Readonly|Weak)?(Set|Map)$`)

var containerMismatch = rule{name: "container-mismatch", inspect: func(in *effect.Summary) []hazard {
	if language := in.Func.File.Language; language != syntax.JavaScript && language != syntax.TypeScript {
		return nil
	}
	var found []hazard
	for n := range in.Func.Body.All() {
		how := n.Kid(0).String()
		if n.Is(syntax.Range) && n.Text == "in" {
			how = "for … in"
		} else if !n.Is(syntax.Call) || how != "Object.keys" && how != "Object.values" && how != "Object.entries" {
			continue
		}
		if kind := in.TypeName(n.Kid(1)); keyedContainer.MatchString(kind) {
			found = append(found, hazard{
				key: kind, weight: 96, places: []place{{in, n.Line}}, subjects: []string{n.Kid(1).String()},
				title:  say("%s never sees what is in %s", in, n.Kid(1)),
				detail: say("%s is a %s, and %s (%s) finds nothing in one.", n.Kid(1), code(kind), code(how), place{in, n.Line}),
				trial:  say("put one item in %s and run %s; the item must be handled", n.Kid(1), in),
			})
		}
	}
	return found
}}
