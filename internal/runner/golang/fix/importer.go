package fix

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"

	"github.com/org/dtplan-action/internal/runner/golang/gocmd"
)

// sourceImporter reads the declarations of imported packages from their source. Compiled ones would need another
// build, and cannot be read if the user's Go is newer than dtplan's.
type sourceImporter struct {
	listed  map[string]gocmd.Listed
	checked map[string]*types.Package
}

// NewImporter returns an importer of the listed packages.
func NewImporter(packages []gocmd.Listed) types.Importer {
	in := &sourceImporter{map[string]gocmd.Listed{}, map[string]*types.Package{"unsafe": types.Unsafe}}
	for _, p := range packages {
		// A package as its tests see it comes after the plain one, and takes its place.
		importPath, _, _ := strings.Cut(p.ImportPath, " ")
		in.listed[importPath] = p
	}
	return in
}

var errNotRead = errors.New("the package is not read")

func (in *sourceImporter) Import(importPath string) (*types.Package, error) {
	if pkg := in.checked[importPath]; pkg != nil {
		return pkg, nil
	}
	p, known := in.listed[importPath]
	// These are large, and no patch depends on their types.
	if !known || importPath == "runtime" || importPath == "syscall" || strings.HasPrefix(importPath, "internal/") {
		return nil, errNotRead
	}
	// Taking it out ends a cycle of imports.
	delete(in.listed, importPath)
	set := token.NewFileSet()
	var files []*ast.File
	for _, name := range p.GoFiles {
		if file, _ := parser.ParseFile(set, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution); file != nil {
			files = append(files, file)
		}
	}
	config := types.Config{Importer: in, IgnoreFuncBodies: true, Error: func(error) {}}
	in.checked[importPath], _ = config.Check(importPath, set, files, nil)
	return in.checked[importPath], nil
}
