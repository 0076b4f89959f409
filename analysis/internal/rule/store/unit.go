// Package store holds the rules about what a database, a key-value store or a disk is relied on for.
package store

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/analysis/internal/sqlscan"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// A unit is a named piece of a file that can hold safeguards: a function, a constant, a query of a .sql file or a Lua
// script. Builders put a statement together from many strings, so safeguards are counted over the unit, not the statement.
type unit struct {
	file, name    string
	line, endLine int
	// function is nil for a unit that is no function.
	function   *syntax.Func
	safeguards []safeguard
	// work counts what the safeguards protect: the verbs of SQL and the commands of a script.
	work map[string]int
	// names counts the names in its code.
	names map[string]int
	// writes holds what the unit changes, each as in "UPDATE jobs", and reads what it selects from.
	writes, reads []target
	// holes counts the computed parts of its SQL that could be a whole clause.
	holes int
	// calls maps the names that it calls to their receivers.
	calls     map[string]string
	callCount int
}

// target is the verb and table of a statement, or the key of a Redis command.
type target struct {
	text string
	line int
}

// A safeguard is a clause, an option or a check that keeps concurrent or repeated work right.
type safeguard struct {
	// form is that of the catalog. key tells two of a form apart, such as by their column.
	form, key string
	// text is the safeguard as written.
	text string
	line int
	// protects is an entry of the unit's work or, in code, one of its names. If that goes too, nothing is left unprotected.
	protects string
	// inCode marks a call or an option, as opposed to text for the store.
	inCode bool
}

func newUnit(file, name string, line, endLine int) *unit {
	return &unit{
		file: file, name: name, line: line, endLine: endLine,
		work: map[string]int{}, names: map[string]int{}, calls: map[string]string{},
	}
}

func (u *unit) count(s safeguard) int {
	n := 0
	for _, own := range u.safeguards {
		if own.form == s.form && own.key == s.key {
			n++
		}
	}
	return n
}

// find returns the unit's first safeguard of a form.
func (u *unit) find(form string) (safeguard, bool) {
	if i := slices.IndexFunc(u.safeguards, func(s safeguard) bool { return s.form == form }); i >= 0 {
		return u.safeguards[i], true
	}
	return safeguard{}, false
}

func (u *unit) site(role string, line int, text string, base bool) finding.Site {
	at := report.Evidence{File: u.file, Line: line, Base: base}
	if u.function != nil {
		at.Function = u.function.FullName()
	}
	return finding.Site{Role: role, Evidence: at, Func: u.function, Code: text}
}

// unitsOf reads a file of one side. One that is absent, generated or unreadable has none.
func unitsOf(tree *source.Tree, file string) []*unit {
	switch strings.ToLower(path.Ext(file)) {
	case ".sql":
		text, _ := tree.Text(file)
		return queriesOf(file, string(text))
	case ".lua":
		text, err := tree.Text(file)
		if err != nil {
			return nil
		}
		u := newUnit(file, path.Base(file), 1, bytes.Count(text, []byte("\n"))+1)
		u.readLua(string(text), 1)
		return []*unit{u}
	}
	if syntax.LanguageOf(file) == "" {
		return nil
	}
	parsed, err := tree.File(file)
	if err != nil || parsed.Generated {
		return nil
	}
	return declarationsOf(parsed)
}

func declarationsOf(file *syntax.File) []*unit {
	var units []*unit
	variable := func(name string, v syntax.Var) {
		if v.Value != nil {
			u := newUnit(file.Path, name, v.Line, v.Line)
			u.readCode(file, v.Value, nil)
			units = append(units, u)
		}
	}
	for _, v := range file.Vars {
		variable(v.Name, v)
	}
	for _, t := range file.Types {
		u := newUnit(file.Path, t.Name, t.Line, t.Line)
		u.readCode(file, nil, t.Attributes)
		units = append(units, u)
		for _, field := range t.Fields {
			variable(t.Name+"."+field.Name, field)
		}
	}
	for _, f := range file.Funcs {
		if !f.Test {
			u := newUnit(file.Path, f.FullName(), f.Line, f.EndLine)
			u.function = f
			u.readCode(file, f.Body(), f.Attributes)
			units = append(units, u)
		}
	}
	includeClauses(units)
	return units
}

// includeClauses gives each statement the safeguards of the constants and helpers that it names, where those hold a
// clause and no statement of their own.
func includeClauses(units []*unit) {
	for _, clause := range units {
		if len(clause.safeguards) == 0 || clause.hasStatement() {
			continue
		}
		name := clause.name[strings.LastIndexByte(clause.name, '.')+1:]
		for _, u := range units {
			if _, called := u.calls[name]; u.hasStatement() && (called || u.names[name] > 0) {
				u.safeguards = append(u.safeguards, slices.DeleteFunc(slices.Clone(clause.safeguards), func(s safeguard) bool { return s.inCode })...)
			}
		}
	}
}

func (u *unit) hasStatement() bool { return u.work["select"]+u.work["write"]+u.work["script"] > 0 }

// queryName matches the comment by which sqlc, yesql and their like name the query that follows.
var queryName = regexp.MustCompile(`(?m)^--\s*:?name:?\s+([\w-]+)`)

// queriesOf splits a .sql file at its named queries or, with none, into its statements.
func queriesOf(file, text string) []*unit {
	var units []*unit
	add := func(name string, statements []sqlscan.Clause) {
		if len(statements) > 0 {
			last := statements[len(statements)-1]
			u := newUnit(file, name, statements[0][0].Line, last[len(last)-1].Line)
			u.readSQL(statements)
			units = append(units, u)
		}
	}
	marks := queryName.FindAllStringSubmatchIndex(text, -1)
	line, counted := 1, 0
	for i, mark := range marks {
		end := len(text)
		if i+1 < len(marks) {
			end = marks[i+1][0]
		}
		line, counted = line+strings.Count(text[counted:mark[0]], "\n"), mark[0]
		add(text[mark[2]:mark[3]], sqlscan.Statements(text[mark[0]:end], line))
	}
	if len(marks) == 0 {
		for _, statement := range sqlscan.Statements(text, 1) {
			add(opening(statement), []sqlscan.Clause{statement})
		}
	}
	return units
}

// opening names a statement by its first words, as in "CREATE TABLE jobs".
func opening(statement sqlscan.Clause) string {
	const most = 6
	var words []string
	for rest := statement; len(rest) > 0 && len(words) < most && !rest.Starts("(") && !rest.Starts("set"); rest = rest[1:] {
		if !rest.Starts("unique") {
			words = append(words, rest[0].Text)
		}
	}
	return strings.Join(words, " ")
}
