package skeleton

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	commentStarts = map[string]string{".py": "#", ".rb": "#", ".exs": "#", ".sh": "#", ".pl": "#", ".lua": "--", ".hs": "--", ".sql": "--", ".erl": "%", ".clj": ";;"}
	// prologue matches what has its effect only at the top of a file.
	prologue = regexp.MustCompile(`^(#!|<\?php).{0,100}\n|^/\*\*[^/]{0,100}@jest-environment[^/]{0,100}\*/\n`)
)

// Adopt gives a model's test the usual header, and finds the line that runs it.
func Adopt(test report.ProposedTest, head *source.Tree, plan, scenario string) Skeleton {
	comment := cmp.Or(commentStarts[path.Ext(test.File)], "//")
	top := prologue.FindString(test.Source)
	text := top + commented(comment, header(plan, scenario)+"\n"+listing.ModelMark) + "\n\n" + strings.TrimSpace(test.Source[len(top):]) + "\n"
	adopted := Skeleton{File: test.File, Source: text, Test: test.Name, Control: test.Control, Holes: []string{}}
	if d := dialectOf(syntax.LanguageOf(test.File)); d != nil {
		adopted.Run = d.command(&subject{head: head}, test.File, test.Name, test.Control)
	}
	return adopted
}

// Written reports whether a file starts with a skeleton's header.
func Written(text []byte) bool {
	const longest = 500
	return bytes.Contains(text[:min(len(text), longest)], []byte(headerStart))
}

// WithHeader gives a rewritten test the header of the one that it replaces, unless it has kept that.
func WithHeader(rewritten, earlier string) string {
	rewritten = strings.TrimSpace(strings.ReplaceAll(rewritten, "\r\n", "\n")) + "\n"
	heading, _, _ := strings.Cut(earlier[len(prologue.FindString(earlier)):], "\n\n")
	if Written([]byte(rewritten)) || !Written([]byte(heading)) {
		return rewritten
	}
	top := prologue.FindString(rewritten)
	return top + heading + "\n\n" + rewritten[len(top):]
}
