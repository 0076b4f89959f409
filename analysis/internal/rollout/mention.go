package rollout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	identifier  = regexp.MustCompile(`[\pL_][\pL\d_]*`)
	queried     = regexp.MustCompile(`\b(?:FROM|INTO|UPDATE|JOIN) +"?(?:\w+\.)?(\w+)`)
	commentLine = regexp.MustCompile(`^\s*(//|#|--|/?\*)`)
)

// mentions indexes the words on the lines that a change removes from code and queries.
type mentions struct {
	// byWord holds the first removed line with the word in each file, for each set of tables that such lines query.
	byWord map[string][]mention
}

type mention struct {
	at report.Evidence
	// tables holds those that the line queries, if it is SQL.
	tables []string
	// before and after hold the words of the whole file.
	before, after map[string]bool
}

// removedMentions reads only changed files: code that goes on using a dropped column fails the project's own tests.
func (c *change) removedMentions() *mentions {
	index := &mentions{byWord: map[string][]mention{}}
	for _, file := range c.paths {
		queries := extension(file) == ".sql" || extension(file) == ".prisma"
		if !queries && syntax.LanguageOf(file) == "" || migrationFolder.MatchString(file) || numberedFile.MatchString(file) {
			continue
		}
		oldText, _ := c.before.Text(file) // A side that cannot be read mentions nothing.
		newText, _ := c.after.Text(file)
		kept, before, after := map[string]bool{}, map[string]bool{}, map[string]bool{}
		for line := range strings.SplitSeq(string(newText), "\n") {
			kept[strings.TrimSpace(line)] = true
			for _, word := range wordsOf(line) {
				after[word] = true
			}
		}
		listed := map[string]bool{}
		for i, line := range strings.Split(string(oldText), "\n") {
			words := wordsOf(line)
			for _, word := range words {
				before[word] = true
			}
			if kept[strings.TrimSpace(line)] {
				continue
			}
			tables := tablesOf(line)
			for _, word := range words {
				if key := word + " " + strings.Join(tables, " "); !listed[key] {
					listed[key] = true
					index.byWord[word] = append(index.byWord[word], mention{inBase(file, i+1), tables, before, after})
				}
			}
		}
	}
	return index
}

func wordsOf(line string) []string {
	if commentLine.MatchString(line) {
		return nil
	}
	words := identifier.FindAllString(line, -1)
	for i, word := range words {
		words[i] = singular(word)
	}
	return words
}

func tablesOf(line string) []string {
	const most = 8
	var tables []string
	for _, match := range queried.FindAllStringSubmatch(line, most) {
		tables = append(tables, singular(match[1]))
	}
	return tables
}

// singular lets the table "order_items" match the class OrderItem.
func singular(name string) string {
	word := fold(name)
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		return stem + "y"
	}
	return strings.TrimSuffix(word, "s")
}

// find returns a line that uses the column, or the table itself, in a file that knows the table and drops the word.
func (m *mentions) find(table, column string) (report.Evidence, bool) {
	word := singular(column)
	if column == "" {
		word = singular(table)
	}
	for _, found := range m.byWord[word] {
		// Many tables have a column of the same name.
		elsewhere := column != "" && len(found.tables) > 0 && !slices.Contains(found.tables, singular(table))
		if found.before[singular(table)] && !found.after[word] && !elsewhere {
			return found.at, true
		}
	}
	return report.Evidence{}, false
}
