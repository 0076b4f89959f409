package skeleton

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// phrasing spells guesses in one language. Go has a guesser of its own, which can also tell when a guess is sure.
type phrasing interface {
	// build gives the statements that make sut or, for a restart, return it.
	build() string
	// call spells a call. number gives the integer expression from which to make the argument of that name.
	call(fn *syntax.Func, number func(name string) string) snippet
	// act makes a call into the body of an operation.
	act(fn *syntax.Func, call snippet) string
	// give makes a call into the body of an observation.
	give(fn *syntax.Func, call snippet, as shape) string
}

// snippet is a guess at some code.
type snippet struct {
	// before holds the statements that text needs.
	before, text string
	// sure marks a guess that needs no review, and broken one that may not compile.
	sure, broken bool
}

// in joins the statements, as comments if they may not compile.
func (s snippet) in(marker, statements string) string {
	if s.broken {
		return commented(marker, s.before+statements)
	}
	return s.before + statements
}

// shape is what an observation returns.
type shape int

const (
	asNumber shape = iota
	asText
	asList
	asFlag
)

var (
	amountName = regexp.MustCompile(`(?i)^(n|by|delta|step)$|amount|count$|size|cents|price|quantity|limit|capacity|offset|index|seq$|retries|attempts`)
	clockName  = regexp.MustCompile(`(?i)^(now|clock|timer?)(_?(fn|func))?$`)
	ttlName    = regexp.MustCompile(`(?i)ttl|duration|lease_?(time|ms|sec)`)
	listType   = regexp.MustCompile(`(?i)^(Promise<)?(list|set|sequence|iterable|collection|array|vec)\b|\[\]>?$`)
)

// guess fills the slots of a family from the parts that the owner's methods play.
func (d *draft) guess(p phrasing) {
	if d.fn == nil || d.family.name == mixedFormats {
		return
	}
	d.fn = d.entryTo(d.carrier())
	d.guesses["build"] = p.build()
	act := func(slot string, fn *syntax.Func, number func(string) string) {
		if fn != nil && !fn.Constructor {
			d.guesses[slot] = p.act(fn, p.call(fn, number))
		}
	}
	give := func(slot string, fn *syntax.Func, number func(string) string, as shape) {
		if fn != nil && !fn.Constructor {
			d.guesses[slot] = p.give(fn, p.call(fn, number), as)
		}
	}
	switch d.family.name {
	case concurrentCallers:
		if d.traits["contest"] {
			give("call", d.fn, keyOrCaller, asFlag)
		} else if d.traits["counts"] {
			act("call", d.fn, always("1"))
			give("observe", d.tallyGetter(), always("1"), asNumber)
		} else {
			act("call", d.fn, always("1 + n % 3"))
			act("peer", d.entryTo(d.peer), always("1 + n % 3"))
		}
	case duplicateDelivery:
		act("call", d.fn, messageFields(d.fn))
		give("observe", d.tallyGetter(), always("1"), asText)
	case leaseExpiry:
		acquire := d.sibling(named(acquireName))
		give("call", acquire, always("holder"), asFlag)
		if acquire != d.fn {
			give("observe", d.fn, always("holder"), asFlag)
		}
	case staleCache, twoTenants:
		arguments, as := []string{"key", "value"}, asText
		if d.family.name == twoTenants {
			arguments, as = []string{"tenant", "key", "value"}, asList
		}
		writer, reader := d.storeRoles(d.family.name == twoTenants)
		if writer == nil && reader != d.fn {
			writer = d.fn
		}
		act("call", writer, inTurn(writer, arguments...))
		give("observe", reader, inTurn(reader, arguments[:len(arguments)-1]...), as)
		if as == asText && writer != d.fn && d.removes() {
			act("remove", d.fn, always("key"))
		}
	case stopDuringWork:
		stop := d.sibling(named(stopName))
		if act("stop", stop, always("1")); stop != d.fn {
			act("call", d.fn, always("n"))
		}
	case noisyNeighbour:
		act("call", d.fn, always("tenant"))
	case leaderChange:
		act("call", d.fn, always("value"))
	default:
		act("call", d.fn, always("n"))
	}
}

var (
	callerName = regexp.MustCompile(`(?i)owner|worker|holder|caller|consumer|client|token`)
	limitName  = regexp.MustCompile(`(?i)limit|^max|capacity|concurrency`)
)

// keyOrCaller gives competing callers the same key and limit, and each its own name.
func keyOrCaller(parameter string) string {
	switch {
	case callerName.MatchString(parameter):
		return "caller"
	case limitName.MatchString(parameter):
		return "2"
	}
	return "n"
}

var sutInCode = regexp.MustCompile(`(?m)^[^/#\n]*\bsut\b`)

// usesSut reports whether a guess uses the variable that the set-up declares.
func (d *draft) usesSut() bool {
	for slot, code := range d.guesses {
		if slot != "build" && sutInCode.MatchString(code) {
			return true
		}
	}
	return false
}

