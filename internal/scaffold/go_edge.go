package scaffold

import (
	"context"
	"fmt"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
)

type goEdge struct {
	*goPackage
	params []field
	// results leaves out a last result that is an error, which fallible marks.
	results  []*shape
	fallible bool
	// callee is the function's name, with its type arguments.
	callee string
	// columns names the table's field for each parameter.
	columns []string
}

// goResult is a result's column in the table.
type goResult struct {
	Got, Want, Type string
	// Differs is the condition under which the test fails, and Verb prints the two values.
	Differs, Verb string
	// Printed marks a result that is compared by how it prints.
	Printed bool
}

func newGoEdge(ctx context.Context, j *job) (edgeWriter, error) {
	g, err := loadGo(ctx, j)
	if err != nil {
		return nil, err
	}
	e := &goEdge{goPackage: g, callee: g.object.Name()}
	sig, err := e.instantiate()
	if err != nil {
		return nil, err
	}
	inputs := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		inputs = slices.Insert(inputs, 0, sig.Recv())
	}
	taken := map[string]bool{"name": true, "skip": true}
	for i, v := range inputs {
		p := field{Name: v.Name(), Shape: g.shape(v.Type(), 0), Spread: sig.Variadic() && i == len(inputs)-1}
		if p.Name == "" || p.Name == "_" {
			p.Name = "arg" + strconv.Itoa(i+1)
		}
		if v == sig.Recv() && p.Shape.pointer {
			// Few methods are meant to work on nil, so its panic would be noise.
			p.Shape = p.Shape.Elem
		}
		column := p.Name
		if taken[column] || strings.HasPrefix(column, "want") {
			column = "in" + upperFirst(column)
		}
		e.params, e.columns = append(e.params, p), append(e.columns, unique(taken, column))
	}
	for i := range sig.Results().Len() {
		t := sig.Results().At(i).Type()
		if e.fallible = i == sig.Results().Len()-1 && types.TypeString(t, nil) == "error"; !e.fallible {
			e.results = append(e.results, g.shape(t, 0))
		}
	}
	if sig.Results().Len() == 0 {
		return nil, fmt.Errorf("%s returns nothing, so there is no result to record", j.where())
	}
	return e, nil
}

// instantiate picks type arguments for a generic function: int, string or a slice of them, whichever fit.
func (e *goEdge) instantiate() (*types.Signature, error) {
	sig := e.object.Signature()
	n := sig.TypeParams().Len()
	if n == 0 && sig.RecvTypeParams().Len() == 0 {
		return sig, nil
	}
	integer, text := types.Typ[types.Int], types.Typ[types.String]
	candidates := []types.Type{integer, text, types.Typ[types.Float64], types.Typ[types.Uint], types.NewSlice(integer), types.NewMap(text, integer)}
	const mostTries = 6 * 6 * 6 * 6
	for try := 0; try < mostTries && n > 0; try++ {
		var arguments []types.Type
		var names []string
		for rest := try; len(arguments) < n; rest /= len(candidates) {
			t := candidates[rest%len(candidates)]
			arguments, names = append(arguments, t), append(names, t.String())
		}
		if instance, err := types.Instantiate(nil, sig, arguments, true); err == nil {
			e.callee += "[" + strings.Join(names, ", ") + "]"
			return instance.(*types.Signature), nil
		}
	}
	return nil, fmt.Errorf("%s has type parameters that cannot be filled in; name a function that calls it with plain types", e.where())
}

func (e *goEdge) signature() signature {
	return signature{Params: e.params, root: e.pkg.Module.Dir, file: e.file, constant: e.constant}
}

func (e *goEdge) arguments(c testCase) []string {
	var spelled []string
	for i, p := range e.params {
		spelled = append(spelled, spellGo(p.Shape, c.args[i]))
	}
	return spelled
}

func (e *goEdge) callWith(arguments []string) string {
	callee, spread := e.callee, ""
	if e.function.Owner != "" {
		callee, arguments = arguments[0]+"."+callee, arguments[1:]
	}
	if e.params[len(e.params)-1].Spread {
		spread = "..."
	}
	return callee + "(" + strings.Join(arguments, ", ") + spread + ")"
}

func (e *goEdge) call(c testCase) string {
	arguments := e.arguments(c)
	if receiver := e.params[0].Shape.goType(); e.function.Owner != "" && !strings.HasPrefix(arguments[0], receiver) {
		arguments[0] = receiver + "(" + arguments[0] + ")"
	}
	return e.callWith(arguments)
}

