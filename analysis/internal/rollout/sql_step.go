package rollout

import (
	"slices"
	"strings"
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

func sqlSteps(statements []clause) []step {
	var steps []step
	for _, statement := range statements {
		steps = append(steps, statementSteps(statement)...)
	}
	return steps
}

func statementSteps(c clause) []step {
	// Inside a DO block, a statement follows BEGIN or THEN.
	if c.starts("do") || c.starts("begin") || c.starts("if") || c.starts("else") {
		for len(c) > 0 && !c.starts("alter") && !c.starts("drop") && !c.starts("create") {
			c = c[1:]
		}
	}
	if len(c) == 0 {
		return nil
	}
	at := step{line: c[0].line}
	var steps []step
	switch {
	case c.take("create"):
		return creationSteps(c, at)
	case c.take("alter", "table"):
		at.table = c.name()
		for _, part := range c.split() {
			at.line = part[0].line
			steps = append(steps, alterationSteps(part, at)...)
		}
	case c.take("drop", "table"):
		for _, part := range c.split() {
			at.table = part.name()
			steps = append(steps, at.as(dropName, ""))
		}
	case c.take("rename", "table"):
		for _, part := range c.split() {
			at.table = part.name()
			part.take("to")
			steps = append(steps, at.renamed("", part.name()))
		}
	}
	return steps
}

func creationSteps(c clause, at step) []step {
	c.take("or", "replace")
	c.takeAny("temp", "temporary", "unlogged", "materialized", "virtual")
	if c.takeAny("table", "view") {
		at.table = c.name()
		return []step{at.as(createTable, "")}
	}
	unique := c.take("unique")
	if !c.take("index") {
		return nil
	}
	build := buildIndex
	if c.take("concurrently") {
		build = buildIndexOnline
	}
	c.seek("on")
	at.table = c.name()
	if unique {
		return []step{at.as(build, ""), at.as(addUnique, "")}
	}
	return []step{at.as(build, "")}
}

func alterationSteps(c clause, at step) []step {
	switch {
	case c.take("add"):
		return additionSteps(c, at)
	case c.take("rename", "to"), c.take("rename", "as"):
		return []step{at.renamed("", c.name())}
	case c.take("rename") && c.takeColumn(), c.take("change") && c.takeColumn():
		column := c.name()
		c.take("to")
		if to := c.name(); to != "" && !strings.EqualFold(to, column) {
			return []step{at.renamed(column, to)}
		}
	case c.take("drop") && c.takeColumn():
		if column := c.name(); column != "" {
			return []step{at.as(dropName, column)}
		}
	case c.take("alter") && c.takeColumn():
		switch column := c.name(); {
		case c.take("set", "not", "null"):
			return []step{at.as(setRequired, column)}
		case c.take("set", "default"):
			return []step{at.as(setDefault, column)}
		case c.take("drop", "default"):
			return []step{at.as(dropDefault, column)}
		case c.take("type"), c.take("set", "data", "type"):
			// Widening a string changes only the catalog.
			if !c.takeAny("text", "varchar", "character") {
				return []step{at.as(changeType, column)}
			}
		}
	}
	return nil
}

// takeColumn consumes the optional word COLUMN, and reports whether a column's name comes next.
func (c *clause) takeColumn() bool {
	others := []string{"constraint", "index", "key", "primary", "foreign", "unique", "check", "partition", "fulltext", "spatial", "exclude"}
	return c.take("column") || !slices.ContainsFunc(others, func(word string) bool { return c.starts(word) })
}

func additionSteps(c clause, at step) []step {
	if !c.takeColumn() {
		if c.has("unique") && !c.has("using", "index") {
			return []step{at.as(addUnique, "")}
		}
		return nil
	}
	column := c.name()
	filled := slices.ContainsFunc([]string{"default", "generated", "serial", "bigserial", "auto_increment", "identity", "as"},
		func(word string) bool { return c.has(word) })
	switch {
	case column == "":
		return nil
	case !c.has("not", "null") || c.has("is", "not", "null"):
		return []step{at.as(addColumn, column)}
	case filled:
		return []step{at.as(addFilled, column)}
	}
	return []step{at.as(addRequired, column)}
}
