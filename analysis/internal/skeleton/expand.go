package skeleton

import (
	"cmp"
	"embed"
	"path"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/org/dtplan-action/internal/catalog"
)

//go:embed templates
var templates embed.FS

// Marks that the template's functions leave for tidy. Neither can come from the project: plain drops them.
const (
	// sameIndent breaks a line, and keeps its indentation.
	sameIndent = "\x01"
	// nothing removes a line that holds nothing else.
	nothing = "\x02"
)

// parsed holds each language's frame with each family's body, by the path of the body.
var parsed sync.Map

// frame returns a template whose functions are the draft's.
func (d *draft) frame() (*template.Template, error) {
	folder := "templates/" + d.dialect.templates + "/"
	body := folder + cmp.Or(d.family.body, d.family.name) + ".tmpl"
	frame := folder + "frame.tmpl"
	if d.family.name == catalog.Outline {
		frame = body
	}
	shared, ok := parsed.Load(body)
	if !ok {
		// An empty draft only names the functions, so the cache holds on to nobody's source.
		fresh, err := template.New(path.Base(frame)).Funcs(new(draft).functions()).ParseFS(templates, frame, body)
		if err != nil {
			return nil, err
		}
		shared, _ = parsed.LoadOrStore(body, fresh)
	}
	mine, err := shared.(*template.Template).Clone()
	if err != nil {
		return nil, err
	}
	return mine.Funcs(d.functions()), nil
}

func (d *draft) functions() template.FuncMap {
	return template.FuncMap{
		"is":      func(trait string) bool { return d.traits[trait] },
		"has":     func(slot string) bool { return d.guesses[slot] != "" },
		"records": func() bool { return d.Check() != "" },
		"family":  func() string { return d.family.name },
		"tiers":   func() []Tier { return Tiers },
		"typed":   d.typed,
		"todo":    d.todo,
		"code":    d.code,
		"fill":    d.fill,
	}
}

// expand runs the templates twice, since the skip at the top names the holes that the rest turns out to have.
func (d *draft) expand() (string, error) {
	frame, err := d.frame()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for range 2 {
		text.Reset()
		if err := frame.Execute(&text, d); err != nil {
			return "", err
		}
	}
	return tidy(text.String()), nil
}

// todo marks a hole, unless it is settled. The hole runs from here to the next blank line.
func (d *draft) todo(hole string) string {
	if d.settled[hole] {
		return nothing
	}
	if !slices.Contains(d.Open, hole) {
		d.Open = append(d.Open, hole)
	}
	lines := wrap(d.dialect.comment, "TODO("+hole+"): "+d.ask(hole)+".")
	switch e := d.request.Experiment; hole {
	case "build":
		lines = append(lines, d.opening()...)
	case "provoke":
		lines = append(lines, d.labelled([2]string{"Workload: ", e.Workload}, [2]string{"Fault: ", e.Faults})...)
	case "check":
		lines = append(lines, d.labelled([2]string{"Oracle: ", e.Oracle}, [2]string{"Fail too if the fault never landed. Evidence that it did: ", e.Landed})...)
	}
	return strings.Join(lines, sameIndent)
}

// labelled makes comment lines of each label and text, unless the text is empty.
func (d *draft) labelled(parts ...[2]string) []string {
	var lines []string
	for _, part := range parts {
		if part[1] != "" {
			lines = append(lines, wrap(d.dialect.comment, part[0]+part[1])...)
		}
	}
	return lines
}

// code gives the guess for a slot. The fallback stands in for none, and follows one that is only a comment.
func (d *draft) code(slot, fallback string) string {
	guess := d.guesses[slot]
	lastLine := guess[strings.LastIndex(guess, "\n")+1:]
	if guess == "" || strings.HasPrefix(lastLine, d.dialect.comment) {
		guess = strings.Trim(guess+"\n"+fallback, "\n")
	}
	return nothing + strings.ReplaceAll(guess, "\n", sameIndent)
}

// fill gives the body of a function that is a hole.
func (d *draft) fill(slot string, parameters ...string) string {
	body := d.code(slot, d.dialect.stub(parameters))
	for _, name := range parameters {
		// A strict compiler refuses a parameter that is never used.
		if d.traits["typed"] && !matches(`\b%s\b`, name, codeOnly(strings.ReplaceAll(body, sameIndent, "\n"), `/\*.*?\*/|//`)) {
			body = "void " + name + ";" + sameIndent + body
		}
	}
	return body
}

// typed gives a type annotation in the languages that share their templates with an untyped one.
func (d *draft) typed(annotation string) string {
	if d.traits["typed"] {
		return annotation
	}
	return ""
}

// Skip is the reason for skipping. It holds none of the project's text.
func (d *draft) Skip() string {
	last := "remove this skip"
	if d.dialect.templates == "script" {
		last = "empty this string"
	}
	return "open holes: " + strings.Join(d.Open, ", ") + "; fill in each TODO, then " + last
}

// aim is left out where no hole is open, as the reader then has nothing to steer, and where the holes say it all.
func (d *draft) aim() string {
	if len(d.Open) == 0 || d.family.name == catalog.Outline || d.traits["contest"] {
		return ""
	}
	return d.request.Aim
}

// Doc is the comment above the test.
func (d *draft) Doc() string {
	lines := d.labelled([][2]string{{"Promise: ", d.request.Claim}, {"Risk: ", d.request.Risk}, {"Aim: ", d.aim()}, {"Test: ", d.family.does}}...)
	lines = append(lines, d.dialect.comment+" Run: "+plain(d.run))
	return strings.Join(lines, sameIndent)
}

func tidy(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == nothing {
			continue
		}
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		out.WriteString(strings.NewReplacer(sameIndent, "\n"+indent, nothing, "").Replace(line))
	}
	return strings.TrimSpace(out.String()) + "\n"
}
