package scaffold

import (
	"context"
	"fmt"
	"go/constant"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
)

// described is a function as the probes for Python and TypeScript describe it.
type described struct {
	Params []field
	// Method says that Params starts with the receiver.
	Method, Property, Generator bool
	Constants                   map[string]struct{ Text, Number *string }
}

func (d *described) constant(name string) constant.Value {
	switch c := d.Constants[name]; {
	case c.Text != nil:
		return constant.MakeString(*c.Text)
	case c.Number != nil:
		return parseNumber(*c.Number)
	}
	return nil
}

type pythonEdge struct {
	*pythonModule
	described
	// imports holds the statements that the values spelled so far need.
	imports []string
}

func newPythonEdge(ctx context.Context, j *job) (edgeWriter, error) {
	p, err := loadPython(j)
	if err != nil {
		return nil, err
	}
	e := &pythonEdge{pythonModule: p}
	err = p.ask(ctx, "dtplan_describe.py", &e.described)
	e.Params = slices.DeleteFunc(e.Params, func(p field) bool { return p.Keyword && p.Optional && !p.Shape.makeable() })
	return e, err
}

func (e *pythonEdge) signature() signature {
	// The order of a set is fixed for a process, so repeating a call within one would not show it.
	seeds := []string{"PYTHONHASHSEED=1", "PYTHONHASHSEED=2", "PYTHONHASHSEED=3", "PYTHONHASHSEED=4"}
	return signature{Params: e.Params, root: e.root, file: e.file, number: shape{Kind: intKind}, constant: e.constant, variations: seeds}
}

var pythonWords = map[string]string{
	"true": "True", "false": "False", "NaN": `float("nan")`, "+Inf": `float("inf")`, "Inf": `float("inf")`, "-Inf": `float("-inf")`,
	"18446744073709551616": "2**64",
}

func (e *pythonEdge) spell(s *shape, v value) string {
	if s.Import != "" && !v.Absent {
		e.imports = append(e.imports, s.Import)
	}
	wrapped := func(code string) string {
		if v.Repeat > 0 {
			code += fmt.Sprintf(" * %d", v.Repeat)
		}
		if s.Name != "" {
			return s.Name + "(" + code + ")"
		}
		return code
	}
	switch {
	case v.Code != "":
		return v.Code
	case v.Absent:
		return "None"
	case s.Kind == stringKind:
		return wrapped(quote(v.Text))
	case s.Kind == bytesKind:
		return wrapped(pythonBytes(v.Text))
	case s.Kind == listKind:
		return wrapped("[" + spellEach(e.spell, s.Elem, v.Items) + "]")
	case s.Kind == mapKind:
		return "{" + spellPairs(e.spell, s, v, withColon) + "}"
	case s.Kind == optionalKind:
		return e.spell(s.Elem, v.Items[0])
	case s.Kind == unionKind:
		return e.spell(s.Fields[v.Arm].Shape, v.Items[0])
	case s.Kind == recordKind || s.Kind == tupleKind:
		return e.spellFields(s, v)
	case pythonWords[v.Text] != "":
		return pythonWords[v.Text]
	case s.Kind == floatKind && !strings.ContainsAny(v.Text, ".e"):
		return v.Text + ".0"
	}
	return v.Text
}

func (e *pythonEdge) spellFields(s *shape, v value) string {
	var parts []string
	for i, f := range s.Fields {
		switch {
		case f.Optional && !f.Shape.makeable():
		case s.Kind == recordKind && s.Name == "":
			parts = append(parts, withColon(quote(f.Name), e.spell(f.Shape, v.Items[i])))
		default:
			parts = append(parts, pythonArgument(f, e.spell(f.Shape, v.Items[i])))
		}
	}
	switch {
	case s.Kind == recordKind && s.Name == "":
		return "{" + strings.Join(parts, ", ") + "}"
	case s.Kind == tupleKind && len(parts) == 1:
		return "(" + parts[0] + ",)"
	}
	return s.Name + "(" + strings.Join(parts, ", ") + ")"
}