// messageFields varies only a message's id, if it has one, so that all messages add up in one place.
func messageFields(fn *syntax.Func) func(string) string {
	identified := slices.ContainsFunc(fn.Params, func(v syntax.Var) bool { return idName.MatchString(v.Name) })
	return func(name string) string {
		if identified && !idName.MatchString(name) {
			return "1"
		}
		return "n"
	}
}

func (s *subject) removes() bool {
	return removeName.MatchString(s.fn.Name) && len(inputs(s.fn)) == 1
}

func (s *subject) tallyGetter() *syntax.Func {
	if count, ok := tallyOf(s.fn); ok {
		return s.sibling(count.shows)
	}
	return nil
}

// entryTo returns the nearest public function that leads to fn, or else fn. A private one may count on its caller.
func (s *subject) entryTo(fn *syntax.Func) *syntax.Func {
	return s.callerOf(fn, func(caller *syntax.Func) bool { return caller.Exported })
}

// carrier returns the function under test or, if that cannot be handed a record or a message, a caller that can.
func (d *draft) carrier() *syntax.Func {
	if !slices.Contains([]string{crashRecovery, duplicateDelivery, lostReply, leaderChange}, d.family.name) || len(inputs(d.fn)) > 0 {
		return d.fn
	}
	return d.callerOf(d.fn, func(caller *syntax.Func) bool { return caller.Exported && len(inputs(caller)) > 0 })
}

// callerOf returns the nearest function that fits and leads to fn, or else fn.
func (s *subject) callerOf(fn *syntax.Func, fits func(*syntax.Func) bool) *syntax.Func {
	const mostCallers = 20
	if fn == nil {
		return nil
	}
	reached := []*syntax.Func{fn}
	for i := 0; i < len(reached) && i < mostCallers; i++ {
		if fits(reached[i]) && !reached[i].Constructor {
			return reached[i]
		}
		for _, caller := range s.funcs(fn.Owner) {
			if !caller.Test && !slices.Contains(reached, caller) && calls(caller, reached[i]) {
				reached = append(reached, caller)
			}
		}
	}
	return fn
}

func calls(caller, callee *syntax.Func) bool {
	for n := range caller.Body().All() {
		if n.Is(syntax.Call) && (ownField(caller, n.Kid(0)) == callee.Name || n.Kid(0).String() == callee.FullName()) {
			return true
		}
	}
	return false
}

// constructors lists those of the owner, the one with the fewest inputs first.
func (s *subject) constructors() []*syntax.Func {
	all := slices.DeleteFunc(s.funcs(s.fn.Owner), func(fn *syntax.Func) bool { return !fn.Constructor })
	slices.SortStableFunc(all, func(a, b *syntax.Func) int { return len(inputs(a)) - len(inputs(b)) })
	return all
}

// overloaded reports whether fn's name is declared more than once for its owner.
func overloaded(fn *syntax.Func) bool {
	return slices.ContainsFunc(fn.File.Funcs, func(other *syntax.Func) bool { return other != fn && other.FullName() == fn.FullName() })
}

// text returns a file, or nothing if it cannot be read.
func (s *subject) text(file string) string {
	text, _ := s.head.Text(file)
	return string(text)
}

// sourceLine returns a line of the home file, for the modifiers that the shared tree leaves out.
func (s *subject) sourceLine(number int) string {
	if s.lines == nil {
		s.lines = strings.Split(s.text(s.home.Path), "\n")
	}
	if number < 1 || number > len(s.lines) {
		return ""
	}
	return s.lines[number-1]
}

// matches is regexp.MatchString for a pattern in which each %s stands for a name from the project.
// A match must hold the name, so most texts are ruled out without a regular expression.
func matches(pattern, name, text string) bool {
	return strings.Contains(text, name) && regexp.MustCompile(strings.ReplaceAll(pattern, "%s", regexp.QuoteMeta(name))).MatchString(text)
}

// quoteOr spells a number as text: a literal as one, and anything else through format.
func quoteOr(number, format string) string {
	if digits.MatchString(number) {
		return `"` + number + `"`
	}
	return fmt.Sprintf(format, number)
}

// codeOnly drops the line comments and the strings, which may hold anything.
func codeOnly(text, marker string) string {
	return regexp.MustCompile(`"(\\.|[^"\\\n])*"|`+marker+`.*`).ReplaceAllString(text, "")
}

// withImports replaces the frame's IMPORTS line with the statements for those names that the code uses.
// A name is the last part of its path.
func withImports(text, marker, statement, use string, paths []string) string {
	code := codeOnly(text, marker)
	var lines string
	for _, imported := range paths {
		if matches(use, imported[strings.LastIndex(imported, ".")+1:], code) {
			lines += fmt.Sprintf(statement+"\n", imported)
		}
	}
	return strings.Replace(text, "\nIMPORTS\n", "\n"+lines, 1)
}
