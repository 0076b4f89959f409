package scaffold

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/org/dtplan-action/internal/proc"
)

// goPackage is the function's package, type-checked.
type goPackage struct {
	*job
	pkg         *packages.Package
	declaration *ast.FuncDecl
	object      *types.Func
	// imports maps the names that a test may use to their paths. Only those that it does use are written.
	imports map[string]string
	// testName is the test function's name.
	testName string
	file     testFile
}

var goTestImports = strings.Fields(`bytes context encoding/json errors fmt log log/slog math net/http net/http/httptest reflect strings
	testing time`)

func loadGo(ctx context.Context, j *job) (*goPackage, error) {
	j.logf("type-checking the package")
	dir := filepath.Dir(j.path)
	loaded, err := packages.Load(&packages.Config{
		Context: ctx, Dir: dir, Env: j.Env,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo | packages.NeedModule,
	}, ".")
	if err != nil || len(loaded) != 1 || loaded[0].Module == nil {
		return nil, errors.Join(fmt.Errorf("%s is in no module that the go command can load; check that go build works in its folder", j.File), err)
	}
	g := &goPackage{job: j, pkg: loaded[0], imports: map[string]string{}}
	if len(g.pkg.Errors) > 0 {
		return nil, fmt.Errorf("the package of %s does not build: %w", j.File, g.pkg.Errors[0])
	}
	for _, file := range g.pkg.Syntax {
		for _, d := range file.Decls {
			at := g.pkg.Fset.PositionFor(d.Pos(), false)
			if f, ok := d.(*ast.FuncDecl); ok && at.Filename == j.path && at.Line == j.function.Line {
				g.declaration = f
				g.object, _ = g.pkg.TypesInfo.Defs[f.Name].(*types.Func)
			}
		}
	}
	if g.object == nil {
		return nil, fmt.Errorf("%s is not built: its file is a test, uses cgo, or needs a tag, which GOFLAGS=-tags=NAME supplies", j.where())
	}
	for _, imported := range goTestImports {
		g.imports[path.Base(imported)] = imported
	}
	g.place()
	return g, nil
}

func (g *goPackage) place() {
	ending := map[string]string{"edge": "Edges", "api": "HappyPath"}[g.style]
	g.testName = "Test" + upperFirst(g.function.Owner) + upperFirst(g.function.Name) + ending
	name := strings.Join(append(words(g.function.FullName()), g.style, "test.go"), "_")
	root := g.pkg.Module.Dir
	g.file = testFile{
		path: filepath.Join(filepath.Dir(g.path), name), dir: root,
		args: []string{"go", "test", "-run", "^" + g.testName + "$", strings.TrimSuffix("./"+from(root, filepath.Dir(g.path)), "/.")},
	}
}

// qualify gives each package a name that nothing else in the test has.
func (g *goPackage) qualify(other *types.Package) string {
	if other == g.pkg.Types {
		return ""
	}
	return g.importAs(other.Name(), other.Path())
}

func (g *goPackage) importAs(name, importPath string) string {
	free := name
	for n := 2; g.imports[free] != importPath && (g.imports[free] != "" || g.pkg.Types.Scope().Lookup(free) != nil); n++ {
		free = name + strconv.Itoa(n)
	}
	g.imports[free] = importPath
	return free
}

func (g *goPackage) typeName(t types.Type) string { return types.TypeString(t, g.qualify) }

func (g *goPackage) constant(name string) constant.Value {
	checked, err := types.Eval(g.pkg.Fset, g.pkg.Types, g.declaration.Body.Lbrace+1, name)
	if err != nil || checked.Value == nil || !isNumber(checked.Value) && checked.Value.Kind() != constant.String {
		return nil
	}
	return checked.Value
}

// finish puts the package clause and the imports that body uses before it, and formats the whole.
func (g *goPackage) finish(body string) (string, error) {
	head := "package " + g.pkg.Name + "\n\n"
	if constraint := g.function.File.Constraint; constraint != "" {
		head = "//go:build " + constraint + "\n\n" + head
	}
	tree, err := parser.ParseFile(token.NewFileSet(), "", head+body, 0)
	if err != nil {
		return "", fmt.Errorf("the test for %s cannot be written: %w", g.where(), err)
	}
	groups := map[bool]map[string]bool{true: {}, false: {}}
	for _, name := range tree.Unresolved {
		if imported := g.imports[name.Name]; imported != "" && g.pkg.Types.Scope().Lookup(name.Name) == nil {
			spec := strconv.Quote(imported)
			if !strings.HasSuffix(goMajorVersion.ReplaceAllString("/"+imported, ""), "/"+name.Name) {
				spec = name.Name + " " + spec
			}
			first, _, _ := strings.Cut(imported, "/")
			groups[strings.Contains(first, ".") || strings.HasPrefix(imported, g.pkg.Module.Path+"/")][spec] = true
		}
	}
	lines := func(group map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(group)), "\n") }
	formatted, err := format.Source([]byte(head + "import (\n" + lines(groups[false]) + "\n\n" + lines(groups[true]) + "\n)\n\n" + body))
	return string(formatted), err
}

// build compiles a probe into the package through an overlay, so the work tree is left alone. The package's own tests
// are left out, along with any TestMain.
func (g *goPackage) build(ctx context.Context, body string) (proc.Command, error) {
	g.imports["goprobe"] = g.pkg.PkgPath + "/goprobe"
	text, err := g.finish(body)
	if err != nil {
		return proc.Command{}, err
	}
	dir, binary, overlay := filepath.Dir(g.path), filepath.Join(g.scratch, "probe.exe"), filepath.Join(g.scratch, "overlay.json")
	replaced := map[string]string{}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), "_test.go") {
			replaced[filepath.Join(dir, entry.Name())] = ""
		}
	}
	for name, content := range map[string][]byte{"goprobe_test.go": []byte(text), "goprobe/goprobe.go": asset("goprobe/goprobe.go")} {
		copied := filepath.Join(g.scratch, path.Base(name))
		replaced[filepath.Join(dir, name)], err = copied, errors.Join(err, os.WriteFile(copied, content, 0o600))
	}
	listing, _ := json.Marshal(map[string]any{"Replace": replaced})
	if err = errors.Join(err, os.WriteFile(overlay, listing, 0o600)); err != nil {
		return proc.Command{}, err
	}
	err = mustRun(ctx, "a call of "+g.function.FullName()+" does not compile",
		g.command(dir, nil, "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay", overlay, "-o", binary))
	return g.command(dir, []string{"DTPLAN_ROOT=" + filepath.ToSlash(g.pkg.Module.Dir)}, binary), err
}
