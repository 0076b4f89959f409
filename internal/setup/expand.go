package setup

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	expression = regexp.MustCompile(`(?s)\$\{\{(.*?)\}\}`)
	literal    = regexp.MustCompile(`^'[^']*'$`)
	reference  = regexp.MustCompile(`^(?:matrix|inputs|env)(?:\.[\w-]+)+$`)
)

// A matrix has at most 256 legs. Lookups are bounded too, as a value may refer to itself.
const mostValues, mostLookups = 256, 2000

// expand returns what a job's text can stand for, once its expressions are filled in. An expression whose values the
// workflows do not tell stays as it is, and known is then false.
func (w *workflow) expand(job *yaml.Node, text string) (values []string, known bool) {
	e := expansion{known: true}
	values = e.text(call{w, job}, text)
	return values, e.known
}

type expansion struct {
	known   bool
	lookups int
}

func (e *expansion) text(in call, text string) []string {
	values, done := []string{""}, 0
	for _, at := range expression.FindAllStringSubmatchIndex(text, -1) {
		choices := e.expression(in, text[at[2]:at[3]])
		if len(choices) == 0 {
			e.known, choices = false, []string{text[at[0]:at[1]]}
		}
		var longer []string
		for _, start := range values {
			for _, choice := range choices {
				longer = append(longer, start+text[done:at[0]]+choice)
			}
		}
		values, done = e.bounded(longer), at[1]
	}
	for i := range values {
		values[i] += text[done:]
	}
	return values
}

func (e *expansion) bounded(values []string) []string {
	slices.Sort(values)
	values = slices.Compact(values)
	fitting := slices.DeleteFunc(slices.Clone(values[:min(len(values), mostValues)]), func(value string) bool { return len(value) > largestFile/mostValues })
	e.known = e.known && len(fitting) == len(values)
	return fitting
}

// expression reads a value, or a choice of them as in "CONDITION && A || B".
func (e *expansion) expression(in call, source string) (values []string) {
	for choice := range strings.SplitSeq(source, "||") {
		operands := strings.Split(choice, "&&")
		result := strings.TrimSpace(operands[len(operands)-1])
		switch e.lookups++; {
		case literal.MatchString(result):
			values = append(values, strings.Trim(result, "'"))
		case reference.MatchString(result) && e.lookups <= mostLookups:
			values = append(values, e.reference(in, strings.Split(result, "."))...)
		default:
			return nil
		}
	}
	return e.bounded(values)
}

func (e *expansion) reference(in call, path []string) (values []string) {
	add := func(in call, node *yaml.Node) {
		// A list is a runner's labels.
		if node.Kind == yaml.MappingNode {
			e.known = false
		} else if !node.IsZero() {
			values = append(values, e.text(in, strings.Join(words(node), " "))...)
		}
	}
	switch w := in.from; path[0] {
	case "env":
		add(in, child(in.job, path...))
		add(in, child(w.root, path...))
	case "inputs":
		e.known = e.known && !w.runsOn("workflow_dispatch")
		for _, c := range w.calls {
			if given := child(c.job, "with", path[1]); given.IsZero() {
				add(in, child(w.root, "on", "workflow_call", "inputs", path[1], "default"))
			} else {
				add(c, given)
			}
		}
	case "matrix":
		matrix := child(in.job, "strategy", "matrix")
		axis, extra := child(matrix, path[1]), child(matrix, "include")
		e.known = e.known && matrix.Value+axis.Value+extra.Value == ""
		for _, value := range axis.Content {
			add(in, child(value, path[2:]...))
		}
		for _, leg := range extra.Content {
			add(in, child(leg, path[1:]...))
		}
	}
	return values
}
