package bot

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/org/dtplan-action/internal/report"
)

// mostFindings is how many of stress's findings a comment shows and remembers.
const mostFindings = 5

func checkFindings(findings []report.StressFinding) error {
	for i, f := range findings {
		switch {
		case !slices.Contains(report.StressKinds, f.Kind):
			return fmt.Errorf("finding %d: unknown kind %.40q", i+1, f.Kind)
		case !slices.Contains(causes, f.Cause):
			return fmt.Errorf("finding %d: unknown cause %.40q", i+1, f.Cause)
		}
	}
	return nil
}

// mergeFindings keeps what any run of a head has found, since a later one may miss it by chance.
func mergeFindings(earlier, later []report.StressFinding) []report.StressFinding {
	merged := slices.Clone(earlier)
	for _, f := range later {
		f = shortFinding(f)
		known := slices.ContainsFunc(merged, func(old report.StressFinding) bool {
			return old.Kind == f.Kind && (old.Place == f.Place || old.Package == f.Package && old.Test == f.Test)
		})
		if !known && len(merged) < mostFindings && f.Place.File != "" {
			merged = append(merged, f)
		}
	}
	return merged
}

// shortFinding keeps what a comment shows, within bounds.
func shortFinding(f report.StressFinding) report.StressFinding {
	const longestPatch, longestRepro, longestLine, mostLines = 4000, 2000, 300, 4
	inRepository := func(file string) bool { return fs.ValidPath(file) && len(file) <= longestLine }
	short := report.StressFinding{
		Kind: f.Kind, Cause: f.Cause, Package: report.Clip(f.Package, maxName), Test: report.Clip(f.Test, maxName),
		Summary: report.Clip(f.Summary, longestLine), Message: report.Clip(f.Message, longestLine),
	}
	if inRepository(f.Place.File) {
		short.Place = f.Place
	}
	for _, related := range f.Related[:min(len(f.Related), mostLines)] {
		if related.Role = report.Clip(related.Role, longestLine); inRepository(related.File) {
			short.Related = append(short.Related, related)
		}
	}
	for _, arm := range f.Evidence[:min(len(f.Evidence), mostLines)] {
		arm.Condition = report.Clip(arm.Condition, longestLine)
		short.Evidence = append(short.Evidence, arm)
	}
	if f.Base != nil {
		short.Base = &report.TraceBase{Outcome: report.Clip(f.Base.Outcome, maxName), Runs: f.Base.Runs}
	}
	if len(f.Repro) <= longestRepro {
		short.Repro = f.Repro
	}
	if fix := f.Fix; fix != nil && fix.Verified && fix.Patch != "" && len(fix.Patch) <= longestPatch {
		short.Fix = &report.TraceFix{Patch: fix.Patch, Verified: true}
	}
	return short
}
