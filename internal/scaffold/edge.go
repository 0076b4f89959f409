package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/constant"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
)

// signature is a function as its language's own tools see it.
type signature struct {
	// Params starts with the receiver of a method.
	Params []field
	// root is the project's folder.
	root string
	file testFile
	// number is the shape that is guessed for a number without a type.
	number shape
	// variations holds a setting for each further process in which the results have to be the same.
	variations []string
	// constant resolves a name in the function's body, or returns nil.
	constant func(name string) constant.Value
}

// edgeWriter is one language's part in Edge.
type edgeWriter interface {
	signature() signature
	// probe returns a command that calls the function with each case, as observe expects, and what clears up after it.
	probe(ctx context.Context, cases []testCase) (proc.Command, func(), error)
	// call spells a case's call.
	call(c testCase) string
	// table writes the test. It sets the Message of each case that returned, and marks those that it cannot record.
	table(cases []testCase) (string, error)
}

// Edge writes a table test of a pure function's edge cases, with the results that it gives today.
func Edge(ctx context.Context, r Request) (*report.Scaffold, error) {
	j, err := start(ctx, r, "edge")
	if err != nil {
		return nil, err
	}
	defer j.close()
	w, err := j.language().edge(ctx, j)
	if err != nil {
		return nil, err
	}
	doc := &report.Scaffold{}
	cases, err := j.explore(ctx, w, doc)
	if err != nil {
		return nil, err
	}
	text, err := w.table(cases)
	if err != nil {
		return nil, err
	}
	for _, c := range cases {
		doc.Cases = append(doc.Cases, report.ScaffoldCase{
			Name: c.name, Call: w.call(c), Outcome: c.Outcome, Result: c.summary(), Place: c.Place, Doubt: c.doubt,
		})
	}
	if !slices.ContainsFunc(cases, func(c testCase) bool { return c.skip() == "" }) {
		doc.Problem = "No case has a result that can be recorded, so every row is skipped."
	} else if !slices.ContainsFunc(cases, returned) {
		doc.Notes = append(doc.Notes, "The function accepted none of these inputs. Add a row with one that it accepts.")
	}
	return doc, j.deliver(ctx, w.signature().file, text, doc)
}

func returned(c testCase) bool { return c.Outcome == report.CaseReturned }

// explore makes the cases and calls the function with them.
func (j *job) explore(ctx context.Context, w edgeWriter, doc *report.Scaffold) ([]testCase, error) {
	s := w.signature()
	b, passed, err := j.readInputs(ctx, s, doc)
	if err != nil {
		return nil, err
	}
	cases, dropped := b.cases(s.Params, b.usual(s.Params, passed))
	j.logf("calling %s with %d cases", j.function.FullName(), len(cases))
	if err := j.try(ctx, w, cases); err != nil {
		return nil, err
	}
	// While the typical arguments are refused, most cases only meet that same refusal.
	if accepted := slices.IndexFunc(cases, returned); accepted > 0 && len(s.Params) > 1 {
		cases, dropped = b.cases(s.Params, cases[accepted].args)
		if err := j.try(ctx, w, cases); err != nil {
			return nil, err
		}
	}
	if dropped > 0 {
		doc.Notes = append(doc.Notes, fmt.Sprintf("%d more cases were left out, to keep the table to %d rows.", dropped, mostCases))
	}
	doubtOverflows(cases)
	for _, setting := range s.variations {
		if err := j.confirm(ctx, w, cases, setting); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

// readInputs completes the parameters' shapes, and returns what the body and the callers say of them.
func (j *job) readInputs(ctx context.Context, s signature, doc *report.Scaffold) (*bounds, map[string]constant.Value, error) {
	if len(s.Params) == 0 {
		return nil, nil, fmt.Errorf("%s takes no arguments, so it has no edge cases", j.where())
	}
	var names, guessed []string
	for _, p := range s.Params {
		if !p.Optional && !p.Shape.makeable() {
			return nil, nil, fmt.Errorf("%s takes %s of type %s, whose values cannot be made up; name a function that takes plain data",
				j.where(), p.Name, p.Shape.Name)
		}
		names = append(names, p.Name)
	}
	b, passed := readBounds(j.function, names, s.constant), examples(j.function, j.mentions(ctx, s.root))
	for _, p := range s.Params {
		if c := passed[p.Name]; c != nil && p.Shape.Kind == untypedKind {
			b.uses[p.Name] = append(b.uses[p.Name], map[bool]string{true: "+", false: "strip"}[isNumber(c)])
		}
		for _, path := range b.guess(p.Shape, p.Name, s.number) {
			guessed = append(guessed, report.Code(path))
		}
	}
	if len(guessed) > 0 {
		doc.Notes = append(doc.Notes, "Types were guessed for "+strings.Join(guessed, ", ")+". Annotations give better cases.")
	}
	return b, passed, j.vacant(s.file)
}

func (j *job) try(ctx context.Context, w edgeWriter, cases []testCase, env ...string) error {
	command, clear, err := w.probe(ctx, cases)
	if err != nil {
		return err
	}
	defer clear()
	command.Env = append(command.Env, env...)
	outcomes, err := j.observe(ctx, command, len(cases))
	if e, blocked := errors.AsType[effect](err); blocked {
		return j.refuse(w.call(cases[e.call]), e)
	}
	for i, o := range outcomes {
		cases[i].outcome = o
	}
	return err
}

// confirm calls the function again in another process, and gives up the results that then differ.
func (j *job) confirm(ctx context.Context, w edgeWriter, cases []testCase, setting string) error {
	again := slices.DeleteFunc(slices.Clone(cases), func(c testCase) bool { return !returned(c) })
	if len(again) == 0 {
		return nil
	}
	if err := j.try(ctx, w, again, setting); err != nil {
		return err
	}
	for i, c := range cases {
		if !returned(c) {
			continue
		}
		if !returned(again[0]) || cmp.Or(again[0].Results[0].Code, again[0].Results[0].Text) != cmp.Or(c.Results[0].Code, c.Results[0].Text) {
			cases[i].outcome = outcome{Outcome: report.CaseUnrecorded, Message: "the result differs from call to call"}
		}
		again = again[1:]
	}
	return nil
}

// doubtOverflows marks the cases in which a huge input turned the result negative. A -1 is taken for "not found".
func doubtOverflows(cases []testCase) {
	negative := func(c testCase) bool {
		return returned(c) && len(c.Results) > 0 && strings.HasPrefix(c.Results[0].Text, "-") && parseNumber(c.Results[0].Text) != nil
	}
	if !returned(cases[0]) || negative(cases[0]) {
		return
	}
	for i, c := range cases {
		// Python's and JavaScript's numbers do not wrap, and their probes send no tree.
		if c.huge && negative(c) && c.Results[0].Tree != nil && c.Results[0].Text != "-1" {
			cases[i].doubt = "a huge input gives a negative result, which may be an overflow"
		}
	}
}
