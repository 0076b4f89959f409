// Package rollout finds changes that break while two versions run side by side, and risky changes to settings.
package rollout

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
)

var checks = []func(*change){checkMigrations, checkProtos, checkStructures, checkSettings}

// change is what the checks read, and what they have found.
type change struct {
	before, after *source.Tree
	paths         []string
	findings      []finding.Finding
	skipped       []report.Skipped
	// told holds the rule, form and subject of each finding.
	told map[[3]string]bool
}

// Check compares the changed paths. It also returns the files that it should have read and could not.
func Check(before, after *source.Tree, paths []string) ([]finding.Finding, []report.Skipped) {
	c := &change{before: before, after: after, told: map[[3]string]bool{}}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if source.KindOf(file) == source.Product {
			c.paths = append(c.paths, file)
		}
	}
	for _, check := range checks {
		check(c)
	}
	return c.findings, c.skipped
}

// facts holds the values that a finding's wording quotes.
type facts = map[string]string

// add keeps the first finding on each subject: one change is often made once for each database or environment.
func (c *change) add(rule, form, subject string, values facts, sites ...finding.Site) {
	if id := [3]string{rule, form, subject}; !c.told[id] {
		c.told[id] = true
		f := finding.Finding{Form: form, Sites: sites, Facts: values, Subjects: []string{subject}}
		c.findings = append(c.findings, f.Complete(rule, subject))
	}
}

func site(role string, at report.Evidence) finding.Site {
	return finding.Site{Role: role, Evidence: at}
}

// text returns one side of a file, and whether it could be read.
func (c *change) text(tree *source.Tree, file string) (string, bool) {
	text, err := tree.Text(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.skip(file, err)
	}
	// Text pasted from a web page brings no-break spaces along.
	return strings.ReplaceAll(string(text), "\u00a0", " "), err == nil
}

func (c *change) skip(file string, err error) {
	if last := len(c.skipped) - 1; last < 0 || c.skipped[last].File != file {
		c.skipped = append(c.skipped, report.Skipped{File: file, Reason: strings.Replace(err.Error(), file+":", "line ", 1)})
	}
}

func extension(file string) string {
	return strings.ToLower(path.Ext(file))
}

func inHead(file string, line int) report.Evidence {
	return report.Evidence{File: file, Line: line}
}

func inBase(file string, line int) report.Evidence {
	return report.Evidence{File: file, Line: line, Base: true}
}

// fold makes user_id, userId and USER-ID one word.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
