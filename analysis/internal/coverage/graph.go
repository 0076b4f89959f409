package coverage

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// graph says who calls whom in one folder.
type graph struct {
	byName  map[string][]*syntax.Func
	callers map[*syntax.Func][]*syntax.Func
	// fields maps a field's name to the types that it is declared with.
	fields map[string][]string
	// makers maps a type to the functions that return one.
	makers map[string][]string
	// bases maps a type to those that it embeds or extends.
	bases      map[string][]string
	interfaces map[string]bool
}

// Libraries have methods of these names too, so the name alone does not tell whose is called.
var everyday = setOf(`get set put add remove delete close open read write start stop run next len size string error lock unlock wait done send reset clear
	push pop append update load store init new flush sync name cancel join keys values items has contains apply call execute`)

func isEveryday(name string) bool { return everyday[strings.ToLower(name)] }

func (x *Index) graphOf(file *syntax.File) *graph {
	if known := x.graphs[folderOf(file)]; known != nil {
		return known
	}
	g := &graph{
		byName: map[string][]*syntax.Func{}, callers: map[*syntax.Func][]*syntax.Func{}, fields: map[string][]string{},
		makers: map[string][]string{}, bases: map[string][]string{}, interfaces: map[string]bool{},
	}
	x.graphs[folderOf(file)] = g
	// A folder that cannot be listed has no callers to offer.
	files, _ := x.head.Package(folderOf(file).dir, file.Language)
	var funcs []*syntax.Func
	for _, file := range files {
		for _, declared := range file.Types {
			g.interfaces[declared.Name] = declared.Interface
			for _, base := range declared.Bases {
				g.bases[declared.Name] = append(g.bases[declared.Name], bareType(base))
			}
			for _, field := range declared.Fields {
				g.fields[field.Name] = append(g.fields[field.Name], bareType(field.Type))
			}
		}
		for _, f := range file.Funcs {
			if f.Test || f.Body == nil {
				continue
			}
			funcs, g.byName[calledAs(f)] = append(funcs, f), append(g.byName[calledAs(f)], f)
			if len(f.Results) > 0 {
				made := bareType(f.Results[0].Type)
				g.makers[made] = append(g.makers[made], f.Name)
			}
		}
	}
	for _, f := range funcs {
		g.link(f)
	}
	return g
}

func (g *graph) link(caller *syntax.Func) {
	var callee *syntax.Node
	for n := range caller.Body.All() {
		name := n.Text
		switch n.Kind {
		case syntax.Call:
			callee = n.Kid(0)
			continue
		case syntax.New:
			name = bareType(name)
		case syntax.Name, syntax.Field:
		default:
			continue
		}
		for _, f := range g.byName[name] {
			known := g.callers[f]
			if f != caller && (len(known) == 0 || known[len(known)-1] != caller) && g.means(n, n == callee, caller, f) {
				g.callers[f] = append(known, caller)
			}
		}
	}
}

// means reports whether a name in caller can stand for f.
func (g *graph) means(n *syntax.Node, called bool, caller, f *syntax.Func) bool {
	if n.Kind != syntax.Field {
		return f.Owner == "" || f.Constructor || f.File.Language == syntax.Java && f.Owner == caller.Owner && called
	}
	receiver := n.Kid(0)
	if receiver.Is(syntax.Name) && receiver.Text == caller.Self {
		// A method that the caller's type lacks is inherited, from a type that its name alone must single out.
		return f.Owner == caller.Owner || f.Owner != "" && called && (len(g.byName[f.Name]) == 1 || slices.Contains(g.bases[caller.Owner], f.Owner)) &&
			!slices.ContainsFunc(g.byName[f.Name], func(own *syntax.Func) bool { return own.Owner == caller.Owner })
	}
	if _, imported := caller.File.Imports[receiver.Last()]; imported && receiver.Is(syntax.Name) {
		return f.File.Language != syntax.Go && (f.Owner == receiver.Text || f.Owner == "" && moduleOf(f.File) == receiver.Text)
	}
	if f.Owner != "" && receiver.Is(syntax.Name) && declares(caller, receiver.Text, f.Owner) {
		return true
	}
	if f.Owner == "" || !called && g.fields[f.Name] != nil {
		return false
	}
	return !isEveryday(f.Name) && len(g.byName[f.Name]) == 1 || g.mayHold(receiver.Last(), f.Owner)
}

// mayHold reports whether a variable is named after a type, or is a field of that type or of one of the folder's interfaces.
func (g *graph) mayHold(variable, owner string) bool {
	return resembles(variable, owner) || slices.ContainsFunc(g.fields[variable], func(declared string) bool { return declared == owner || g.interfaces[declared] })
}

// declares reports whether f has a variable that is a parameter of that type, or is given a new value of it.
func declares(f *syntax.Func, variable, owner string) bool {
	if slices.ContainsFunc(f.Params, func(v syntax.Var) bool { return v.Name == variable && bareType(v.Type) == owner }) {
		return true
	}
	// Only the top of the body is searched, which is where things are built, and keeps this cheap.
	return slices.ContainsFunc(f.Body.Kids, func(n *syntax.Node) bool {
		if !n.Is(syntax.Assign) || n.Kid(0).Kid(0).Last() != variable {
			return false
		}
		value := n.Kid(1).Kid(0)
		return value.Is(syntax.New) && bareType(value.Text) == owner || value.Is(syntax.Call) && resembles(value.Last(), owner)
	})
}

// resembles reports whether a variable is named after a type.
func resembles(variable, owner string) bool {
	variable, owner = strings.ToLower(strings.Trim(variable, "_#")), strings.ToLower(owner)
	return len(variable) > 2 && (strings.HasSuffix(owner, variable) || strings.HasSuffix(variable, owner))
}

// Callers returns the functions in f's folder that call it or refer to it, and cannot mean a namesake.
func (x *Index) Callers(f *syntax.Func) []*syntax.Func {
	g := x.graphOf(f.File)
	return slices.DeleteFunc(slices.Clone(g.callers[f]), func(caller *syntax.Func) bool {
		return len(g.byName[calledAs(f)]) > 1 && caller.Owner != f.Owner
	})
}
