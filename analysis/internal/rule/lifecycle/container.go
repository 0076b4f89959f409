package lifecycle

import (
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

var keyedContainer = regexp.MustCompile(`^(Readonly|Weak)?(Set|Map)$`)

// ContainerMismatch finds a JavaScript Set or Map that is walked as a plain object, which yields nothing.
func ContainerMismatch(in *effect.Summary) []*hazard.Hazard {
	if !code.Written(in, syntax.JavaScript, syntax.TypeScript) {
		return nil
	}
	var found []*hazard.Hazard
	for n := range in.Func.Body().All() {
		var how string
		switch {
		case n.Is(syntax.Range) && n.Text == "in":
			how = "for … in"
		case n.Is(syntax.Call) && n.Root() == "Object" && slices.Contains([]string{"keys", "values", "entries"}, n.Last()):
			how = "Object." + n.Last()
		default:
			continue
		}
		if kind := in.TypeName(n.Kid(1)); keyedContainer.MatchString(kind) {
			found = append(found, hazard.New(kind, n.Kid(1).String()).On("items", in, n.Kid(1)).With("kind", kind).With("how", how))
		}
	}
	return found
}
