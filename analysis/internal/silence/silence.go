// Package silence applies the dtplan:ignore comments of a repository to its findings.
package silence

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/suggest"
	"github.com/org/dtplan-action/internal/syntax"
)

const mark = "dtplan:ignore"

var (
	// A comment that only mentions the mark does not start with it.
	directivePattern = regexp.MustCompile(`^[\s/*!#]*` + mark + `(?:\s+([\w-]+)[\s:,-]*(.*?))?[\s*/]*$`)
	commentStart     = regexp.MustCompile(`(^|\s)(--|#|//|/\*)`)
	commentedFile    = regexp.MustCompile(`(?i)\.(sql|proto|ya?ml|toml|properties|conf|cfg|ini|env|tf|hcl|jsonc?)$`)
)

// directive is one comment.
type directive struct {
	report.Ignored
	// reach is the last line that it speaks for: the first after its run of comments, or its own if code is there.
	reach int
}

// Result is what is left of the findings, and what the plan must say of the rest.
type Result struct {
	Findings []finding.Finding
	Ignored  []report.Ignored
	Notes    []string
}

// Apply drops each finding that a comment names, on its line, above it, or above its function. It lists those comments,
// and all that the changed files add. base is nil where there is no change.
func Apply(findings []finding.Finding, base, head *source.Tree, changed []string) Result {
	byFile := map[string][]*directive{}
	var all []*directive
	load := func(file string) []*directive {
		if _, done := byFile[file]; !done {
			byFile[file] = read(head, file)
			all = append(all, byFile[file]...)
		}
		return byFile[file]
	}
	for _, file := range changed {
		load(file)
	}
	if base != nil && len(all) > 0 {
		markAdded(all, base, changed)
	}
	var result Result
	for _, f := range findings {
		candidates := load(f.Sites[0].File)
		if at := slices.IndexFunc(candidates, func(d *directive) bool { return d.silences(f) }); at < 0 {
			result.Findings = append(result.Findings, f)
		} else if candidates[at].Title == "" {
			candidates[at].Title = f.Title()
		}
	}
	for _, d := range all {
		switch hint, known := KnownRule(d.Rule); {
		case !known && (d.Added || base == nil):
			result.Notes = append(result.Notes, d.complaint(hint))
		case d.Added || d.Title != "":
			result.Ignored = append(result.Ignored, d.Ignored)
		}
	}
	return result
}

func (d *directive) silences(f finding.Finding) bool {
	line := f.Sites[0].Line
	return d.Rule == f.Rule && (d.Source.Line <= line && line <= d.reach || f.Func != nil && d.above(f.Func))
}

// above allows for a function's line being that of its first decorator or of its name.
func (d *directive) above(f *syntax.Func) bool {
	return d.Source.Line <= f.Line && d.reach+len(f.Attributes) >= f.Line
}

// Excused reports whether a comment above a function names a rule.
func Excused(head *source.Tree, f *syntax.Func, rule string) bool {
	return slices.ContainsFunc(read(head, f.File.Path), func(d *directive) bool { return d.Rule == rule && d.above(f) })
}

// KnownRule reports whether a name is that of a rule. If not, hint is a sentence that says what to do.
func KnownRule(name string) (hint string, known bool) {
	names := []string{report.NewPromise}
	for _, rule := range catalog.Rules() {
		names = append(names, rule.Name)
	}
	if slices.Contains(names, name) {
		return "", true
	}
	if near := suggest.Closest(name, names); near != "" {
		return "Did you mean " + report.Code(near) + "?", false
	}
	return "`dtplan explain` lists them.", false
}

func (d *directive) complaint(hint string) string {
	return fmt.Sprintf("The %s at %s silences nothing: there is no such rule. %s",
		report.Code(strings.TrimSpace(mark+" "+d.Rule)), report.Code(fmt.Sprintf("%s:%d", d.Source.File, d.Source.Line)), hint)
}

// markAdded counts comments over all changed files, so that one which moves with its code is not new.
func markAdded(now []*directive, base *source.Tree, changed []string) {
	before := map[[2]string]int{}
	for _, file := range changed {
		for _, d := range read(base, file) {
			before[[2]string{d.Rule, d.Reason}]++
		}
	}
	for _, d := range now {
		key := [2]string{d.Rule, d.Reason}
		before[key]--
		d.Added = before[key] < 0
	}
}

func read(tree *source.Tree, file string) []*directive {
	if syntax.LanguageOf(file) == "" && !commentedFile.MatchString(file) {
		return nil
	}
	comments := commentsOf(tree, file)
	if !slices.ContainsFunc(comments, func(c syntax.Comment) bool { return strings.Contains(c.Text, mark) }) {
		return nil
	}
	// It has just been read.
	text, _ := tree.Text(file)
	lines := strings.Split(string(text), "\n")
	var found []*directive
	runEnd := 0
	for _, c := range comments {
		match := directivePattern.FindStringSubmatch(c.Text)
		if match == nil {
			continue
		}
		for runEnd = max(runEnd, c.Line); runEnd <= len(lines) && onlyComment(lines[runEnd-1]); {
			runEnd++
		}
		found = append(found, &directive{report.Ignored{Rule: strings.ToLower(match[1]), Reason: match[2], Source: report.Place{File: file, Line: c.Line}}, runEnd})
	}
	return found
}

func onlyComment(line string) bool {
	line = strings.TrimSpace(line)
	return slices.ContainsFunc([]string{"//", "#", "--", "/*", "* ", "*/"}, func(start string) bool { return strings.HasPrefix(line, start) }) || line == "*"
}

func commentsOf(tree *source.Tree, file string) []syntax.Comment {
	if syntax.LanguageOf(file) != "" {
		if parsed, err := tree.File(file); err == nil {
			return parsed.Comments
		}
		return nil
	}
	text, err := tree.Text(file)
	if err != nil || !bytes.Contains(text, []byte(mark)) {
		return nil
	}
	var comments []syntax.Comment
	for i, line := range strings.Split(string(text), "\n") {
		if at := commentStart.FindStringIndex(line); at != nil {
			comments = append(comments, syntax.Comment{Line: i + 1, Text: line[at[1]:]})
		}
	}
	return comments
}
