package effect

import (
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/syntax"
)

// Program gives the effects of one tree's functions. It is not safe for concurrent use.
type Program struct {
	tree     *source.Tree
	own      map[string]string
	packages map[packageKey]*Package
	modules  map[string]module
	// Local keeps calls from being followed into other packages.
	Local bool
}

type packageKey struct {
	dir      string
	language syntax.Language
}

// NewProgram reads tree on demand. own maps the repository's own calls to effect kinds.
func NewProgram(tree *source.Tree, own map[string]string) *Program {
	return &Program{tree: tree, own: own, packages: map[packageKey]*Package{}, modules: map[string]module{}}
}

// Tree returns the files that the program is read from.
func (p *Program) Tree() *source.Tree { return p.tree }

// Package is the source files of one folder and language, without tests.
type Package struct {
	Dir      string
	Language syntax.Language
	Files    []*syntax.File

	program   *Program
	library   *library
	types     map[string]*syntax.Type
	variables map[string]declaredVar
	functions map[string][]*syntax.Func // by FullName
	methods   map[string][]*syntax.Func // by Name
	owned     map[string][]*syntax.Func // by Owner
	summaries map[*syntax.Func]*Summary
	mentions  map[string][]*syntax.Func
	memos     map[any]any
}

type declaredVar struct {
	*syntax.Var
	file *syntax.File
}

// Package returns the package of a folder. One that cannot be listed is empty.
func (p *Program) Package(dir string, language syntax.Language) *Package {
	key := packageKey{dir, language}
	if known := p.packages[key]; known != nil {
		return known
	}
	files, _ := p.tree.Package(dir, language)
	pkg := &Package{
		Dir: dir, Language: language, Files: files, program: p, library: libraryFor(language, files),
		types: map[string]*syntax.Type{}, variables: map[string]declaredVar{}, summaries: map[*syntax.Func]*Summary{},
		functions: map[string][]*syntax.Func{}, methods: map[string][]*syntax.Func{}, owned: map[string][]*syntax.Func{}, memos: map[any]any{},
	}
	for _, file := range files {
		pkg.declare(file)
	}
	p.packages[key] = pkg
	return pkg
}

func (p *Package) declare(file *syntax.File) {
	for _, declared := range file.Types {
		if p.types[declared.Name] == nil {
			p.types[declared.Name] = declared
		}
	}
	for i := range file.Vars {
		p.variables[file.Vars[i].Name] = declaredVar{&file.Vars[i], file}
	}
	for _, f := range file.Funcs {
		if f.Test || !f.HasBody() {
			continue
		}
		p.functions[f.FullName()] = append(p.functions[f.FullName()], f)
		if f.Owner != "" {
			p.methods[f.Name] = append(p.methods[f.Name], f)
			p.owned[f.Owner] = append(p.owned[f.Owner], f)
		}
	}
}

// PackageOf returns the package that a file is in.
func (p *Program) PackageOf(file *syntax.File) *Package {
	return p.Package(path.Dir(file.Path), file.Language)
}

// Of returns a function's effects.
func (p *Program) Of(f *syntax.Func) *Summary {
	pkg := p.PackageOf(f.File)
	if known := pkg.summaries[f]; known != nil {
		return known
	}
	summary := &Summary{Func: f, Package: pkg}
	pkg.summaries[f] = summary
	summary.fill()
	return summary
}

// Of returns the effects of a function of the same program.
func (p *Package) Of(f *syntax.Func) *Summary { return p.program.Of(f) }

// Memo computes a fact about a package once. The key's type keeps one kind of fact apart from another.
func Memo[T any](p *Package, key any, compute func() T) T {
	if known, ok := p.memos[key]; ok {
		return known.(T)
	}
	value := compute()
	p.memos[key] = value
	return value
}

// Declares reports whether the package has a function or a method of this name.
func (p *Package) Declares(name string) bool { return len(p.functions[name])+len(p.methods[name]) > 0 }

// Type returns a type that the package declares, or nil.
func (p *Package) Type(name string) *syntax.Type { return p.types[name] }

// Variable returns a package-level variable or constant, or nil.
func (p *Package) Variable(name string) *syntax.Var { return p.variables[name].Var }

// Field returns the declaration of a Target, or nil.
func (p *Package) Field(target string) *syntax.Var {
	dot := strings.LastIndexByte(target, '.')
	if dot < 0 {
		return p.Variable(target)
	}
	_, field := p.field(p.types[target[:dot]], target[dot+1:], 0)
	return field
}

// function finds a function by its full name, as seen from a file.
func (p *Package) function(name string, from *syntax.File, arguments int) *syntax.Func {
	found := p.functions[name]
	if p.Language == syntax.Java && len(found) > 1 {
		// Overloads are told apart by their number of parameters, or not at all.
		found = slices.DeleteFunc(slices.Clone(found), func(f *syntax.Func) bool { return len(f.Params) != arguments })
		if len(found) != 1 {
			return nil
		}
	}
	if i := slices.IndexFunc(found, func(f *syntax.Func) bool { return f.File == from }); i >= 0 {
		return found[i]
	}
	_, imported := from.Imports[name]
	if len(found) > 0 && (p.Language == syntax.Go || imported || strings.Contains(name, ".")) {
		return found[0]
	}
	return nil
}
