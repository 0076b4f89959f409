package coverage

import (
	"cmp"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Calls through interfaces, frameworks, other folders and the network are not followed, and not every test is read.
// So these sentences state what one named test does, or what was not found, and never what no test does.

func unreachedText(f *syntax.Func) string {
	return "No test was found that calls " + shown(f) + " directly."
}

func verdictText(q Question, best Reach, grade int) string {
	test := report.Code(best.Test.Name())
	if best.Test.grown {
		test += ", in this change,"
	}
	does := test + " " + best.route(q.Func)
	switch {
	case grade == distant && best.Steps > 0:
		return "No test was found that calls " + shown(q.Func) + " directly; some can reach it through " + shown(best.Entry) + "."
	case grade == settling && q.AnyAge:
		return test + " exercises this."
	case grade == settling:
		return test + " exercises this risk."
	case grade == unchecked:
		return does + ", but no assertion was found in it."
	case grade == untriggered && !q.Borrowed:
		// A borrowed trigger may not be needed, so its absence is not worth saying.
		return does + ", but " + lacking(q.Trigger, q.Func.File.Language) + "."
	case grade == aimed && q.AnyAge:
		return test + " tries this, but was not seen to run many rounds."
	case q.AnyAge || best.Test.grown:
		return does + "; check whether it tries this case."
	}
	return does + ", but is older than this change."
}

// route says how the test gets to f.
func (r Reach) route(f *syntax.Func) string {
	switch {
	case r.Steps > 0:
		return "can reach " + shown(f) + " through " + shown(r.Entry)
	case r.Test.own.calls[calledAs(f)]:
		return "calls " + shown(f)
	case r.Test.calls[calledAs(f)]:
		return "calls " + shown(f) + " through a helper"
	}
	return "requests the route of " + shown(f)
}

func lacking(trigger string, language syntax.Language) string {
	if trigger == catalog.ByFault {
		return "was not seen to inject a fault"
	}
	attempt := map[syntax.Language]string{syntax.Go: "start a second goroutine", syntax.Java: "start a second thread"}[language]
	return "was not seen to " + cmp.Or(attempt, "make two calls at once")
}

func shown(f *syntax.Func) string { return report.Code(calledAs(f)) }
