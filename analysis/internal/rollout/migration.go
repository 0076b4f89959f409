package rollout

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/sqlscan"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	migrationFolder = regexp.MustCompile(`(?i)migrat|alembic|(^|/)(deltas?|changelogs?|upgrades?|evolutions)/`)
	numberedFile    = regexp.MustCompile(`(?i)(^|/)v?\d[^/]*(/(up|migration))?\.sql$`)
	undoFile        = regexp.MustCompile(`(?i:[/._-](down|undo|rollback|revert)([._-]\w+)?\.\w+$|/down/)|/U\d[^/]*__`)
	// A database inside the process has no second version running against it.
	embeddedDatabase = regexp.MustCompile(`(?i)sqlite`)
)

func isMigration(file string) bool {
	sql := extension(file) == ".sql" || extension(strings.TrimSuffix(file, path.Ext(file))) == ".sql"
	if !sql && syntax.LanguageOf(file) == "" || undoFile.MatchString(file) || embeddedDatabase.MatchString(file) {
		return false
	}
	return migrationFolder.MatchString(file) || numberedFile.MatchString(file)
}

func checkMigrations(c *change) {
	// Steps that the base has too have only moved, as when migrations are renumbered or squashed.
	known := map[step]bool{}
	var steps []step
	for _, file := range c.paths {
		if !isMigration(file) {
			continue
		}
		old, now := c.migration(file)
		for _, s := range old {
			s.line = 0
			known[s] = true
		}
		for _, s := range now {
			s.file = file
			steps = append(steps, s)
		}
	}
	steps = slices.DeleteFunc(steps, func(s step) bool {
		s.file, s.line = "", 0
		return known[s] || s.table == ""
	})
	judge := migrationJudge{change: c, online: map[string]*report.Evidence{}}
	for _, s := range lasting(steps) {
		judge.step(s)
	}
}

// migration returns the steps of both sides of a file.
func (c *change) migration(file string) (old, now []step) {
	if syntax.LanguageOf(file) != "" {
		if parsed, err := c.before.File(file); err == nil {
			old = codeSteps(parsed)
		}
		if parsed, err := c.after.File(file); err == nil {
			now = codeSteps(parsed)
		}
		return old, now
	}
	oldText, _ := c.text(c.before, file)
	newText, _ := c.text(c.after, file)
	return sqlSteps(sqlscan.Statements(oldText, 1)), sqlSteps(sqlscan.Statements(newText, 1))
}

// lasting leaves out the steps that the previous version cannot notice: those on what the change itself creates, and
// removals that it makes good, as when a table is rebuilt or a view takes its place.
func lasting(steps []step) []step {
	type name struct{ table, column string }
	nameOf := func(table, column string) name { return name{strings.ToLower(table), strings.ToLower(column)} }
	created, defaulted := map[name]action{}, map[name]bool{}
	for _, s := range steps {
		switch own := nameOf(s.table, s.column); s.action {
		case createTable, addColumn, addFilled, addRequired:
			created[own], defaulted[own] = s.action, s.action == addFilled
		case setDefault, dropDefault:
			defaulted[own] = s.action == setDefault
		case renameName:
			if s.column == "" {
				created[nameOf(s.to, "")] = s.action
			} else {
				created[nameOf(s.table, s.to)] = s.action
			}
		}
	}
	var kept []step
	for _, s := range steps {
		own := nameOf(s.table, s.column)
		_, newTable := created[nameOf(s.table, "")]
		how, newColumn := created[own]
		switch {
		case newTable:
		case s.action == dropDefault && newColumn && how == addFilled, s.action == setRequired && newColumn && how == addColumn:
			if !defaulted[own] {
				kept = append(kept, s.as(addRequired, s.column))
			}
		case s.action == addRequired, s.action == setRequired:
			if !defaulted[own] {
				kept = append(kept, s)
			}
		case !newColumn:
			kept = append(kept, s)
		}
	}
	return kept
}

// migrationJudge turns steps into findings.
type migrationJudge struct {
	*change
	uses *mentions
	// online holds, for each folder, an earlier migration that builds an index without blocking, or nil.
	online map[string]*report.Evidence
}

func (j *migrationJudge) step(s step) {
	name := strings.TrimSuffix(s.table+"."+s.column, ".")
	add := func(rule, form string, more ...finding.Site) {
		values := facts{"name": name, "table": s.table, "column": s.column, "to": s.to}
		j.add(rule, form, name, values, slices.Insert(more, 0, site("step", inHead(s.file, s.line)))...)
	}
	switch s.action {
	case dropName, renameName:
		if j.uses == nil {
			j.uses = j.removedMentions()
		}
		// A drop may end a removal that was spread over releases. A renaming cannot: one version has each name.
		use, used := j.uses.find(s.table, s.column)
		switch {
		case used && s.action == renameName:
			add("migration-removes-name", "renamed-in-use", site("use", use))
		case used:
			add("migration-removes-name", "in-use", site("use", use))
		case s.action == renameName:
			add("migration-removes-name", "renamed")
		default:
			add("migration-removes-name", "")
		}
	case addRequired:
		add("migration-rejects-writes", "")
	case setRequired:
		add("migration-rejects-writes", "existing")
	case addUnique:
		add("migration-rejects-writes", "unique")
	case changeType:
		add("migration-locks-table", "type")
	case buildIndex:
		if other := j.onlineIndex(path.Dir(s.file)); other != nil {
			add("migration-locks-table", "unlike-others", site("other", *other))
		} else {
			add("migration-locks-table", "")
		}
	}
}

// onlineIndex looks for the project's habit in the latest migrations of a folder.
func (j *migrationJudge) onlineIndex(folder string) *report.Evidence {
	if found, ok := j.online[folder]; ok {
		return found
	}
	j.online[folder] = nil
	const latest = 40
	entries, _ := fs.ReadDir(j.before.FS, folder) // A new folder has no habits.
	for _, entry := range slices.Backward(entries[max(0, len(entries)-latest):]) {
		file := path.Join(folder, entry.Name())
		if extension(file) != ".sql" || !isMigration(file) {
			continue
		}
		text, _ := j.before.Text(file) // Nor has a file that cannot be read.
		for _, s := range sqlSteps(sqlscan.Statements(string(text), 1)) {
			if s.action == buildIndexOnline {
				found := inBase(file, s.line)
				j.online[folder] = &found
				return &found
			}
		}
	}
	return nil
}
