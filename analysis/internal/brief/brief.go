// Package brief writes what a model is shown: a task, the answer's schema, and as much of the repository as is worth
// its price. One change always gives the same bytes.
package brief

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/org/dtplan-action/analysis/internal/answer"
	"github.com/org/dtplan-action/analysis/internal/listing"
	data "github.com/org/dtplan-action/catalog"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

const (
	// Limit is the size of the largest brief. It leaves room, under 200 KB, for the hypotheses of an earlier push.
	Limit = 190_000
	// MostFiles is how many files an answer may ask for.
	MostFiles = 5
	// listRoom bounds each of the lists: leads, promises, and what was left out.
	listRoom = 4000
	// materialRoom is what the task and the lists leave.
	materialRoom = Limit - 15_000 - 4*listRoom
)

// Input is what a brief is made of.
type Input struct {
	Files *listing.Set
	// Paths lists the head's files.
	Paths []string
	// Plan is the plan that the rules alone make. Its findings are leads, and a project's gaps say what to show.
	Plan *report.Plan
	// Asked holds the files that an answer asked for.
	Asked []string
	// Failures holds tests that the change broke.
	Failures []report.TraceResult
}

// Write returns "" if there is no source to read.
func Write(in Input) (string, error) {
	project := in.Plan.Scope == report.ScopeProject
	var out strings.Builder
	if err := writeTask(&out, project); err != nil {
		return "", err
	}
	for _, failure := range in.Failures {
		if place := failure.Symptom.Place; place != nil && !slices.Contains(in.Asked, place.File) {
			in.Asked = append(slices.Clip(in.Asked), place.File)
		}
	}
	s, broken := newSelection(in), failures(in.Failures)
	s.room -= len(broken)
	lists := broken + leads(in.Plan)
	if project {
		lists = promises(in.Plan) + lists
		s.takeGaps()
	} else {
		s.takeChange()
	}
	if !slices.ContainsFunc(s.focus, func(p part) bool { return p.Role == listing.Source }) {
		return "", nil
	}
	s.takeContext()
	s.write(&out)
	out.WriteString(lists)
	out.WriteString(s.leftOut())
	return out.String(), nil
}

// Cut lists the changed source files whose diff a brief has no room for.
func Cut(files *listing.Set) (cut []string) {
	s := newSelection(Input{Files: files})
	s.takeSourceDiffs()
	for _, l := range files.Changed {
		if l.Role == listing.Source && !l.Deleted && s.sheet(l).hiddenChanges() > 0 {
			cut = append(cut, l.Path)
		}
	}
	return cut
}

func newSelection(in Input) *selection {
	return &selection{Input: in, sheets: map[string]*sheet{}, room: materialRoom}
}

var task = template.Must(template.New("task").Parse(data.Task))

func writeTask(out *strings.Builder, project bool) error {
	subject := "change"
	if project {
		subject = "code"
	}
	return task.Execute(out, map[string]any{
		"Project": project, "Subject": subject, "Surfaces": catalog.Surfaces(), "Threshold": report.TestFrom,
		"MostFiles": MostFiles, "Schema": string(answer.Schema()),
	})
}

// list writes as many items as there is room for, each on one line, so that none can pass for a heading.
func list(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	text := "\n# " + heading + "\n\n"
	for i, item := range items {
		line := "- " + strings.Join(strings.Fields(item), " ") + "\n"
		if len(text)+len(line) > listRoom-len("- and 1000000 more\n") {
			return text + fmt.Sprintf("- and %d more\n", len(items)-i)
		}
		text += line
	}
	return text
}

func leads(plan *report.Plan) string {
	var items []string
	for _, h := range plan.Risks() {
		items = append(items, fmt.Sprintf("key %s, in %s: %q %s", h.Key, h.Evidence[0].File, h.Title, h.Detail))
	}
	return list("Leads\n\nRules that read only syntax found these. They are reported whatever you say, so take one up only if you can show how it goes wrong.", items)
}

func failures(results []report.TraceResult) string {
	const longestMessage = 600
	var items []string
	for _, r := range results {
		items = append(items, fmt.Sprintf("%s: %q", report.Clip(r.Test, longestMessage), report.Clip(r.Symptom.Message, longestMessage)))
	}
	return list("Tests that this change broke\n\nThese were seen to fail every time. Make their cause your first hypothesis, with the smallest test that shows it, and a patch. If it is these tests that are out of date, give no hypothesis for them.", items)
}

func promises(plan *report.Plan) string {
	var items []string
	for _, c := range widest(plan) {
		items = append(items, fmt.Sprintf("%s: %q", c.Source.File, c.Text))
	}
	return list("The promises to test", items)
}

// widest returns a project's stated claims, those that are known to lack a test first.
func widest(plan *report.Plan) []report.Claim {
	const most = 15
	rank := map[string]int{}
	for i, gap := range plan.Gaps {
		rank[gap.Claim] = i - len(plan.Gaps)
	}
	claims := slices.DeleteFunc(slices.Clone(plan.Claims), func(c report.Claim) bool { return c.Inferred })
	slices.SortStableFunc(claims, func(a, b report.Claim) int { return rank[a.ID] - rank[b.ID] })
	return claims[:min(len(claims), most)]
}

func (s *selection) leftOut() string {
	var items []string
	for _, l := range s.Files.Changed {
		if hidden := s.sheet(l).hiddenChanges(); hidden > 0 {
			items = append(items, fmt.Sprintf("%s: %d changed lines did not fit", l.Path, hidden))
		}
	}
	items = append(items, s.misfits...)
	for _, file := range slices.Sorted(maps.Keys(s.Files.Withheld)) {
		items = append(items, file+": "+s.Files.Withheld[file])
	}
	return list("Test files that exist nearby", s.nearbyTests) + list("Left out", items)
}
