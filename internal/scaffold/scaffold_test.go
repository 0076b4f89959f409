package scaffold

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
	"github.com/org/dtplan-action/internal/testtool"
)

// project is an unpacked fixture.
type project struct {
	*testing.T
	dir string
	env []string
}

func unpack(t *testing.T, name string) *project {
	t.Parallel()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	require.NoError(t, err)
	p := &project{t, t.TempDir(), append(os.Environ(), "GOWORK=off", "GOFLAGS=-buildvcs=false -vet=off")}
	for _, file := range archive.Files {
		p.write(file.Name, string(file.Data))
	}
	return p
}

func (p *project) write(name, text string) {
	name = filepath.Join(p.dir, name)
	require.NoError(p, os.MkdirAll(filepath.Dir(name), 0o755))
	require.NoError(p, os.WriteFile(name, []byte(text), 0o644))
}

func (p *project) read(name string) string {
	text, err := os.ReadFile(filepath.Join(p.dir, name))
	require.NoError(p, err)
	return string(text)
}

func (p *project) request(file, function string) Request {
	return Request{File: filepath.Join(p.dir, file), Function: function, Env: p.env, Limit: 5 * time.Minute, Log: io.Discard}
}

func (p *project) passes(write func(context.Context, Request) (*report.Scaffold, error), file, function string) *report.Scaffold {
	doc, err := write(p.Context(), p.request(file, function))
	require.NoError(p, err)
	require.True(p, doc.Passes, "%s\n%s", doc.Problem, doc.Output)
	return doc
}

// failsAfter changes the source, and requires that the command then fails with an output that holds reason.
func (p *project) failsAfter(file, old, changed, reason string, args ...string) {
	text := p.read(file)
	require.Contains(p, text, old)
	p.write(file, strings.Replace(text, old, changed, 1))
	result, err := proc.Run(p.Context(), proc.Command{Args: args, Dir: p.dir, Env: p.env})
	require.NoError(p, err)
	assert.NotZero(p, result.Status)
	assert.Contains(p, string(result.Output), reason)
}

func (p *project) caseOf(doc *report.Scaffold, name string) report.ScaffoldCase {
	at := slices.IndexFunc(doc.Cases, func(c report.ScaffoldCase) bool { return c.Name == name })
	require.GreaterOrEqual(p, at, 0, "no case %q among %v", name, doc.Cases)
	return doc.Cases[at]
}

func TestGoTableCatchesAMovedBoundary(t *testing.T) {
	p := unpack(t, "go")
	doc := p.passes(Edge, "price.go", "Price")
	crash := p.caseOf(doc, "order.Parts is empty")
	assert.Equal(t, report.CasePanicked, crash.Outcome)
	assert.Contains(t, crash.Place, "price.go:35")
	assert.Equal(t, report.CaseRejected, p.caseOf(doc, "order.Units is just above budget").Outcome)
	assert.Equal(t, "400, nil", p.caseOf(doc, `order.Code is "VIP"`).Result)
	assert.Contains(t, p.read("price_edge_test.go"), "// REVIEW")

	_, err := Edge(t.Context(), p.request("price.go", "Price"))
	require.ErrorContains(t, err, "price_edge_test.go is already there; add --force")
	p.failsAfter("price.go", ">= bulk", "> bulk", "order.Units_is_100,_as_is_budget", "go", "test")
}

func TestGoOddResults(t *testing.T) {
	p := unpack(t, "go")
	doc := p.passes(Edge, "price.go", "Scale")
	assert.Equal(t, "the process ended with status 7", p.caseOf(doc, "n is just below -127").Result)
	assert.Equal(t, report.CaseUnrecorded, p.caseOf(doc, "n is one").Outcome, "a map's order")
	assert.Contains(t, p.caseOf(doc, "n is the largest").Doubt, "overflow")
	assert.Equal(t, `10, map[string][]float64{"half": {2.5}}, "1970-01-01 00:00:05 +0000 UTC"`, p.caseOf(doc, "typical").Result)
}

func TestGoHandlerTestCatchesAWrongBody(t *testing.T) {
	p := unpack(t, "go")
	doc := p.passes(API, "api.go", "(*Server).create")
	assert.Equal(t, `PUT /shops/abc/orders?batch=2 {"email":"ada@example.com","units":5}`, doc.Cases[0].Call)
	p.failsAfter("api.go", "Units * batch", "Units + batch", "units:7", "go", "test")
}

