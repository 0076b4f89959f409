package skeleton

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// This file decides when a guess may run unreviewed. It must neither fail for a reason of its own making, nor pass
// without reaching the finding, nor touch anything outside the process. Whatever is not known to be so stays a hole.

// maxDepth is how many calls deep a function is followed.
const maxDepth = 4

var (
	goHarmlessCall = regexp.MustCompile(`^(append|cap|clear|copy|delete|len|max|min|string|\[\]byte|` +
		`fmt\.(Sprint|Sprintf|Errorf)|errors\.\w+|strings\.\w+|strconv\.(Itoa|Format\w+)|sort\.\w+|slices\.(Sort\w*|Clone|Contains)|` +
		`maps\.Clone|path\.Join|sync/atomic\.\w+|runtime\.Gosched|time\.(Now|Since)|log\.Print\w*)$`)
	goHarmlessMethod = regexp.MustCompile(`^(R?Lock|R?Unlock|Load|Store|Add|Swap|CompareAndSwap)$`)
	goUsableZero     = regexp.MustCompile(`^(bool|string|\[\].*|sync\.(RW)?Mutex|sync/atomic\.(Bool|U?[iI]nt\d+)|time\.Time)$`)
	goPlainMap       = regexp.MustCompile(`^(map\[[\w.]+\])+(\[\])?([\w.]+|struct\{\}|interface\{\})$`)
)

// confined reports whether a function keeps to memory that the guessed set-up has made, and cannot wait or panic by design.
func (g *goGuesser) confined(fn *syntax.Func, depth int) bool {
	if fn == nil || !fn.HasBody() || depth > maxDepth || g.hidesPanics(fn) {
		return false
	}
	callees := map[*syntax.Node]bool{}
	for n := range fn.Body().All() {
		ok := true
		switch n.Kind {
		case syntax.Send, syntax.Receive, syntax.Select, syntax.Spawn, syntax.Throw, syntax.Loop, syntax.Jump:
			ok = false
		case syntax.Binary:
			ok = n.Text != "/" && n.Text != "%" || n.Kid(1).Is(syntax.Literal)
		case syntax.Index:
			ok = n.Text == "" && (strings.HasPrefix(g.fieldType(fn, ownField(fn, n)), "map[") || depth == 0 && inClosure(fn, n))
		case syntax.Call:
			callees[n.Kid(0)] = true
			ok = g.harmless(fn, n.Kid(0), depth)
		case syntax.Field:
			ok = callees[n] || ownField(fn, n) == "" || g.usable(fn, n.Text)
		case syntax.Name:
			ok = !g.isGlobal(n.Text)
		}
		if !ok {
			return false
		}
	}
	return true
}

// hidesPanics looks for a type assertion, which the shared tree leaves out.
func (g *goGuesser) hidesPanics(fn *syntax.Func) bool {
	text, err := g.head.Text(fn.File.Path)
	lines := strings.Split(string(text), "\n")
	return err != nil || fn.EndLine > len(lines) || strings.Contains(strings.Join(lines[fn.Line-1:fn.EndLine], ""), ".(")
}

// inClosure reports whether an index is a closure's own parameter, as in the comparison that a sort is given.
func inClosure(fn *syntax.Func, index *syntax.Node) bool {
	for n := range fn.Body().All() {
		if n.Is(syntax.Closure) && slices.ContainsFunc(n.Kid(0).Kids, func(p *syntax.Node) bool { return p.Text == index.Kid(1).String() }) {
			return true
		}
	}
	return false
}

func (g *goGuesser) harmless(fn *syntax.Func, callee *syntax.Node, depth int) bool {
	if callee.Is(syntax.Closure) {
		return true
	}
	if local := g.funcNamed("", callee.String()); local != nil {
		return g.confined(local, depth+1)
	}
	if name := ownField(fn, callee); name != "" {
		if method := g.funcNamed(fn.Owner, name); method != nil {
			return g.confined(method, depth+1)
		}
		owner := g.typeNamed(fn.Owner)
		return owner != nil && len(owner.Bases) == 1 && goUsableZero.MatchString(owner.Bases[0]) && goHarmlessMethod.MatchString(name)
	}
	if callee.Is(syntax.Field) && strings.HasPrefix(g.fieldType(fn, ownField(fn, callee.Kid(0))), "sync") {
		return goHarmlessMethod.MatchString(callee.Text)
	}
	return goHarmlessCall.MatchString(standard(callee.String(), fn.File))
}

func (g *goGuesser) fieldType(fn *syntax.Func, name string) string {
	if owner := g.typeNamed(fn.Owner); owner != nil {
		for _, field := range owner.Fields {
			if field.Name == name {
				return standard(field.Type, owner.File)
			}
		}
	}
	return ""
}

