package rollout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/sqlscan"
	"github.com/org/dtplan-action/internal/syntax"
)

var undoName = regexp.MustCompile(`(?i:^down|rollback|^revert|^reverse|^backward|^undo)|Down`)

// codeSteps reads a migration written with Alembic, Django, Knex or Sequelize, or as SQL in the strings of any language.
func codeSteps(file *syntax.File) []step {
	var steps []step
	for _, function := range file.Funcs {
		if !undoName.MatchString(function.Name) && !function.Test {
			steps = nodeSteps(steps, function.Body(), "")
		}
	}
	values := slices.Clone(file.Vars)
	for _, declared := range file.Types {
		values = append(values, declared.Fields...)
	}
	for _, v := range values {
		if !undoName.MatchString(v.Name) && !v.Value.Is(syntax.Closure) {
			steps = nodeSteps(steps, v.Value, "")
		}
	}
	return steps
}

// nodeSteps appends what n does. table is the one that an enclosing call or block alters.
func nodeSteps(steps []step, n *syntax.Node, table string) []step {
	switch {
	case n == nil, n.Is(syntax.Pair) && undoName.MatchString(n.Kid(0).String()):
		return steps
	case n.Is(syntax.String):
		return append(steps, sqlSteps(sqlscan.Statements(strings.ReplaceAll(n.Text, `\n`, " "), n.Line))...)
	case n.Is(syntax.With) && n.Kid(0).Last() == "batch_alter_table":
		table = stringArgument(n.Kid(0), 0, "table_name")
	case n.Is(syntax.Call):
		switch n.Last() {
		case "alterTable", "table":
			table = stringArgument(n, 0, "")
		case "createTable":
			table = ""
		case "SeparateDatabaseAndState":
			return nodeSteps(steps, argument(n, 0, "database_operations"), "")
		case "RunSQL":
			return nodeSteps(steps, argument(n, 0, "sql"), "")
		}
		steps = append(steps, callSteps(n, table)...)
	}
	for _, kid := range n.Kids {
		steps = nodeSteps(steps, kid, table)
	}
	return steps
}

func callSteps(call *syntax.Node, table string) []step {
	at, next := step{table: table, line: call.Line}, 0
	take := func(keyword string) string {
		next++
		return stringArgument(call, next-1, keyword)
	}
	onTable := func(keyword string) step {
		if table == "" {
			at.table = take(keyword)
		}
		return at
	}
	switch call.Last() {
	case "create_table", "createTable", "CreateModel":
		return []step{onTable("name").as(createTable, "")}
	case "drop_table", "dropTable", "dropTableIfExists", "DeleteModel":
		return []step{onTable("name").as(dropName, "")}
	case "rename_table", "renameTable", "RenameModel":
		return []step{onTable("old_name").renamed("", take("new_name"))}
	case "drop_column", "dropColumn", "removeColumn", "RemoveField":
		return ifNamed(onTable("model_name").as(dropName, take("name")))
	case "renameColumn", "RenameField":
		return ifNamed(onTable("model_name").renamed(take("old_name"), take("new_name")))
	case "add_column":
		at = onTable("table_name")
		column := argument(call, next, "column")
		if isFalse(column, "nullable") && argument(column, -1, "server_default") == nil {
			return ifNamed(at.as(addRequired, stringArgument(column, 0, "name")))
		}
		return ifNamed(at.as(addColumn, stringArgument(column, 0, "name")))
	case "AddField":
		// Django applies default= once and then drops it from the table. Only db_default= stays.
		field := argument(call, 2, "field")
		if field.Is(syntax.Call) && field.Last() != "ManyToManyField" && field.Last() != "GeneratedField" &&
			argument(field, -1, "null").String() != "true" && argument(field, -1, "db_default") == nil && fillsOldRows(field) {
			return ifNamed(onTable("model_name").as(addRequired, take("name")))
		}
	case "alter_column":
		return alembicAlteration(call, onTable("table_name").as(addColumn, take("column_name")))
	}
	return nil
}

// fillsOldRows reports whether Django has a value for the rows that are there. Without one, the step can only be about a
// table that Django does not manage.
func fillsOldRows(field *syntax.Node) bool {
	return slices.ContainsFunc([]string{"default", "blank", "auto_now", "auto_now_add"}, func(keyword string) bool {
		return argument(field, -1, keyword) != nil
	})
}

func alembicAlteration(call *syntax.Node, at step) []step {
	switch to := stringArgument(call, -1, "new_column_name"); {
	case to != "":
		return ifNamed(at.renamed(at.column, to))
	case isFalse(call, "nullable") && argument(call, -1, "server_default") == nil && !isFalse(call, "existing_nullable"):
		return ifNamed(at.as(setRequired, at.column))
	}
	return nil
}

// ifNamed drops a step on a column whose name is computed.
func ifNamed(s step) []step {
	if s.column == "" {
		return nil
	}
	return []step{s}
}

// argument returns a call's argument by keyword or else by position, or nil.
func argument(call *syntax.Node, position int, keyword string) *syntax.Node {
	if !call.Is(syntax.Call) {
		return nil
	}
	for _, given := range call.Kids[1:] {
		if given.Is(syntax.Pair) && given.Kid(0).String() == keyword {
			return given.Kid(1)
		}
	}
	if given := call.Kid(position + 1); position >= 0 && !given.Is(syntax.Pair) {
		return given
	}
	return nil
}

func stringArgument(call *syntax.Node, position int, keyword string) string {
	if given := argument(call, position, keyword); given.Is(syntax.String) && len(given.Kids) == 0 {
		return given.Text
	}
	return ""
}

func isFalse(call *syntax.Node, keyword string) bool {
	return argument(call, -1, keyword).String() == "false"
}
