package hygiene

import (
	"regexp"
	"slices"

	"github.com/org/dtplan-action/internal/syntax"
)

var (
	checkingName = regexp.MustCompile(`(?i)assert|expect|verif|check|should|raises|warns|fail|must|require|ensure|valid|unwrap|compare|match|panic|wait|until|eventually|snapshot|test`)
	checkingMark = regexp.MustCompile(`should_panic|expected|[tT]imeout|todo`)
	// A test that says it only has to get through has no assertion on purpose.
	smokeName = regexp.MustCompile(`(?i)smoke|race|compil|leak|deadlock|hang|contextLoads|(not?|n.?t|never|without)[ _]?(panic|throw|raise|crash|fail|error|exception|block)`)
	// idleMethods are those of testing.T that cannot fail a test.
	idleMethods = []string{"Parallel", "Log", "Logf", "Helper", "Run", "Context", "TempDir", "Setenv", "Cleanup", "Name", "Chdir"}
)

func silence(t *test) []habit {
	if _, _, line := t.attribute(checkingMark); line > 0 || !t.HasBody() || t.File.Partial || smokeName.MatchString(t.Name) || skips(t) != nil {
		return nil
	}
	if t.mayCheck(t.Body()) {
		return nil
	}
	return []habit{{"no-assertion", "", t.Line, t.title() + " asserts nothing, so it passes whatever the code returns."}}
}

// mayCheck errs towards yes: a helper that is out of sight may hold the assertion.
func (t *test) mayCheck(n *syntax.Node) bool {
	switch {
	case n == nil:
		return false
	case n.Is(syntax.Throw), n.Is(syntax.Propagate):
		return true
	case n.Is(syntax.Closure):
		return t.mayCheck(n.Kid(1))
	case n.Is(syntax.Field) && n.Kid(0).Is(syntax.Name) && slices.Contains(idleMethods, n.Text):
		return false
	case n.Is(syntax.Name) && slices.ContainsFunc(t.Params, func(v syntax.Var) bool { return v.Name == n.Text }):
		// Go's t, a done callback, or a fixture.
		return true
	case (n.Is(syntax.Name) || n.Is(syntax.Field)) && checkingName.MatchString(n.Text):
		return true
	case n.Is(syntax.Call) && t.isHelper(n):
		return true
	}
	return slices.ContainsFunc(n.Kids, t.mayCheck)
}

func (t *test) isHelper(call *syntax.Node) bool {
	callee := call.Kid(0)
	if t.File.Language == syntax.Go {
		return false // A helper needs t to fail.
	}
	inherited := callee.Is(syntax.Field) && callee.Kid(0).Is(syntax.Name) && callee.Kid(0).Text == t.Self
	imported, isImported := t.File.Imports[call.Root()]
	// A bare name that was not imported is a macro, or comes from a wildcard import.
	unknown := callee.Is(syntax.Name) && !isImported && t.File.Language != syntax.Python
	return inherited || unknown || t.helpers[call.Last()] || testLibrary.MatchString(imported)
}
