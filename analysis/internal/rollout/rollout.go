// Package rollout finds changes that break while two versions run side by side, and risky changes to settings.
package rollout

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

var checks = []func(*change){checkMigrations, checkProtos, checkStructures, checkSettings}

// neverDeployed matches paths whose content does not reach production.
var neverDeployed = regexp.MustCompile(
	`(?i)(^|/)(tests?|__tests__|testing|e2e|integration([-_]?tests?)?|\w*fixtures?|examples?|samples?|demos?|docs?|bench(es|marks?)?)/` +
		`|(^|[/._-])(tests?|example|sample)[._-][^/]*$`)

// weights ranks these findings among those of the rules for code.
var weights = map[report.Confidence]int{report.Low: 25, report.Medium: 52, report.High: 80}

// change is what the checks read, and what they have found.
type change struct {
	before, after *source.Tree
	paths         []string
	findings      []finding.Finding
	skipped       []report.Skipped
	titles        map[string]bool
}

// Check compares the changed paths. It also returns the files that it should have read and could not.
func Check(before, after *source.Tree, paths []string) ([]finding.Finding, []report.Skipped) {
	c := &change{before: before, after: after, titles: map[string]bool{}}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if !source.Foreign(file) && !syntax.IsTest(file) && !neverDeployed.MatchString(file) {
			c.paths = append(c.paths, file)
		}
	}
	for _, check := range checks {
		check(c)
	}
	return c.findings, c.skipped
}

// add keeps the first finding of each title: one change is often made once for each database or environment.
func (c *change) add(f finding.Finding) {
	if c.titles[f.Title] {
		return
	}
	c.titles[f.Title], f.Weight = true, weights[f.Confidence]
	if f.Surface == "" {
		f.Surface = catalog.RuleNamed(f.Rule).Surface
	}
	c.findings = append(c.findings, f)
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

func cite(e report.Evidence) string {
	return fmt.Sprintf("%s:%d", path.Base(e.File), e.Line)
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
