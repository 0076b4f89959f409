package hygiene

import (
	"regexp"

	"github.com/org/dtplan-action/internal/syntax"
)

var (
	// A skip on a condition, such as the platform, still lets the test run somewhere.
	skipAttribute  = regexp.MustCompile(`^(\w+\.)*(skip|xfail|expectedFailure|ignore|Disabled|Ignore|fixme)($|[ (=])`)
	skipCall       = regexp.MustCompile(`^(Skip|Skipf|SkipNow|skip|skipTest|xfail)$`)
	flakyReason    = regexp.MustCompile(`(?i)flak|intermittent|unstable`)
	focusAttribute = regexp.MustCompile(`^only$`)
)

func skips(t *test) []habit {
	if _, _, line := t.attribute(focusAttribute); line > 0 {
		return []habit{{"skipped-test", "only", line, "`.only` on " + t.title() + " skips the other tests of its file."}}
	}
	if attribute, subject, line := t.attribute(skipAttribute); line > 0 {
		return []habit{{"skipped-test", attribute, line, subject + " is now skipped or allowed to fail."}}
	}
	if call := t.skipCall(); call != nil {
		return []habit{{"skipped-test", call.String(), call.Line, t.title() + " is now skipped or allowed to fail."}}
	}
	return nil
}

// skipCall finds a skip that always runs, or one that hides a flake.
func (t *test) skipCall() *syntax.Node {
	if !t.HasBody() {
		return nil
	}
	for _, statement := range t.Body().Kids {
		for n := range statement.All() {
			if !n.Is(syntax.Call) || !skipCall.MatchString(n.Last()) || !t.isFramework(n.Root()) {
				continue
			}
			if n == statement || flakyReason.MatchString(n.Kid(1).String()) {
				return n
			}
		}
	}
	return nil
}

// isFramework tells a test's own Skip from that of a reader or an iterator.
func (t *test) isFramework(name string) bool {
	return name == "pytest" || name == "this" || name != "" && name == t.Self || len(t.Params) > 0 && name == t.Params[0].Name
}
