package store

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/sqlscan"
)

// clauses lists the safeguards that are a fixed run of words.
var clauses = []struct{ words, form, protects string }{
	{"for update", "row-lock", "select"},
	{"for no key update", "row-lock", "select"},
	{"updlock", "row-lock", "select"},
	{"skip locked", "skip-locked", "select"},
	{"lock table", "advisory-lock", "write"},
	{"pg_advisory_xact_lock", "advisory-lock", "write"},
	{"pg_try_advisory_xact_lock", "advisory-lock", "write"},
	{"pg_advisory_lock", "advisory-lock", "write"},
	{"pg_try_advisory_lock", "advisory-lock", "write"},
	{"level serializable", "isolation", "write"},
	{"level repeatable read", "snapshot", "write"},
	{"begin immediate", "isolation", "write"},
	{"on conflict", "conflict", "insert"},
	{"on duplicate key", "conflict", "insert"},
	{"insert or ignore", "conflict", "insert"},
	{"insert or replace", "conflict", "insert"},
	{"insert ignore", "conflict", "insert"},
	{"unique", "unique", "create"},
}

// columns says which safeguard a condition on a column is.
var columns = []struct {
	form string
	name *regexp.Regexp
}{
	{"state", regexp.MustCompile(`(^|_)(state|status)$`)},
	{"version", regexp.MustCompile(`^((row|lock|record)_?)?version$|(^|_)(revision|rev|etag|epoch|generation|fence|fencing_token)$`)},
	{"owner", regexp.MustCompile(`^(owner|holder|worker|executor|leader|lease|lock)(_?(id|token|owner|holder))?$|^(locked|claimed|picked|leased)_?by$`)},
	{"tenant", regexp.MustCompile(`^(tenant|org|organi[sz]ation|workspace|account|namespace)(_?id)?$`)},
}

// sqlReader walks the words of a unit's SQL.
type sqlReader struct {
	*unit
	// scope holds, for each open parenthesis, the statement and the clause that it is in.
	scopes []sqlScope
}

type sqlScope struct {
	verb, clause string
	// tested holds the columns that the present WHERE clause has tested.
	tested map[string]bool
}

func (u *unit) readSQL(statements []sqlscan.Clause) {
	for _, statement := range statements {
		r := sqlReader{u, []sqlScope{{verb: "write", tested: map[string]bool{}}}}
		var previous sqlscan.Clause
		for rest := statement; len(rest) > 0; previous, rest = rest, rest[1:] {
			r.follow(previous, rest)
			r.readClause(rest)
			r.readCondition(previous, rest)
		}
	}
	u.safeguards = slices.DeleteFunc(u.safeguards, u.needless)
}

// needless reports whether a clause is no safeguard where it stands: a plain query may list any rows.
func (u *unit) needless(s safeguard) bool {
	switch s.form {
	case "state", "version", "owner":
		return !s.inCode && u.work["update"]+u.work["delete"]+u.work["lock"] == 0
	}
	return false
}

// follow keeps track of the statement and the clause at the start of rest.
func (r *sqlReader) follow(previous, rest sqlscan.Clause) {
	top, word := &r.scopes[len(r.scopes)-1], strings.ToLower(rest[0].Text)
	switch {
	case rest[0].Quoted:
	case word == "(":
		r.scopes = append(r.scopes, *top)
	case word == ")" && len(r.scopes) > 1:
		r.scopes = r.scopes[:len(r.scopes)-1]
	case word == "update" && (previous.Starts("for") || previous.Starts("key") || previous.Starts("do") || previous.Starts("on")):
		top.clause = ""
	case slices.Contains([]string{"select", "insert", "update", "delete", "create"}, word):
		top.verb, top.clause = word, ""
		r.readVerb(word, rest)
	case word == "where":
		top.clause, top.tested = word, map[string]bool{}
	case word == "from" && top.verb == "select":
		table := rest[1:]
		r.reads = append(r.reads, target{"SELECT " + table.Name(), rest[0].Line})
	case slices.Contains([]string{"set", "returning", "order", "group", "values"}, word):
		top.clause = word
	case strings.HasPrefix(word, hole) && standsForClause(previous, rest):
		r.holes++
	}
}

func (r *sqlReader) readVerb(word string, rest sqlscan.Clause) {
	r.work[word]++
	table := rest[1:]
	switch word {
	case "select", "create":
		return
	case "insert":
		table.Seek("into")
	case "delete":
		table.Take("from")
	}
	r.work["write"]++
	r.writes = append(r.writes, target{strings.ToUpper(word) + " " + table.Name(), rest[0].Line})
}

// standsForClause reports whether the hole at the start of rest is neither a value nor a table's name.
func standsForClause(previous, rest sqlscan.Clause) bool {
	return !rest[1:].Starts(".") && !previous.TakeAny("=", "<", ">", ".", "from", "into", "update", "join", "limit")
}

func (r *sqlReader) readClause(rest sqlscan.Clause) {
	for _, c := range clauses {
		if !rest[0].Quoted && strings.HasPrefix(c.words, strings.ToLower(rest[0].Text)) && rest.Starts(strings.Fields(c.words)...) {
			text := strings.ToUpper(c.words)
			if strings.HasPrefix(c.words, "pg_") {
				text = c.words
			}
			r.safeguards = append(r.safeguards, safeguard{form: c.form, text: text, line: rest[0].Line, protects: c.protects})
			if c.form == "row-lock" {
				r.work["lock"]++
			}
		}
	}
}

// readCondition notes a test of a guarded column at the start of rest.
func (r *sqlReader) readCondition(previous, rest sqlscan.Clause) {
	top, column, test := r.scopes[len(r.scopes)-1], strings.ToLower(rest[0].Text), rest[1:]
	if !test.TakeAny("=", "<", ">", "!", "in", "not", "is") {
		return
	}
	for _, c := range columns {
		switch {
		case !c.name.MatchString(column) || top.tested[column]:
		case top.clause == "set":
			r.work["set "+c.form]++
		// A condition that a builder joins on has no WHERE of its own. What SET assigns to never names its table.
		case top.clause == "where", previous.Starts("and"), previous.Starts("."), !rest[1:].Starts("="):
			top.tested[column] = true
			r.safeguards = append(r.safeguards, safeguard{form: c.form, key: column, text: rest[0].Text, line: rest[0].Line, protects: top.verb})
		}
	}
}
