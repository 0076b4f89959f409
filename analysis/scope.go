package analysis

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/listing"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// A quiet plan must not pass for a verdict on code in these.
var unreadLanguages = map[string]string{
	".c": "C", ".cc": "C++", ".cpp": "C++", ".cs": "C#", ".kt": "Kotlin", ".scala": "Scala", ".rb": "Ruby", ".php": "PHP",
	".ex": "Elixir", ".erl": "Erlang", ".swift": "Swift", ".clj": "Clojure", ".zig": "Zig", ".hs": "Haskell",
}

func (p *planner) wanted(file string) bool {
	return !source.Foreign(file) && !p.settings.Ignores(file) && !strings.HasPrefix(file, claim.PlansFolder)
}

// otherCode matches the files that can change what a system does, and of which no rule reads a line.
var otherCode = regexp.MustCompile(`(?i)\.(sh|bash|ps1|pl|groovy|dart|ml|nim|cql|thrift|graphql|tla|tmpl|j2|vue|svelte|pyx|s|h|hpp)$`)

// notRead lists the planned files of which dtplan reads only a part, or nothing.
func (p *planner) notRead(files []string) []report.Skipped {
	var unread []report.Skipped
	for _, name := range files {
		if syntax.LanguageOf(name) != "" {
			if file, err := p.head.File(name); err == nil && file.Partial {
				unread = append(unread, report.Skipped{File: name, Reason: "only part of it could be parsed"})
			}
		} else if otherCode.MatchString(name) {
			unread = append(unread, report.Skipped{File: name, Reason: "dtplan does not read " + path.Ext(name) + " files"})
		}
	}
	return unread
}

func (p *planner) skip(file, reason string) {
	p.plan.Skipped = append(p.plan.Skipped, report.Skipped{File: file, Reason: reason})
}

// selectChanged returns the changed files that are planned, and lists the others that their author would miss.
func (p *planner) selectChanged() []string {
	for _, file := range slices.Sorted(maps.Keys(p.Unread)) {
		if p.wanted(file) {
			p.skip(file, p.Unread[file])
		}
	}
	paths := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(p.Paths))), func(file string) bool {
		_, unread := p.Unread[file]
		return unread || !p.wanted(file)
	})
	reasons := make([]string, len(paths))
	p.each("", len(paths), func(i int) { reasons[i] = p.obstacle(paths[i]) })
	var planned []string
	for i, file := range paths {
		switch reasons[i] {
		case "":
			planned = append(planned, file)
		case nothingToPlan:
		default:
			p.skip(file, reasons[i])
		}
	}
	return planned
}

const nothingToPlan = "-"

// obstacle says why a changed file cannot be planned, or returns "".
func (p *planner) obstacle(file string) string {
	if language := unreadLanguages[strings.ToLower(path.Ext(file))]; language != "" {
		return "dtplan does not read " + language
	}
	text, err := p.head.Text(file)
	switch binary := bytes.IndexByte(text[:min(len(text), 8000)], 0) >= 0; {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := fs.Stat(p.Base, file); errors.Is(err, fs.ErrNotExist) {
			// A link or a submodule.
			return nothingToPlan
		}
		return ""
	case err != nil:
		return reason(file, err)
	case binary && syntax.LanguageOf(file) != "":
		// A comment leaves binary files unmentioned, and source code must not go missing in that way.
		return "it holds a zero byte, so it is not read as source code"
	case binary:
		return report.BinaryFile
	case unfinishedSkeleton(text), listing.FromModel(file, text):
		// Leaving it out gives the same plan after --write as before.
		return nothingToPlan
	case syntax.LanguageOf(file) != "":
		if _, err := p.head.File(file); err != nil {
			return reason(file, err)
		}
	}
	return ""
}

// authored returns the changed files, planned or not, apart from those that --write saved.
func (p *planner) authored(changed []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(changed))), func(file string) bool {
		if !syntax.IsTest(file) {
			return strings.HasPrefix(file, claim.PlansFolder)
		}
		text, _ := p.head.Text(file) // A test that is gone, or cannot be read, is no skeleton.
		return unfinishedSkeleton(text) || listing.FromModel(file, text)
	})
}

func unfinishedSkeleton(text []byte) bool {
	return bytes.Contains(text[:min(len(text), 1000)], []byte("AUTO-GENERATED from "+claim.PlansFolder)) && bytes.Contains(text, []byte("open holes: "))
}

// reason words an error without the file's name, which stands beside it.
func reason(file string, err error) string {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	text, _, _ := strings.Cut(err.Error(), "\n")
	if rest, found := strings.CutPrefix(text, file+":"); found && rest != "" && rest[0] != ' ' {
		return "syntax error at " + rest
	}
	return strings.TrimPrefix(text, file+": ")
}

// listHead returns the head's own files, ignored ones included, since those may still hold tests and claims.
func (p *planner) listHead() []string {
	var files []string
	// The function returns no error of its own.
	_ = fs.WalkDir(p.Head, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && p.Project:
			p.skip(name, reason(name, err))
		case err != nil:
		case entry.IsDir() && source.Foreign(name+"/"):
			return fs.SkipDir
		case entry.Type().IsRegular() && !source.Foreign(name):
			files = append(files, name)
		}
		return p.ctx.Err()
	})
	return files
}

// readProject parses the project's source files, tests included.
func (p *planner) readProject(files []string) []*syntax.File {
	names := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return syntax.LanguageOf(file) == "" || !p.wanted(file) })
	p.each("Reading files", len(names), func(i int) { _, _ = p.head.File(names[i]) })
	var parsed []*syntax.File
	for _, name := range names {
		if file, err := p.head.File(name); err != nil {
			p.skip(name, reason(name, err))
		} else {
			parsed = append(parsed, file)
		}
	}
	return parsed
}

func sortSkipped(skipped []report.Skipped) []report.Skipped {
	slices.SortStableFunc(skipped, func(a, b report.Skipped) int { return cmp.Compare(a.File, b.File) })
	return slices.CompactFunc(skipped, func(a, b report.Skipped) bool { return a.File == b.File })
}
