package rollout

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/sqlscan"
)

// step is one thing that a migration does to a table, in whichever language it is written.
type step struct {
	action        action
	table, column string
	// to is the new name, in a renaming.
	to   string
	file string
	line int
}

type action int

const (
	createTable action = iota
	addColumn
	addFilled // not null, with a default
	setDefault
	dropDefault
	dropName // of a column or, with none, of the table
	renameName
	addRequired
	setRequired
	addUnique
	changeType
	buildIndex
	buildIndexOnline
)

func (s step) as(a action, column string) step {
	s.action, s.column = a, column
	return s
}

func (s step) renamed(column, to string) step {
	s.to = to
	return s.as(renameName, column)
}

func sqlSteps(statements []sqlscan.Clause) []step {
	var steps []step
	for _, statement := range statements {
		steps = append(steps, statementSteps(statement)...)
	}
	return steps
}

func statementSteps(c sqlscan.Clause) []step {
	// Inside a DO block, a statement follows BEGIN or THEN.
	if c.Starts("do") || c.Starts("begin") || c.Starts("if") || c.Starts("else") {
		for len(c) > 0 && !c.Starts("alter") && !c.Starts("drop") && !c.Starts("create") {
			c = c[1:]
		}
	}
	if len(c) == 0 {
		return nil
	}
	at := step{line: c[0].Line}
	var steps []step
	switch {
	case c.Take("create"):
		return creationSteps(c, at)
	case c.Take("alter", "table"):
		at.table = c.Name()
		for _, part := range c.Split() {
			at.line = part[0].Line
			steps = append(steps, alterationSteps(part, at)...)
		}
	case c.Take("drop", "table"):
		for _, part := range c.Split() {
			at.table = part.Name()
			steps = append(steps, at.as(dropName, ""))
		}
	case c.Take("rename", "table"):
		for _, part := range c.Split() {
			at.table = part.Name()
			part.Take("to")
			steps = append(steps, at.renamed("", part.Name()))
		}
	}
	return steps
}

func creationSteps(c sqlscan.Clause, at step) []step {
	c.Take("or", "replace")
	c.TakeAny("temp", "temporary", "unlogged", "materialized", "virtual")
	if c.TakeAny("table", "view") {
		at.table = c.Name()
		return []step{at.as(createTable, "")}
	}
	unique := c.Take("unique")
	if !c.Take("index") {
		return nil
	}
	build := buildIndex
	if c.Take("concurrently") {
		build = buildIndexOnline
	}
	c.Seek("on")
	at.table = c.Name()
	if unique {
		return []step{at.as(build, ""), at.as(addUnique, "")}
	}
	return []step{at.as(build, "")}
}

func alterationSteps(c sqlscan.Clause, at step) []step {
	switch {
	case c.Take("add"):
		return additionSteps(c, at)
	case c.Take("rename", "to"), c.Take("rename", "as"):
		return []step{at.renamed("", c.Name())}
	case c.Take("rename") && takeColumn(&c), c.Take("change") && takeColumn(&c):
		column := c.Name()
		c.Take("to")
		if to := c.Name(); to != "" && !strings.EqualFold(to, column) {
			return []step{at.renamed(column, to)}
		}
	case c.Take("drop") && takeColumn(&c):
		if column := c.Name(); column != "" {
			return []step{at.as(dropName, column)}
		}
	case c.Take("alter") && takeColumn(&c):
		switch column := c.Name(); {
		case c.Take("set", "not", "null"):
			return []step{at.as(setRequired, column)}
		case c.Take("set", "default"):
			return []step{at.as(setDefault, column)}
		case c.Take("drop", "default"):
			return []step{at.as(dropDefault, column)}
		case c.Take("type"), c.Take("set", "data", "type"):
			// Widening a string changes only the catalog.
			if !c.TakeAny("text", "varchar", "character") {
				return []step{at.as(changeType, column)}
			}
		}
	}
	return nil
}

// takeColumn consumes the optional word COLUMN, and reports whether a column's name comes next.
func takeColumn(c *sqlscan.Clause) bool {
	others := []string{"constraint", "index", "key", "primary", "foreign", "unique", "check", "partition", "fulltext", "spatial", "exclude"}
	return c.Take("column") || !slices.ContainsFunc(others, func(word string) bool { return c.Starts(word) })
}

func additionSteps(c sqlscan.Clause, at step) []step {
	if !takeColumn(&c) {
		if c.Has("unique") && !c.Has("using", "index") {
			return []step{at.as(addUnique, "")}
		}
		return nil
	}
	column := c.Name()
	filled := slices.ContainsFunc([]string{"default", "generated", "serial", "bigserial", "auto_increment", "identity", "as"},
		func(word string) bool { return c.Has(word) })
	switch {
	case column == "":
		return nil
	case !c.Has("not", "null") || c.Has("is", "not", "null"):
		return []step{at.as(addColumn, column)}
	case filled:
		return []step{at.as(addFilled, column)}
	}
	return []step{at.as(addRequired, column)}
}
