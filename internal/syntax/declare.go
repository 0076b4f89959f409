package syntax

import (
	"context"
	"slices"
	"strings"
)

// open parses src, records its comments, and returns the root.
func (l *lowering) open(ctx context.Context, which grammar, src []byte) (*concrete, error) {
	parsed, err := parseConcrete(ctx, which, string(src), 1)
	if err != nil {
		return nil, err
	}
	l.file.Partial = parsed.partial
	l.readComments(parsed.comments)
	return parsed.root, nil
}

func (l *lowering) readComments(comments []rawComment) {
	l.docs = map[int]Comment{}
	var run []string
	next := 0
	flush := func() {
		if len(run) > 0 {
			l.docs[next] = docOf(run, next-len(run))
		}
		run = nil
	}
	for _, comment := range comments {
		if !comment.alone || comment.line != next {
			flush()
		}
		lines := commentLines(comment.text)
		for i, text := range lines {
			l.file.Comments = append(l.file.Comments, Comment{comment.line + i, text})
		}
		if comment.alone {
			run, next = append(run, lines...), comment.line+len(lines)
		}
	}
	flush()
}

func commentLines(text string) []string {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, "/*") {
		return []string{strings.TrimSpace(strings.TrimLeft(text, "/#!"))}
	}
	lines := strings.Split(strings.TrimSuffix(text[2:], "*/"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(line), "*"))
	}
	return lines
}

// docOf joins lines that start on the line first. Its Line is that of the first one with text.
func docOf(lines []string, first int) Comment {
	start := slices.IndexFunc(lines, func(line string) bool { return line != "" })
	if start < 0 {
		return Comment{}
	}
	return Comment{first + start, strings.TrimSpace(strings.Join(lines[start:], "\n"))}
}

// doc returns the comment right above the first of the nodes that has one.
func (l *lowering) doc(nodes ...*concrete) (string, int) {
	for _, c := range nodes {
		if c == nil {
			continue
		}
		if doc, ok := l.docs[c.line]; ok {
			return doc.Text, doc.Line
		}
	}
	return "", 0
}

// addFunc records f, which spans from the line of its name to the end of c.
func (l *lowering) addFunc(f *Func, name, c *concrete) *Func {
	f.Line, f.EndLine = c.line, max(c.endLine, c.line)
	if name != nil {
		f.Line = min(name.line, f.EndLine)
	}
	placed(f.body, f.Line)
	for _, parameter := range f.Params {
		placed(parameter.Value, f.Line)
	}
	l.file.Funcs = append(l.file.Funcs, f)
	return f
}

func (l *lowering) addType(name string, c *concrete) *Type {
	declared := &Type{Name: name, Line: c.line, EndLine: max(c.endLine, c.line)}
	l.file.Types = append(l.file.Types, declared)
	return declared
}

// variable describes a field, parameter or constant. Its type and value may be nil.
func (l *lowering) variable(c *concrete, name string, kind, value *concrete) Var {
	v := Var{Name: name, Type: typeText(kind), Line: c.line, Value: placed(l.optional(value), c.line)}
	v.Doc, _ = l.doc(c)
	return v
}

func typeText(c *concrete) string {
	return strings.TrimSpace(strings.TrimPrefix(c.compact(), ":"))
}

func results(c *concrete, nothing ...string) []Var {
	if c == nil || slices.Contains(nothing, typeText(c)) {
		return nil
	}
	return []Var{{Type: typeText(c), Line: c.line}}
}

// typeParameters names the type parameters that c declares.
func typeParameters(c *concrete) []string {
	var names []string
	for _, parameter := range c.get("type_parameters").parts() {
		for parameter != nil && !parameter.is("identifier", "type_identifier", "lifetime") {
			parameter = parameter.part(0)
		}
		if parameter != nil {
			names = append(names, parameter.text)
		}
	}
	return names
}

// attributes spells decorators or annotations without their sigil.
func attributes(all []*concrete) []string {
	var spelled []string
	for _, c := range all {
		spelled = append(spelled, strings.TrimPrefix(c.compact(), "@"))
	}
	return spelled
}

// adoptFields adds the fields that a constructor assigns, and completes those that were declared without a value.
func adoptFields(declared *Type, constructor *Func) {
	known, parameters := map[string]int{}, map[string]string{}
	for i, v := range declared.Fields {
		known[v.Name] = i
	}
	for _, v := range constructor.Params {
		parameters[v.Name] = v.Type
	}
	for n := range constructor.body.All() {
		if n.Kind != Assign || n.Text != "=" {
			continue
		}
		for i, target := range n.Kids[0].Kids {
			if target.Kind != Field || !target.Kid(0).Is(Name) || target.Kid(0).Text != constructor.Self {
				continue
			}
			if _, ok := known[target.Text]; !ok {
				known[target.Text] = len(declared.Fields)
				declared.Fields = append(declared.Fields, Var{Name: target.Text, Line: n.Line})
			}
			v, value := &declared.Fields[known[target.Text]], n.Kids[1].Kid(i)
			if v.Value == nil {
				v.Value = value
			}
			if v.Type == "" && value.Is(Name) {
				v.Type = parameters[value.Text]
			}
		}
	}
}

func isConstantName(name string) bool {
	return name == strings.ToUpper(name)
}
