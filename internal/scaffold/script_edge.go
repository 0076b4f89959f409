package scaffold

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
)

type scriptEdge struct {
	*scriptProject
	described
	async bool
	// subject imports the function or its class, and imports what the values spelled so far need.
	subject scriptImport
	imports []scriptImport
}

func newScriptEdge(ctx context.Context, j *job) (edgeWriter, error) {
	p, err := loadScript(j)
	if err != nil {
		return nil, err
	}
	if above(p.root, "node_modules/typescript/lib/typescript.js") == "" {
		return nil, fmt.Errorf("the types of %s are read with the project's typescript package, version 5 or 6; add it with npm install -D typescript@5", j.File)
	}
	j.logf("reading the types")
	script, output := filepath.Join(j.scratch, "describe.cjs"), filepath.Join(j.scratch, "described.json")
	if err := os.WriteFile(script, asset("probe/describe.cjs"), 0o600); err != nil {
		return nil, err
	}
	if err := mustRun(ctx, "the types of "+j.File+" cannot be read", j.command(p.root, nil, "node", script, j.path, j.function.FullName(), output)); err != nil {
		return nil, err
	}
	var answer struct {
		described
		Async           bool
		Import, Problem string
	}
	if err := readJSON(output, &answer); err != nil {
		return nil, err
	}
	if answer.Problem != "" {
		return nil, fmt.Errorf("%s %s", j.where(), answer.Problem)
	}
	e := &scriptEdge{scriptProject: p, described: answer.described, async: answer.Async}
	return e, json.Unmarshal([]byte(answer.Import), &e.subject)
}

func (e *scriptEdge) signature() signature {
	return signature{Params: e.Params, root: e.root, file: e.file, number: shape{Kind: numberKind, Max: largestFloat64}, constant: e.constant}
}

var (
	scriptNumbers = map[string]string{
		"+Inf": "Infinity", "-Inf": "-Infinity", "9007199254740991": "Number.MAX_SAFE_INTEGER", largestFloat64: "Number.MAX_VALUE",
	}
	scriptName = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)
)

func (e *scriptEdge) spell(s *shape, v value) string {
	var needed scriptImport
	if !v.Absent && json.Unmarshal([]byte(s.Import), &needed) == nil {
		e.imports = append(e.imports, needed)
	}
	switch {
	case v.Code != "":
		return v.Code
	case v.Absent && s.Kind != optionalKind:
		return "undefined"
	case v.Absent:
		return s.Name
	case s.Kind == optionalKind:
		return e.spell(s.Elem, v.Items[0])
	case s.Kind == unionKind:
		return e.spell(s.Fields[v.Arm].Shape, v.Items[0])
	case s.Kind == intKind:
		return v.Text + "n"
	case s.Kind == stringKind || s.Kind == bytesKind:
		return spellScriptText(s, v)
	case s.numeric() || s.Kind == boolKind:
		return cmp.Or(scriptNumbers[v.Text], v.Text)
	}
	return e.spellComposite(s, v)
}

func spellScriptText(s *shape, v value) string {
	spelled := quote(v.Text)
	if v.Repeat > 0 {
		spelled += fmt.Sprintf(".repeat(%d)", v.Repeat)
	}
	switch {
	case s.Kind == stringKind:
		return spelled
	case v.Repeat > 0:
		return fmt.Sprintf("new Uint8Array(%d).fill(%d)", v.Repeat, v.Text[0])
	}
	return "new Uint8Array(" + strings.ReplaceAll(fmt.Sprintf("%d", []byte(v.Text)), " ", ", ") + ")"
}

func (e *scriptEdge) spellComposite(s *shape, v value) string {
	var inner string
	switch {
	case s.Kind == listKind && v.Repeat > 0:
		inner = fmt.Sprintf("Array(%d).fill(%s)", v.Repeat, e.spell(s.Elem, v.Items[0]))
	case s.Kind == listKind:
		inner = "[" + spellEach(e.spell, s.Elem, v.Items) + "]"
	case s.Kind == mapKind && s.Name != "":
		inner = "[" + spellPairs(e.spell, s, v, func(key, item string) string { return "[" + key + ", " + item + "]" }) + "]"
	case s.Kind == mapKind:
		inner = braced(spellPairs(e.spell, s, v, withColon))
	case s.Kind == tupleKind:
		inner = "[" + e.arguments(s.Fields, v.Items) + "]"
	case s.Name != "":
		inner = e.arguments(s.Fields, v.Items)
	default:
		var parts []string
		for i, f := range s.Fields {
			if !scriptName.MatchString(f.Name) {
				f.Name = quote(f.Name)
			}
			if spelled := e.spell(f.Shape, v.Items[i]); spelled != "undefined" || !f.Optional {
				parts = append(parts, withColon(f.Name, spelled))
			}
		}
		inner = braced(strings.Join(parts, ", "))
	}
	if s.Name != "" {
		return "new " + s.Name + "(" + inner + ")"
	}
	return inner
}

func braced(entries string) string {
	if entries == "" {
		return "{}"
	}
	return "{ " + entries + " }"
}

// arguments leaves out the optional ones at the end that are undefined.
func (e *scriptEdge) arguments(params []field, values []value) string {
	var spelled []string
	needed := 0
	for i, p := range params {
		code := e.spell(p.Shape, values[i])
		if p.Spread {
			code = "..." + code
			if inner, literal := strings.CutPrefix(code, "...["); literal {
				code = strings.TrimSuffix(inner, "]")
			}
		}
		if spelled = append(spelled, code); code != "" && (code != "undefined" || !p.Optional) {
			needed = len(spelled)
		}
	}
	return strings.Join(spelled[:needed], ", ")
}

func (e *scriptEdge) call(c testCase) string {
	call, params, values := e.subject.Name, e.Params, c.args
	if e.Method {
		call, params, values = e.spell(params[0].Shape, values[0]), params[1:], values[1:]
	}
	if e.function.Owner != "" {
		call += "." + e.function.Name
	}
	if !e.Property {
		call += "(" + e.arguments(params, values) + ")"
	}
	if e.Generator {
		return "Array.from(" + call + ")"
	}
	return call
}

// head returns the import statements, those that were spelled since it was last called among them.
func (e *scriptEdge) head(fromRunner string) string {
	imports := append(e.imports, e.subject)
	e.imports = nil
	return e.importLines(fromRunner, imports)
}

func (e *scriptEdge) probe(_ context.Context, cases []testCase) (proc.Command, func(), error) {
	var calls strings.Builder
	for _, c := range cases {
		fmt.Fprintf(&calls, "  () => %s,\n", e.call(c))
	}
	return e.probeTest(e.head("test"), "run([\n"+calls.String()+"])")
}

func (e *scriptEdge) table(cases []testCase) (string, error) {
	var results, errors, skips []string
	for i := range cases {
		c := &cases[i]
		if returned(*c) {
			c.record(c.Results[0].Code)
		}
		start := "[" + quote(c.name) + ", () => " + e.call(*c)
		switch {
		case c.skip() != "":
			skips = append(skips, start+"], // "+c.skip())
		case c.Outcome == report.CaseRejected:
			errors = append(errors, strings.TrimSuffix(start+"], // "+comment(c.summary()), " // "))
		default:
			results = append(results, start+", "+c.Message+"],")
		}
	}
	return fill("script-edge.tmpl", map[string]any{
		"Imports": e.head("describe, expect, test"), "Function": e.function.FullName(), "Async": e.async,
		"Results": results, "Errors": errors, "Skips": skips,
	}), nil
}