// data is what the probe's and the table's templates share.
func (e *goEdge) data(results []goResult) map[string]any {
	var fields, arguments, got []string
	for i, column := range e.columns {
		fields, arguments = append(fields, column+" "+e.params[i].Shape.goType()), append(arguments, "tt."+column)
	}
	for _, r := range results {
		got = append(got, r.Got)
	}
	assigned := got
	if e.fallible {
		assigned = append(slices.Clip(got), "err")
	}
	return map[string]any{
		"Test": e.testName, "Function": e.function.FullName(), "Fields": fields, "Call": e.callWith(arguments),
		"Results": results, "Got": got, "Assigned": assigned, "Fallible": e.fallible,
	}
}

func (e *goEdge) row(c testCase) string {
	parts := []string{"name: " + goString(c.name)}
	for i, argument := range e.arguments(c) {
		parts = append(parts, e.columns[i]+": "+argument)
	}
	return strings.Join(parts, ", ")
}

func (e *goEdge) probe(ctx context.Context, cases []testCase) (proc.Command, func(), error) {
	data := e.data(e.resultColumns(nil))
	var rows []string
	for _, c := range cases {
		rows = append(rows, e.row(c))
	}
	data["Rows"] = rows
	command, err := e.build(ctx, fill("go-edge-probe.tmpl", data))
	return command, func() {}, err
}

func (e *goEdge) resultColumns(cases []testCase) []goResult {
	var columns []goResult
	for i, s := range e.results {
		suffix := ""
		if i > 0 {
			suffix = strconv.Itoa(i + 1)
		}
		r := goResult{Got: "got" + suffix, Want: "want" + suffix, Type: s.goType(), Verb: "%+v"}
		r.Printed = slices.ContainsFunc(cases, func(c testCase) bool {
			if !returned(c) {
				return false
			}
			_, exact := fromTree(s, *c.Results[i].Tree, false)
			return !exact
		})
		switch r.Differs = r.Got + " != tt." + r.Want; {
		case r.Printed:
			r.Type, r.Verb = "string", "%q"
		case s.Kind == stringKind || s.Kind == optionalKind && s.Elem.Kind == bytesKind:
			r.Verb = "%q"
		case s.Kind == floatKind:
			r.Differs += fmt.Sprintf(" && !(math.IsNaN(float64(%s)) && math.IsNaN(float64(tt.%s)))", r.Got, r.Want)
		}
		if !r.Printed && !s.numeric() && s.Kind != stringKind && s.Kind != boolKind {
			r.Differs = "!reflect.DeepEqual(" + r.Got + ", tt." + r.Want + ")"
		}
		columns = append(columns, r)
	}
	return columns
}

func (e *goEdge) table(cases []testCase) (string, error) {
	columns, skips := e.resultColumns(cases), false
	var rows []string
	for i := range cases {
		c := &cases[i]
		row, remark := e.row(*c), ""
		wants := e.wants(c, columns)
		switch {
		case c.skip() != "":
			row, skips = row+", skip: "+goString(c.skip()), true
		case c.Outcome == report.CaseRejected:
			row, remark = row+", wantErr: true", " // "+comment(c.Message)
		case c.doubt != "":
			row, remark = row+wants, " // REVIEW: "+c.doubt
		default:
			row += wants
		}
		rows = append(rows, "{"+row+"},"+remark)
	}
	data := e.data(columns)
	data["Rows"], data["Skips"] = rows, skips
	return e.finish(fill("go-edge.tmpl", data))
}

// wants records the results of a case that returned, and spells their fields.
func (e *goEdge) wants(c *testCase, columns []goResult) string {
	if !returned(*c) {
		return ""
	}
	fields, all := "", []string{}
	for i, r := range columns {
		spelled := goString(c.Results[i].Text)
		if v, _ := fromTree(e.results[i], *c.Results[i].Tree, false); !r.Printed {
			spelled = spellGo(e.results[i], v)
		} else if c.Results[i].Varies {
			c.record("")
			return ""
		}
		fields, all = fields+", "+r.Want+": "+spelled, append(all, spelled)
	}
	if e.fallible {
		all = append(all, "nil")
	}
	c.record(strings.Join(all, ", "))
	return fields
}