// usable reports whether a field of sut is known to be ready for use.
func (g *goGuesser) usable(fn *syntax.Func, field string) bool {
	kind := g.fieldType(fn, field)
	if goPlainMap.MatchString(kind) {
		// The zero value of a struct or an interface in the map may hold a nil of its own.
		element := kind[strings.LastIndex(kind, "]")+1:]
		return g.ready[field] && (g.typeNamed(element) == nil || g.literal(g.typeNamed(element), always("1")).sure)
	}
	return goNumber.MatchString(kind) || goUsableZero.MatchString(kind) && !strings.Contains(kind, "*")
}

// isGlobal reports whether a name is a package's variable, which outlives one run. An error value never changes.
func (g *goGuesser) isGlobal(name string) bool {
	return !strings.HasPrefix(strings.ToLower(name), "err") && slices.ContainsFunc(g.files, func(file *syntax.File) bool {
		return slices.ContainsFunc(file.Vars, func(v syntax.Var) bool { return v.Name == name && !v.Const })
	})
}

// answer is what is known about a condition, on a fresh value and with arguments that are positive and not empty.
type answer int

const (
	unknown answer = iota
	never
	// notAtFirst is a look-up that finds nothing until something has been stored.
	notAtFirst
	atFirst
)

func (g *goGuesser) evaluate(fn *syntax.Func, condition *syntax.Node) answer {
	left, right := condition.Kid(0), condition.Kid(1)
	switch {
	case condition.Is(syntax.Unary) && condition.Text == "!":
		return map[answer]answer{notAtFirst: atFirst, atFirst: notAtFirst}[g.evaluate(fn, left)]
	case condition.Is(syntax.Name) && lookedUp(fn, condition.Text), condition.Is(syntax.Index) && ownField(fn, condition) != "":
		return notAtFirst
	case condition.Is(syntax.Field) && g.fieldType(fn, ownField(fn, condition)) == "bool" && stopFlag.MatchString(condition.Text):
		return never
	case !condition.Is(syntax.Binary):
		return unknown
	case condition.Text == "||" && g.evaluate(fn, left) == never:
		return g.evaluate(fn, right)
	case condition.Text == "==" && right.String() == "nil" && left.Is(syntax.Index):
		return atFirst
	}
	if left.Is(syntax.Call) && left.Kid(0).String() == "len" {
		left = left.Kid(1)
	}
	if !left.Is(syntax.Call) && isParameter(fn, left.Root()) && emptyTest.MatchString(condition.Text+" "+right.String()) {
		return never
	}
	return unknown
}

var (
	stopFlag  = regexp.MustCompile(`(?i)closed|stopped`)
	emptyTest = regexp.MustCompile(`^(== (""|nil|0)|<=? 0)$`)
)

// lookedUp reports whether a variable says if one of the receiver's maps had a key.
func lookedUp(fn *syntax.Func, name string) bool {
	for n := range fn.Body().All() {
		if n.Is(syntax.Assign) && n.Kid(0).Kid(1).String() == name && len(n.Kid(1).Kids) == 1 && ownField(fn, n.Kid(1).Kid(0)) != "" {
			return true
		}
	}
	return false
}

// reaches reports whether a call gets to a line: the first call or, with each set, every call.
func (g *goGuesser) reaches(fn *syntax.Func, block *syntax.Node, line int, each bool) bool {
	for _, statement := range block.Kids {
		last, leaves := statement.Line, false
		for n := range statement.All() {
			last, leaves = max(last, n.Line), leaves || n.Is(syntax.Return)
		}
		state := unknown
		if statement.Is(syntax.If) {
			state = g.evaluate(fn, statement.Kid(1))
		}
		branches := statement.Is(syntax.If) || statement.Is(syntax.Range) || statement.Is(syntax.Switch)
		switch {
		case line <= statement.Line:
			return true
		case line <= last && statement.Is(syntax.If):
			return !each && state == atFirst && statement.Kid(3) == nil && g.reaches(fn, statement.Kid(2), line, each)
		case line <= last:
			return !branches
		case branches && leaves && (statement.Kid(3) != nil || state != never && (each || state != notAtFirst)):
			return false
		}
	}
	return true
}

// accepts reports whether a first call runs to the function's end.
func (g *goGuesser) accepts(fn *syntax.Func) bool {
	return g.confined(fn, 0) && g.reaches(fn, fn.Body(), fn.EndLine, false) && !g.delegates(fn)
}

// delegates reports whether a method leaves it to another function whether to refuse.
func (g *goGuesser) delegates(fn *syntax.Func) bool {
	for n := range fn.Body().All() {
		if !n.Is(syntax.Call) {
			continue
		}
		for _, callee := range []*syntax.Func{g.funcNamed("", n.Kid(0).String()), g.funcNamed(fn.Owner, ownField(fn, n.Kid(0)))} {
			if callee != nil && returnsError(callee) {
				return true
			}
		}
	}
	return false
}