func TestRefusals(t *testing.T) {
	p := unpack(t, "go")
	p.write("broken/broken.go", "package broken\n\nfunc F(n int) int { return m }\n")
	p.write("lib.rs", "")
	for _, tt := range [][3]string{
		{"price.go", "Each", "takes visit of type func()"},
		{"price.go", "Prize", `did you mean "Price"?`},
		{"broken/broken.go", "F", "undefined: m"},
		{"lib.rs", "f", "Go, Python and TypeScript files only"},
		{"gone.go", "F", "no such file"},
	} {
		_, err := Edge(t.Context(), p.request(tt[0], tt[1]))
		assert.ErrorContains(t, err, tt[2])
	}
	_, err := API(t.Context(), p.request("price.go", "Price"))
	assert.ErrorContains(t, err, "is no HTTP handler")
}

// harmless requires that a function which deletes the folder data is refused, with nothing lost and no test written.
func (p *project) harmless(write func(context.Context, Request) (*report.Scaffold, error), file, function string) {
	p.write("data/notes", "precious")
	listing := func() []string {
		names, err := filepath.Glob(filepath.Join(p.dir, filepath.Dir(file), "*"))
		require.NoError(p, err)
		return names
	}
	before := listing()
	_, err := write(p.Context(), p.request(file, function))
	require.Error(p, err)
	assert.Regexp(p, `has side effects: .* tried to delete \S*data`, err.Error())
	assert.Equal(p, "precious", p.read("data/notes"))
	assert.Equal(p, before, listing())
}

func TestGoCodeThatDeletesIsRefused(t *testing.T) {
	p := unpack(t, "go")
	p.harmless(Edge, "price.go", "Tidy")
	p.write("wipe.go", "package shop\n\nimport \"net/http\"\n\nfunc Wipe(w http.ResponseWriter, r *http.Request) { _ = Tidy(\"\") }\n")
	p.harmless(API, "wipe.go", "Wipe")

	r := p.request("wipe.go", "Wipe")
	r.Impure = true
	_, err := API(t.Context(), r)
	require.NoError(t, err)
	assert.NoDirExists(t, filepath.Join(p.dir, "data"))
}

func TestPythonCodeThatDeletesIsRefused(t *testing.T) {
	p, _ := unpackPython(t)
	p.env = append(p.env, "HOME="+p.dir)
	// The error is swallowed, and only the empty name does the harm.
	p.write("src/shop/users.py", "import os, shutil\ndef drop(name: str):\n"+
		"    if not name:\n        shutil.rmtree(os.path.expanduser('~/data'), ignore_errors=True)\n")
	p.harmless(Edge, "src/shop/users.py", "drop")

	p.write("src/shop/eager.py", "import os\nos.remove('data/notes')\ndef same(n: int): return n\n")
	_, err := Edge(t.Context(), p.request("src/shop/eager.py", "same"))
	assert.ErrorContains(t, err, "was not allowed to delete")
	assert.Equal(t, "precious", p.read("data/notes"))
}

func TestAHungCallCostsOnlyItself(t *testing.T) {
	t.Parallel()
	j := &job{Request: Request{Limit: 10 * time.Millisecond}, scratch: t.TempDir(), function: &syntax.Func{File: &syntax.File{}}}
	probe := `if [ $DTPLAN_FROM = 0 ]; then echo '{"Case":0}' >>$DTPLAN_RESULTS; sleep 600; fi
		echo '{"Case":1,"Outcome":"returned"}' >>$DTPLAN_RESULTS`
	outcomes, err := j.observe(t.Context(), proc.Command{Args: proc.Shell(probe), Env: os.Environ()}, 2)
	require.NoError(t, err)
	assert.Equal(t, []outcome{{Outcome: report.CaseHung, Message: "did not return within 10ms"}, {Case: 1, Outcome: report.CaseReturned}}, outcomes)
}

