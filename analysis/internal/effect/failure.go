package effect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var (
	errorName  = regexp.MustCompile(`^(e|err|error|exc|Err)$|^_?[eE]rr(or)?[A-Z0-9_]|[a-z_](Err|Error|err|error|Exception)$|^Errorf$`)
	loggerName = regexp.MustCompile(`(?i)^_*(log|logger|logging|lg|klog|glog|slog|console|tracing|metrics|level|span|statsd)$|logger$|^(debug|error)log$`)
	logMethod  = regexp.MustCompile(`^(?i:(debug|info|warn|warning|trace|log|print|eprint)(f|ln|w|context)?!?|error!|debug_assert\w*!?|WithLabelValues|MeasureSince|IncrCounter)$`)
)

// IsError reports whether an expression, by its name, is an error.
func IsError(n *syntax.Node) bool {
	return namesError(n.Last()) || n.Is(syntax.Call) && (n.Root() == "errors" || n.Root() == "status" && n.Last() == "Error") || n.Is(syntax.New) && namesError(n.Text)
}

// Nearly every name is asked about, and few need the pattern.
func namesError(name string) bool {
	return (name == "e" || strings.Contains(name, "rr") || strings.Contains(name, "xc")) && errorName.MatchString(name)
}

// mayLog is the same short cut for the names of loggers and meters, and of their methods.
func mayLog(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(logParts, func(part string) bool { return strings.Contains(name, part) })
}

var logParts = strings.Fields("log lg console trac metric level span stats debug info warn print error label measuresince incrcounter gauge histogram telemetry")

// IsLog reports whether a statement only logs, traces or counts.
func IsLog(n *syntax.Node) bool {
	if !n.Is(syntax.Call) {
		return false
	}
	name := n.Last()
	if strings.HasPrefix(name, "Fatal") || strings.HasPrefix(name, "Panic") {
		return false
	}
	if slices.Contains([]string{"Lock", "Unlock", "RLock", "RUnlock"}, name) {
		// Statistics can have a lock of their own.
		return false
	}
	if mayLog(name) && logMethod.MatchString(name) && (len(n.Kids) > 1 || name[0] == 'P') || (name == "Inc" || name == "Dec") && len(n.Kids) == 1 || name == "Observe" {
		return true
	}
	if name == "Errorf" && n.Root() != "fmt" && !strings.Contains(n.Root(), "err") && n.Root() != "status" && n.Kid(0).Kid(0).Is(syntax.Field) {
		return true
	}
	for receiver := n.Kid(0).Kid(0); receiver != nil; receiver = receiver.Kid(0) {
		if !mayLog(receiver.Text) {
			continue
		}
		if meterName.MatchString(receiver.Text) {
			return true
		}
		// A log can also be the data: then it is appended to and read, with methods of other names.
		if text := receiver.Text; (receiver.Is(syntax.Name) || receiver.Is(syntax.Field)) && loggerName.MatchString(text) {
			return !strings.EqualFold(text, "log") && text != "level" || loggerVerb.MatchString(name)
		}
	}
	return false
}

var meterName = regexp.MustCompile(`^(WithLabelValues|labels)$|(?i:metrics?|stats|gauge|histogram|telemetry|tracer)$`)

var loggerVerb = regexp.MustCompile(`^(?i:error|exception|critical|notice|msg|with|log)`)

// errorTest reports whether a condition is true only after a failure, or only after a success.
func errorTest(cond *syntax.Node) (fails, succeeds bool) {
	switch {
	case cond.Is(syntax.Name):
		return IsError(cond), false
	case cond.Is(syntax.Call):
		return cond.Root() == "errors" || cond.Root() == "os" && IsError(cond.Kid(1)) || cond.Last() == "is_err", cond.Last() == "is_ok"
	case cond.Is(syntax.Assign):
		return cond.Kid(0).Kid(0).Last() == "Err", false
	case !cond.Is(syntax.Binary):
		return false, false
	case cond.Text == "&&" || cond.Text == "||":
		left, _ := errorTest(cond.Kid(0))
		right, _ := errorTest(cond.Kid(1))
		return left && right || cond.Text == "&&" && (left || right), false
	case cond.Text == "instanceof" && cond.Kid(1).Last() == "Err":
		return true, false
	case !IsError(cond.Kid(0)):
		return false, false
	case cond.Kid(1).Is(syntax.Literal) && cond.Kid(1).Text == "nil":
		return cond.Text == "!=", cond.Text == "=="
	}
	return cond.Text == "==" || cond.Text == "instanceof", false
}

// IsErrorTest reports whether a condition only asks whether something failed.
func IsErrorTest(cond *syntax.Node) bool {
	fails, succeeds := errorTest(cond)
	return fails || succeeds || cond.Is(syntax.Propagate)
}

func failureArm(arm *syntax.Node) bool {
	value := arm.Kid(0).Kid(0)
	return value != nil && IsError(value) && !strings.Contains(value.Last(), "NoErr")
}

func (w *walker) outcome(n *syntax.Node) Outcome {
	last := n.Kid(len(n.Kids) - 1)
	onError := (&Effect{Scope: w.scope}).OnError()
	switch {
	case n.Kind == syntax.Throw:
		return Failure
	case last.Is(syntax.Name) && IsError(last) && !onError && (last.Text == "err" || w.Local(last) != nil):
		return Passed
	case last != nil && IsError(last), onError && (!last.Is(syntax.Literal) || last.Text != "nil"):
		return Failure
	case unwrap(last).Is(syntax.Call) && last.Last() != "Ok":
		return Passed
	}
	return Success
}