func pythonArgument(f field, code string) string {
	switch {
	case f.Keyword:
		return f.Name + "=" + code
	case f.Spread:
		return "*" + code
	}
	return code
}

func pythonBytes(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&out, `\x%02x`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return `b"` + out.String() + `"`
}

func (e *pythonEdge) arguments(c testCase) []string {
	var spelled []string
	for i, p := range e.Params {
		spelled = append(spelled, e.spell(p.Shape, c.args[i]))
	}
	return spelled
}

func (e *pythonEdge) call(c testCase) string { return e.callWith(e.arguments(c)) }

func (e *pythonEdge) callWith(arguments []string) string {
	var passed []string
	for i, p := range e.Params {
		passed = append(passed, pythonArgument(p, arguments[i]))
	}
	call := e.function.FullName()
	if e.Method {
		call, passed = passed[0]+"."+e.function.Name, passed[1:]
	}
	if !e.Property {
		call += "(" + strings.Join(passed, ", ") + ")"
	}
	switch {
	case e.Generator:
		return "list(" + call + ")"
	case e.function.Async:
		e.imports = append(e.imports, "import asyncio")
		return "asyncio.run(" + call + ")"
	}
	return call
}

// head returns the import statements, those that were spelled since it was last called among them.
func (e *pythonEdge) head(more ...string) string {
	top, _, _ := strings.Cut(e.function.FullName(), ".")
	statements := slices.Concat(e.imports, more, []string{"from " + e.module + " import " + top})
	e.imports = nil
	return e.importLines(statements)
}

func (e *pythonEdge) probe(_ context.Context, cases []testCase) (proc.Command, func(), error) {
	var calls strings.Builder
	for _, c := range cases {
		fmt.Fprintf(&calls, "    lambda: %s,\n", e.call(c))
	}
	command, err := e.probeScript(e.head("import dtplan_probe") + "\n\ndtplan_probe.run([\n" + calls.String() + "])\n")
	return command, func() {}, err
}

func (e *pythonEdge) table(cases []testCase) (string, error) {
	printed := slices.ContainsFunc(cases, func(c testCase) bool { return returned(c) && c.Results[0].Code == "" })
	var results, errors []string
	for i := range cases {
		c := &cases[i]
		if returned(*c) {
			r := c.Results[0]
			if printed {
				if r.Code, c.Imports = quote(r.Text), nil; r.Varies {
					r.Code = ""
				}
			}
			c.record(r.Code)
		}
		row := func(expected, marks string) string {
			return fmt.Sprintf("pytest.param(%s, %s, id=%s%s),", strings.Join(e.arguments(*c), ", "), expected, quote(c.name), marks)
		}
		switch {
		case c.skip() != "":
			results = append(results, row("None", ", marks=pytest.mark.skip(reason="+quote(c.skip())+")"))
			continue
		case c.Outcome == report.CaseRejected:
			errors = append(errors, strings.TrimSuffix(row(c.Error, "")+"  # "+comment(c.Message), "  # "))
		default:
			results = append(results, row(c.Message, ""))
		}
		e.imports = append(e.imports, c.Imports...)
	}
	// pytest keeps "request" for a fixture of its own.
	taken := map[string]bool{"request": true, "expected": true, "error": true, "list": true, "repr": true, e.function.Name: true}
	var columns []string
	for i, p := range e.Params {
		if e.Method && i == 0 {
			p.Name = "instance"
		}
		columns = append(columns, unique(taken, p.Name))
	}
	call := e.callWith(columns)
	return fill("python-edge.tmpl", map[string]any{
		"Imports": e.head("import pytest"), "Function": e.function.FullName(), "Test": strings.Join(words(e.function.FullName()), "_"),
		"Columns": columns, "Call": call, "Printed": printed, "Results": results, "Errors": errors,
	}), nil
}