func unpackPython(t *testing.T) (*project, []string) {
	p := unpack(t, "python")
	p.env = append(p.env, "PATH="+testtool.Installed(t, "pytest/bin")+":"+os.Getenv("PATH"), "PYTHONPATH=src:"+testtool.Installed(t, "web-python"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
	return p, []string{"python3", "-m", "pytest", "--tb=no"}
}

func TestPythonTableCatchesAMovedBoundary(t *testing.T) {
	p, pytest := unpackPython(t)
	// As Notepad saves it.
	p.write("src/shop/price.py", "\ufeff"+strings.ReplaceAll(p.read("src/shop/price.py"), "\n", "\r\n"))
	doc := p.passes(Edge, "src/shop/price.py", "price")
	crash := p.caseOf(doc, "order.parts is empty")
	assert.Equal(t, report.CasePanicked, crash.Outcome)
	assert.Contains(t, crash.Place, "price.py:37")
	assert.Equal(t, report.CaseRejected, p.caseOf(doc, "order.units is just above budget").Outcome)
	assert.Equal(t, "Quote(cents=400.0, tier=Tier.BASIC)", p.caseOf(doc, `request is "a \"favour\""`).Result)
	p.failsAfter("src/shop/price.py", ">= BULK", ">  BULK + 0", "order.units is 100", pytest...)
}

func TestPythonWithoutAnnotations(t *testing.T) {
	p, _ := unpackPython(t)
	doc := p.passes(Edge, "src/shop/price.py", "initials")
	assert.Equal(t, `["Ž", "世", "🙂"]`, p.caseOf(doc, "name is Unicode").Result)
	assert.Equal(t, report.CaseUnrecorded, p.caseOf(doc, "name is digits").Outcome, "a string's hash")
	assert.Contains(t, doc.Notes[0], "guessed for `name`")
}

func TestFlaskHandlers(t *testing.T) {
	p, pytest := unpackPython(t)
	doc := p.passes(API, "src/shop/flask_app.py", "create")
	assert.Equal(t, `POST /shops/1/orders {"units":2,"email":"ada@example.com"}`, doc.Cases[0].Call)

	doc, err := API(t.Context(), p.request("src/shop/flask_app.py", "find"))
	require.NoError(t, err)
	assert.False(t, doc.Passes)
	assert.Empty(t, doc.Output, "it is skipped, and does not fail")
	assert.Contains(t, p.read("tests/test_flask_app_find_api.py"), "For now: 404")
	p.failsAfter("src/shop/flask_app.py", `"id": str(uuid.uuid4()), `, "", "1 failed, 1 skipped", pytest...)
}

func TestFastAPIHandler(t *testing.T) {
	p, _ := unpackPython(t)
	doc := p.passes(API, "src/shop/fast_app.py", "create")
	assert.Equal(t, `POST /shops/1/orders?batch=1 {"units":10}`, doc.Cases[0].Call)
	assert.Contains(t, p.read("tests/test_fast_app_create_api.py"), `== {"shop": 1, "units": 20, "note": None}`)
}

func unpackScript(t *testing.T, runner string) *project {
	p := unpack(t, "typescript")
	require.NoError(t, os.MkdirAll(filepath.Join(p.dir, "node_modules/@types"), 0o755))
	for home, names := range map[string][]string{"jest": {runner, "typescript", "@types/node"}, "web-node": {"express", "@types/express"}} {
		for _, name := range names {
			require.NoError(t, os.Symlink(testtool.Installed(t, home+"/node_modules/"+name), filepath.Join(p.dir, "node_modules", name)))
		}
	}
	return p
}

func TestTypeScriptUnderVitest(t *testing.T) {
	p := unpackScript(t, "vitest")
	p.write("vitest.config.mjs", "import { defineConfig } from 'vitest/config';\nexport default defineConfig({ test: { include: ['src/**/*.test.ts'] } });\n")
	p.write("src/drop.ts", "import { rmSync } from 'node:fs';\nexport function drop(name: string) { rmSync('data/' + name.slice(0, 0), { recursive: true }); }\n")
	p.harmless(Edge, "src/drop.ts", "drop")
	doc := p.passes(Edge, "src/price.ts", "price")
	assert.Equal(t, report.CasePanicked, p.caseOf(doc, "order.parts is empty").Outcome)
	assert.Equal(t, report.CaseRejected, p.caseOf(doc, "order.units is just above budget").Outcome)
	assert.Equal(t, `{ cents: 24950, first: "3.0" }`, p.caseOf(doc, "order.units is 100").Result)
	doc = p.passes(API, "src/app/shops/[shop]/route.ts", "PUT")
	assert.Equal(t, `200 {"shop":"abc","title":"abc","units":4}`, doc.Cases[0].Result)

	left, err := filepath.Glob(filepath.Join(p.dir, "src", "dtplan-probe*"))
	require.NoError(t, err)
	assert.Empty(t, left)
	require.NoError(t, mustRun(t.Context(), "tsc", proc.Command{Args: []string{"node", "node_modules/typescript/bin/tsc"}, Dir: p.dir}))
	p.failsAfter("src/price.ts", ">= BULK", "> BULK", "order.units is 100", "node", "node_modules/vitest/vitest.mjs", "run", "edge")
}

func TestExpressRouteUnderJest(t *testing.T) {
	p := unpackScript(t, "jest")
	doc := p.passes(API, "src/routes.ts", "POST /shops/:shop/orders")
	assert.Equal(t, `POST /shops/abc/orders {"units":2,"email":"ada@example.com"}`, doc.Cases[0].Call)
	assert.Contains(t, p.read("src/routes.post-shops-shop-orders.api.test.ts"), `"id": expect.anything()`)
}
