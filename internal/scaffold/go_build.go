package scaffold

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// goBuilder writes the statements that build what a handler depends on.
type goBuilder struct {
	*goPackage
	statements []string
	// taken holds the test's variables.
	taken map[string]bool
	// missing names the types that were left nil.
	missing []string
}

const deepestDependency = 3

var (
	goReadyMade = map[string]string{
		"context.Context": "context.Background()", "*log/slog.Logger": "slog.Default()", "*log.Logger": "log.Default()",
		"time.Duration": "time.Minute", "func() time.Time": "time.Now", "io.Writer": "&bytes.Buffer{}", "*net/http.ServeMux": "http.NewServeMux()",
	}
	// goStandIn matches the constructors that are likely to need nothing outside the process.
	goStandIn = regexp.MustCompile(`(?i)mem|fake|stub|no?op`)
)

func namedOf(t types.Type) *types.Named {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// variable returns the name of a variable that holds a value of the type.
func (b *goBuilder) variable(t types.Type) string {
	code := b.value(t, "", 0)
	if token.IsIdentifier(code) && code != "nil" {
		return code
	}
	name := b.name(t)
	if _, literal := namedOf(t).Underlying().(*types.Struct); literal {
		b.statements = append(b.statements, name+" := "+code)
	} else {
		b.statements = append(b.statements, "var "+name+" "+b.typeName(namedOf(t)))
	}
	return name
}

func (b *goBuilder) name(t types.Type) string {
	all := words(namedOf(t).Obj().Name())
	name := all[len(all)-1]
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil || b.pkg.Types.Scope().Lookup(name) != nil || b.imports[name] != "" {
		name = "test" + upperFirst(name)
	}
	return unique(b.taken, name)
}

func (b *goBuilder) arguments(sig *types.Signature, depth int) string {
	var all []string
	for i := range sig.Params().Len() {
		if p := sig.Params().At(i); !sig.Variadic() || i < sig.Params().Len()-1 {
			all = append(all, b.value(p.Type(), p.Name(), depth+1))
		}
	}
	return strings.Join(all, ", ")
}

func (b *goBuilder) value(t types.Type, name string, depth int) string {
	if code, ok := goReadyMade[t.String()]; ok {
		return code
	}
	if t.String() == "string" && slices.ContainsFunc(words(name), func(w string) bool { return w == "dir" || w == "root" }) {
		return "t.TempDir()"
	}
	if code := b.built(t, depth); code != "" {
		return code
	}
	if s := b.shape(t, deepestShape); s.numeric() || s.Kind == stringKind || s.Kind == boolKind {
		return spellGo(s, new(bounds).typical(s, name))
	}
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array, *types.Map:
		return b.typeName(t) + "{}"
	case *types.Slice:
	default:
		b.missing = append(b.missing, b.typeName(t))
	}
	return "nil"
}

// built builds a value of one of the module's own types, or returns "". Others' constructors may dial out.
func (b *goBuilder) built(t types.Type, depth int) string {
	named := namedOf(t)
	if named == nil || depth > deepestDependency || !b.inModule(named.Obj().Pkg()) || !b.nameable(named) {
		return ""
	}
	if constructor := b.constructor(t, named.Obj().Pkg()); constructor != nil {
		call := b.objectName(constructor) + "(" + b.arguments(constructor.Signature(), depth) + ")"
		if constructor.Signature().Results().Len() == 1 {
			return call
		}
		name := b.name(t)
		b.statements = append(b.statements, name+", err := "+call, "if err != nil {\nt.Fatal(err)\n}")
		return name
	}
	structure, ok := named.Underlying().(*types.Struct)
	if !ok {
		return ""
	}
	var fields []string
	for f := range structure.Fields() {
		if code := b.fieldValue(f, depth); code != "" {
			fields = append(fields, f.Name()+": "+code)
		}
	}
	literal := b.typeName(named) + "{" + strings.Join(fields, ", ") + "}"
	if _, pointer := types.Unalias(t).(*types.Pointer); pointer {
		return "&" + literal
	}
	return literal
}

// fieldValue fills only the fields whose zero value would panic.
func (b *goBuilder) fieldValue(f *types.Var, depth int) string {
	switch f.Type().Underlying().(type) {
	case *types.Map, *types.Pointer, *types.Interface, *types.Signature:
		if !b.visible(f) || !b.nameable(f.Type()) {
			return ""
		}
		if code := b.value(f.Type(), f.Name(), depth+1); code != "nil" {
			return code
		}
	}
	return ""
}

func (b *goBuilder) inModule(pkg *types.Package) bool {
	return pkg != nil && strings.HasPrefix(pkg.Path()+"/", b.pkg.Module.Path+"/")
}

// constructor picks a New function that gives the type: one for a stand-in first, and then the one with fewest parameters.
func (b *goBuilder) constructor(t types.Type, home *types.Package) *types.Func {
	var best *types.Func
	cost := func(f *types.Func) int {
		if goStandIn.MatchString(b.objectName(f)) {
			return f.Signature().Params().Len()
		}
		return f.Signature().Params().Len() + 100
	}
	for _, pkg := range []*types.Package{home, b.pkg.Types} {
		for _, name := range pkg.Scope().Names() {
			f, ok := pkg.Scope().Lookup(name).(*types.Func)
			if !ok || !strings.HasPrefix(strings.ToLower(name), "new") || !b.visible(f) || f.Signature().TypeParams().Len() > 0 {
				continue
			}
			results := f.Signature().Results()
			fits := results.Len() == 1 || results.Len() == 2 && results.At(1).Type().String() == "error"
			if fits && types.AssignableTo(results.At(0).Type(), t) && (best == nil || cost(f) < cost(best)) {
				best = f
			}
		}
	}
	return best
}
