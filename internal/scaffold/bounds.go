package scaffold

import (
	"go/constant"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// bounds holds what a function's body says about its inputs. An input is named by a path: "order", "order.Items",
// "order.Items[]" for any element, and "order.Items#" for the length.
type bounds struct {
	// against holds the constants that each path is compared with or searched for.
	against map[string][]constant.Value
	// pairs holds the paths that are compared with each other.
	pairs [][2]string
	// uses holds the methods that are called on each path, "+" for arithmetic and "[]" for indexing or iteration.
	uses map[string][]string
}

// boundsReader reads one function's body.
type boundsReader struct {
	*bounds
	function *syntax.Func
	// paths and locals say what the body's names stand for: an input, or some other expression.
	paths  map[string]string
	locals map[string]*syntax.Node
	// outside resolves a constant that the file does not define, or returns nil.
	outside func(name string) constant.Value
	// read holds the functions that were followed.
	read map[*syntax.Func]bool
}

var (
	comparisons = []string{"==", "!=", "<", "<=", ">", ">="}
	// lengthCalls measure their argument, and keepingCalls hand it on with little change.
	lengthCalls  = []string{"len", "RuneCountInString", "RuneCount"}
	keepingCalls = strings.Fields(`int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32 float64 string float str
		Number String BigInt Duration abs Abs ToLower ToUpper TrimSpace lower upper strip casefold toLowerCase toUpperCase trim`)
	// searchCalls look for one argument in another, or in their receiver.
	searchCalls = strings.Fields(`HasPrefix HasSuffix Contains ContainsRune EqualFold Index IndexByte LastIndex Cut CutPrefix CutSuffix
		Split SplitN TrimPrefix TrimSuffix startswith endswith find split rsplit partition rpartition startsWith endsWith includes
		indexOf lastIndexOf has min max Min Max`)
)

// readBounds follows the named inputs through a function, and through those of its file that it hands them to.
func readBounds(f *syntax.Func, inputs []string, outside func(string) constant.Value) *bounds {
	r := boundsReader{
		bounds:   &bounds{against: map[string][]constant.Value{}, uses: map[string][]string{}},
		function: f, paths: map[string]string{}, locals: map[string]*syntax.Node{}, outside: outside, read: map[*syntax.Func]bool{f: true},
	}
	for _, name := range inputs {
		r.paths[name] = name
	}
	r.body()
	return r.bounds
}

func (r boundsReader) body() {
	for n := range r.function.Body().All() {
		switch n.Kind {
		case syntax.Assign:
			r.assignment(n)
		case syntax.Range:
			r.use(n.Kid(1), "[]")
			variables := n.Kid(0).Kids
			// Go's only loop variable is the index.
			element := len(variables) == 2 || len(variables) == 1 && r.function.File.Language != syntax.Go
			if path := r.path(n.Kid(1)); path != "" && element {
				r.paths[variables[len(variables)-1].Text] = path + "[]"
			}
		case syntax.Binary:
			r.operation(n)
		case syntax.Switch:
			for _, arm := range n.Kids[min(2, len(n.Kids)):] {
				r.compare(n.Kid(1), arm.Kid(0))
			}
		case syntax.Index:
			r.use(n.Kid(0), "[]")
			r.compare(n.Kid(1), r.collection(n.Kid(0)))
		case syntax.Call:
			r.call(n)
		}
	}
}

func (r boundsReader) assignment(n *syntax.Node) {
	for i, target := range n.Kid(0).Kids {
		given := n.Kid(1).Kid(i)
		if n.Text != ":=" || !target.Is(syntax.Name) || given == nil {
			continue
		}
		if path := r.path(given); path != "" {
			r.paths[target.Text] = path
		} else {
			r.locals[target.Text] = given
		}
	}
}

func (r boundsReader) operation(n *syntax.Node) {
	left, right := n.Kid(0), n.Kid(1)
	switch {
	case slices.Contains(comparisons, n.Text) || n.Text == "in":
		r.compare(left, right)
		r.compare(right, left)
		if a, b := r.path(left), r.path(right); a != "" && b != "" && a != b && n.Text != "in" {
			r.pairs = append(r.pairs, [2]string{a, b})
		}
	case n.Text == "%" && !left.Is(syntax.String):
		r.compare(left, right)
		fallthrough
	case slices.Contains([]string{"-", "*", "/", "//", "**", "<<", ">>"}, n.Text):
		r.use(left, "+")
		r.use(right, "+")
	}
}

func (r boundsReader) call(n *syntax.Node) {
	callee, arguments := n.Kid(0), n.Kids[1:]
	if callee.Is(syntax.Field) {
		r.use(callee.Kid(0), callee.Text)
	}
	switch name := callee.Last(); {
	case name == "range":
		r.use(n.Kid(len(arguments)), "+")
	case slices.Contains(lengthCalls, name) || name == "sum" || name == "sorted":
		r.use(n.Kid(1), "[]")
	case slices.Contains(searchCalls, name):
		r.compare(callee.Kid(0), n.Kid(1))
		r.compare(n.Kid(1), r.collection(callee.Kid(0)))
		if callee.Is(syntax.Name) || r.path(callee.Kid(0)) == "" {
			r.compare(n.Kid(1), n.Kid(2))
			r.compare(n.Kid(2), n.Kid(1))
		}
	}
	at := slices.IndexFunc(r.function.File.Funcs, func(f *syntax.Func) bool { return f.Name == callee.Last() })
	if at < 0 || r.read[r.function.File.Funcs[at]] {
		return
	}
	helper := r
	helper.function, helper.paths, helper.locals = r.function.File.Funcs[at], map[string]string{}, map[string]*syntax.Node{}
	for i, parameter := range helper.function.Params {
		helper.paths[parameter.Name] = r.path(n.Kid(i + 1))
	}
	helper.paths[helper.function.Self] = r.path(callee.Kid(0))
	r.read[helper.function] = true
	helper.body()
}

func (r boundsReader) use(n *syntax.Node, how string) {
	if path := r.path(n); path != "" {
		r.uses[path] = append(r.uses[path], how)
	}
}

// compare notes the constant, or each constant of the collection, that an input meets.
func (r boundsReader) compare(input, other *syntax.Node) {
	path := r.path(input)
	if path == "" || other == nil {
		return
	}
	members := []*syntax.Node{other}
	if collection := r.collection(other); collection != nil {
		members = collection.Kids
	}
	for _, member := range members {
		if member.Is(syntax.Pair) {
			member = member.Kid(0)
		}
		if c := r.constant(member, 0); c != nil {
			r.against[path] = append(r.against[path], c)
		}
	}
}

func (r boundsReader) collection(n *syntax.Node) *syntax.Node {
	if n.Is(syntax.Name) {
		n = r.definition(n.Text)
	}
	if n.Is(syntax.New) && len(n.Kids) == 1 && n.Kid(0).Is(syntax.New) {
		n = n.Kid(0)
	}
	if n.Is(syntax.List) || n.Is(syntax.New) {
		return n
	}
	return nil
}

func (r boundsReader) definition(name string) *syntax.Node {
	if local, ok := r.locals[name]; ok {
		return local
	}
	for _, v := range r.function.File.Vars {
		if v.Name == name {
			return v.Value
		}
	}
	return nil
}

// path returns the input that an expression stands for, or "".
func (r boundsReader) path(n *syntax.Node) string {
	extend := func(of *syntax.Node, suffix string) string {
		if path := r.path(of); path != "" {
			return path + suffix
		}
		return ""
	}
	switch {
	case n.Is(syntax.Name):
		return r.paths[n.Text]
	case n.Is(syntax.Field) && r.function.File.Language == syntax.TypeScript && n.Text == "length":
		return extend(n.Kid(0), "#")
	case n.Is(syntax.Field):
		return extend(n.Kid(0), "."+n.Text)
	case n.Is(syntax.Index) && n.Kid(1).Is(syntax.String):
		return extend(n.Kid(0), "."+n.Kid(1).Text)
	case n.Is(syntax.Index) && n.Text == "":
		return extend(n.Kid(0), "[]")
	case n.Is(syntax.Call) && slices.Contains(lengthCalls, n.Last()):
		return extend(n.Kid(1), "#")
	case n.Is(syntax.Call) && slices.Contains(keepingCalls, n.Last()):
		if len(n.Kids) == 1 {
			return r.path(n.Kid(0).Kid(0))
		}
		return r.path(n.Kid(1))
	}
	return ""
}
