// Package skeleton turns a scenario into a test file in the project's own language and test framework.
package skeleton

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Request is one scenario to write a test for.
type Request struct {
	// Func holds Place. It is nil outside any function, as in a migration, and the test then goes beside the nearest source file.
	Func, Peer *syntax.Func
	Place      report.Place
	// Subjects names the locks, fields and calls at the heart of the hypothesis.
	Subjects []string
	// Family and Variant pick the stock test. With no family, or the variant catalog.Outline, Experiment is outlined instead.
	Family, Variant string
	Experiment      catalog.Experiment
	// Example is a test of the project whose set-up this one should follow, or nil.
	Example *syntax.Func
	// Base may be nil. With it, a test of mixed formats can spell out the old format.
	Base, Head *source.Tree
	// Plan is the path of the saved document, and Scenario an id such as S1.
	Plan, Scenario string
	// Claim is the promise at stake and Risk the hypothesis. Either may be empty.
	Claim, Risk string
	// Aim is what the plan says that the scenario must try, or empty. The family's workload is only a frame for it.
	Aim string
	// Taken holds the files of the plan's earlier skeletons.
	Taken []string
}

// Skeleton is a test file.
type Skeleton struct {
	// File is the path from the repository root. The head has no such file, unless this same scenario wrote it.
	File   string
	Source string
	// Test names the test that tries the hypothesis, and Control one that passes either way, or is empty.
	Test, Control string
	// Run is the shell line that runs the test from the repository root.
	Run string
	// Holes says what the author must still supply. With none, the test runs as it is.
	Holes []string
	// Check holds the flags with which dtplan check judges the recorded history, or is empty if none is recorded.
	Check string
}

// ErrNoLanguage means that the repository has no code in a language for which tests can be written.
var ErrNoLanguage = errors.New("no source file in a supported language is near this change")

// dialect is how tests are written in one language.
type dialect struct {
	languages []syntax.Language
	// templates is a folder that holds a frame and one file for each family.
	templates string
	// comment starts a comment line.
	comment string
	// place picks the file and the test's name. It is called again, with a numbered name, if the file is taken.
	place func(d *draft, name []string)
	// command is the shell line that runs a file's tests, which have these names.
	command func(s *subject, file string, names ...string) string
	// fill guesses at the holes. fillOutline, which may be nil, does so for an outline.
	fill, fillOutline func(d *draft)
	// stub is the body of a hole with no guess. It is given the parameters that are in reach.
	stub func(parameters []string) string
	// finish may tidy the expanded template.
	finish func(d *draft, text string) (string, error)
}

var dialects = []dialect{goDialect, pythonDialect, scriptDialect, rustDialect, javaDialect}

// draft is a skeleton in the making. Templates read its exported fields.
type draft struct {
	*subject
	request Request
	family  family
	dialect dialect
	// traits pick among a family's variants.
	traits map[string]bool
	// guesses holds code by the name of its slot in the template.
	guesses map[string]string
	// settled holds the holes whose guesses are beyond doubt.
	settled map[string]bool

	// imports holds the paths of the packages that Go guesses use, by name.
	imports map[string]string

	// near is the existing test whose manner this one follows, or empty.
	near string

	file, run                 string
	Name, Package, Constraint string
	// Open lists the holes that are left, in the order of the file.
	Open []string
}

// Generate writes the test. After an error the scenario has no skeleton, and the error's text says why.
func Generate(request Request) (Skeleton, error) {
	kind, err := familyOf(request)
	if err != nil {
		return Skeleton{}, err
	}
	about, err := findSubject(request)
	if err != nil {
		return Skeleton{}, err
	}
	d := &draft{
		subject: about, request: request, family: kind, dialect: *dialectOf(about.home.Language),
		traits: traitsOf(request, kind, about), guesses: map[string]string{}, settled: map[string]bool{},
	}
	d.pickFile()
	if kind.name != catalog.Outline {
		d.dialect.fill(d)
	} else if d.dialect.fillOutline != nil {
		d.dialect.fillOutline(d)
	}
	text, err := d.expand()
	if err == nil && d.dialect.finish != nil {
		text, err = d.dialect.finish(d, text)
	}
	if err != nil {
		return Skeleton{}, fmt.Errorf("writing %s: %w", d.file, err)
	}
	written := Skeleton{File: d.file, Source: text, Run: d.run, Holes: []string{}, Check: d.Check()}
	for _, hole := range d.Open {
		written.Holes = append(written.Holes, hole+": "+d.ask(hole))
	}
	return written, nil
}

func dialectOf(language syntax.Language) *dialect {
	for i := range dialects {
		if slices.Contains(dialects[i].languages, language) {
			return &dialects[i]
		}
	}
	return nil
}

// Header says where the file came from.
func (d *draft) Header() string { return header(d.request.Plan, d.request.Scenario) }

const headerStart = "AUTO-GENERATED from "

func header(plan, scenario string) string {
	return plain(fmt.Sprintf("%s%s, scenario %s.", headerStart, plan, scenario))
}

// pickFile names the test after the function and the family's promise, with a number if that name is taken.
func (d *draft) pickFile() {
	name := append(d.nameWords(), strings.Fields(d.family.slug)...)
	d.dialect.place(d, name)
	for number := 2; d.taken(); number++ {
		d.dialect.place(d, append(slices.Clip(name), fmt.Sprint(number)))
	}
	d.run = d.dialect.command(d.subject, d.file, d.Name)
}

func (d *draft) taken() bool {
	if slices.Contains(d.request.Taken, d.file) {
		return true
	}
	if _, err := fs.Stat(d.head.FS, d.file); err == nil {
		text, _ := d.head.Text(d.file) // A file that cannot be read is not ours.
		return !strings.Contains(string(text), d.Header())
	}
	return d.home.Language == syntax.Go && goNames(d)[d.Name]
}

// Limit is how many callers may get in under one key.
func (d *draft) Limit() int {
	if d.traits["bounded"] {
		return 2
	}
	return 1
}

// Check returns the checker for the history, if this variant records one.
func (d *draft) Check() string {
	if d.family.name == concurrentCallers && !d.traits["counts"] {
		return ""
	}
	return d.family.check
}
