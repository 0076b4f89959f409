package skeleton

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// Names that say what part a method or a parameter plays. They only choose what to try.
var (
	startName   = regexp.MustCompile(`(?i)^(start|run|init|serve|connect|open)$`)
	stopName    = regexp.MustCompile(`(?i)^(stop|close|shutdown|dispose)$`)
	writeName   = regexp.MustCompile(`(?i)^(set|put|update|save|write|store|upsert|add|insert|rename)`)
	readName    = regexp.MustCompile(`(?i)^(get|read|load|lookup|fetch|find|list)`)
	removeName  = regexp.MustCompile(`(?i)^(delete|remove|del$)`)
	acquireName = regexp.MustCompile(`(?i)^(try_?)?(acquire|lock|grant|claim|take)`)
	tenantName  = regexp.MustCompile(`(?i)tenant|^org|account|namespace|workspace|customer`)
	idName      = regexp.MustCompile(`(^|_)(id|key|nonce|seq)$|(ID|Id|Key|Nonce|Seq)$`)
	lockCall    = regexp.MustCompile(`^R?Lock$`)
)

func named(pattern *regexp.Regexp) func(*syntax.Func) bool {
	return func(fn *syntax.Func) bool { return pattern.MatchString(fn.Name) }
}

// inputs returns the parameters that carry data.
func inputs(fn *syntax.Func) []syntax.Var {
	return slices.DeleteFunc(slices.Clone(fn.Params), func(v syntax.Var) bool {
		return v.Type == "context.Context" || strings.HasPrefix(v.Type, "...") || strings.HasPrefix(v.Name, "*") ||
			strings.HasPrefix(v.Name, "...") || v.Value != nil
	})
}

// ownField returns the receiver's field that an expression is or indexes, or "".
func ownField(fn *syntax.Func, n *syntax.Node) string {
	for n.Is(syntax.Index) {
		n = n.Kid(0)
	}
	if n.Is(syntax.Field) && n.Kid(0).Is(syntax.Name) && n.Kid(0).Text == fn.Self {
		return n.Text
	}
	return ""
}

// fieldsUsed lists the receiver's fields that a function names.
func fieldsUsed(fn *syntax.Func) []string {
	var fields []string
	for n := range fn.Body().All() {
		if field := ownField(fn, n); field != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

// writesAny matches a method that assigns to one of the fields, or deletes from it.
func writesAny(fields ...string) func(*syntax.Func) bool {
	return func(fn *syntax.Func) bool {
		for n := range fn.Body().All() {
			var targets []*syntax.Node
			if n.Is(syntax.Assign) {
				targets = n.Kid(0).Kids
			} else if n.Is(syntax.Call) && n.Kid(0).String() == "delete" {
				targets = []*syntax.Node{n.Kid(1)}
			}
			if slices.ContainsFunc(targets, func(target *syntax.Node) bool { return slices.Contains(fields, ownField(fn, target)) }) {
				return true
			}
		}
		return false
	}
}

func locks(fn *syntax.Func) bool {
	for n := range fn.Body().All() {
		if n.Is(syntax.Call) && lockCall.MatchString(n.Kid(0).Last()) {
			return true
		}
	}
	return false
}

// fieldsCalled lists the receiver's fields on which a function calls a method. An embedded field has no name.
func fieldsCalled(fn *syntax.Func, method string) []string {
	var fields []string
	for n := range fn.Body().All() {
		if n.Is(syntax.Call) && n.Kid(0).Is(syntax.Field) && n.Kid(0).Text == method {
			fields = append(fields, ownField(fn, n.Kid(0).Kid(0)))
		}
	}
	return fields
}

// tally is a field that a function raises by one, or by an argument, each time that it takes effect.
type tally struct {
	field string
	line  int
	// grows marks a list, whose length is the count; keyed marks a map of counts.
	grows, keyed bool
}

// tallyOf returns a function's first tally.
func tallyOf(fn *syntax.Func) (tally, bool) {
	one := func(n *syntax.Node) bool {
		return n.Is(syntax.Literal) && n.Text == "1" || !n.Is(syntax.Call) && isParameter(fn, n.Root())
	}
	for n := range fn.Body().All() {
		if !n.Is(syntax.Assign) || ownField(fn, n.Kid(0).Kid(0)) == "" {
			continue
		}
		target, value := n.Kid(0).Kid(0), n.Kid(1).Kid(0)
		found := tally{field: ownField(fn, target), line: n.Line, keyed: target.Is(syntax.Index)}
		found.grows = value.Is(syntax.Call) && value.Kid(0).String() == "append" && len(value.Kids) == 3 && holds(fn, value.Kid(1), target)
		adds := value.Is(syntax.Binary) && value.Text == "+" && holds(fn, value.Kid(0), target) && one(value.Kid(1))
		if n.Text == "+=" && one(value) || n.Text == "=" && (adds || found.grows) {
			return found, true
		}
	}
	return tally{}, false
}

// holds reports whether n is the expression wanted, or a variable that was set to it.
func holds(fn *syntax.Func, n, wanted *syntax.Node) bool {
	if n.String() == wanted.String() {
		return true
	}
	for statement := range fn.Body().All() {
		if statement.Is(syntax.Assign) && statement.Kid(0).String() == n.String() && statement.Kid(1).String() == wanted.String() {
			return true
		}
	}
	return false
}

func isParameter(fn *syntax.Func, name string) bool {
	return slices.ContainsFunc(fn.Params, func(v syntax.Var) bool { return v.Name == name })
}

// shows matches a method that returns the tally, and changes nothing.
func (t tally) shows(fn *syntax.Func) bool {
	if !fn.HasBody() || len(fn.Body().Kids) == 0 || writesAny(fieldsUsed(fn)...)(fn) {
		return false
	}
	last := fn.Body().Kids[len(fn.Body().Kids)-1]
	for last.Is(syntax.With) && len(last.Kid(2).Kids) > 0 {
		last = last.Kid(2).Kids[len(last.Kid(2).Kids)-1]
	}
	value := last.Kid(0)
	if t.grows {
		if !value.Is(syntax.Call) || value.Kid(0).String() != "len" {
			return false
		}
		value = value.Kid(1)
	}
	return last.Is(syntax.Return) && ownField(fn, value) == t.field && value.Is(syntax.Index) == t.keyed
}

// storeRoles finds a store's writer and reader. With tenants, both take one first.
func (s *subject) storeRoles(tenants bool) (writer, reader *syntax.Func) {
	takes := func(fn *syntax.Func, counts ...int) bool {
		in := inputs(fn)
		if tenants {
			return len(in) > 0 && tenantName.MatchString(in[0].Name) && slices.Contains(counts, len(in)-1)
		}
		return counts[0] == len(in)
	}
	writer = s.sibling(func(fn *syntax.Func) bool { return writeName.MatchString(fn.Name) && takes(fn, 2) })
	reader = s.sibling(func(fn *syntax.Func) bool { return readName.MatchString(fn.Name) && takes(fn, 1, 0) })
	return writer, reader
}

// inTurn hands out the expressions to a function's inputs in order, and the last to any that are left.
func inTurn(fn *syntax.Func, expressions ...string) func(name string) string {
	return func(name string) string {
		i := slices.IndexFunc(inputs(fn), func(v syntax.Var) bool { return v.Name == name })
		if i < 0 || i >= len(expressions) {
			i = len(expressions) - 1
		}
		return expressions[i]
	}
}
