package confirm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/diff"
	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/experiment/probe"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/textfile"
)

// trial is the work on one hypothesis. Its result is true at every step, so the work can end at any.
type trial struct {
	report.ConfirmResult
	hypothesis report.Hypothesis
	proposed   *report.ProposedPatch
	// cited holds the lines of the head that it rests on.
	cited []report.Place
	// matters says that it is worth a run of the existing tests, and pending that its own test is yet to be judged.
	matters, pending bool
	// stock says that its test is one of dtplan's skeletons.
	stock bool
	// complaint is what the compiler said of a test that does not build.
	complaint string
	// failing brings about failure, and controls must pass.
	failing  runner.Conditions
	failure  runner.Failure
	controls []string
	// needsBase, if set, is the verdict's reason unless the base passes: the failure alone shows too little.
	needsBase string
	// patched holds the new contents under which the test passes.
	patched map[string][]byte
}

func (t *trial) conclude(verdict, reason string) {
	t.Verdict, t.Reason, t.pending = verdict, reason, false
}

func (t *trial) reproduced() bool { return t.Verdict == report.VerdictReproduced }

func (t *trial) label() string { return cmp.Or(t.Test.Name, t.Test.File) }

const (
	mostHypotheses, mostCited = 200, 12
	noTime                    = "no time was left"
)

func (e *engine) enter() {
	risks := e.Plan.Risks()
	for _, h := range e.Plan.Hypotheses[:min(len(e.Plan.Hypotheses), mostHypotheses)] {
		t := &trial{hypothesis: h}
		t.Hypothesis, t.Origin, t.Title = cmp.Or(h.Key, h.ID), cmp.Or(h.Origin, report.OriginRule), h.Title
		for _, cited := range h.Evidence[:min(len(h.Evidence), mostCited)] {
			if place := (report.Place{File: cited.File, Line: cited.Line}); !cited.Base {
				t.Place, t.cited = cmp.Or(t.Place, place), append(t.cited, e.followed(place))
			}
		}
		t.conclude(report.VerdictNotRun, "it has no test")
		t.matters = slices.ContainsFunc(risks, func(risk report.Hypothesis) bool { return risk.ID == h.ID })
		if at := slices.IndexFunc(e.Plan.Scenarios, func(s report.Scenario) bool { return slices.Contains(s.Hypotheses, h.ID) }); at >= 0 {
			e.takeTest(t, e.Plan.Scenarios[at])
		}
		t.matters = t.matters || t.pending
		e.trials = append(e.trials, t)
	}
}

// followed returns where a line of the plan is in the head.
func (e *engine) followed(place report.Place) report.Place {
	if e.Planned != nil {
		planned, _ := fs.ReadFile(e.Planned, place.File)
		now, _ := e.read(place.File)
		place.Line = experiment.MovedLine(diff.Edits(string(textfile.Decode(planned)), string(textfile.Decode(now))), place.Line)
	}
	return place
}

func (e *engine) takeTest(t *trial, s report.Scenario) {
	if s.Skeleton == "" {
		return
	}
	t.stock, t.proposed = s.Test == "", s.Patch
	test := report.ProposedTest{File: s.TargetFile, Source: s.Skeleton, Name: s.Test, Control: s.Control}
	if err := analysis.CheckTest(test); err != nil {
		t.conclude(report.VerdictInvalidTest, err.Error())
		return
	}
	open := len(s.Holes) > 0
	switch saved, err := e.read(test.File); {
	case errors.Is(err, fs.ErrNotExist):
	case !analysis.IsSkeleton(saved):
		t.conclude(report.VerdictInvalidTest, "its file exists already")
		return
	case t.stock && !bytes.Equal(textfile.Decode(saved), []byte(test.Source)):
		// Its author has filled in the holes, or else it will skip itself.
		test.Source, open = string(saved), false
	}
	switch {
	case open:
		t.Reason = "its skeleton has " + report.Count(len(s.Holes), "hole") + " to fill"
		return
	case slices.ContainsFunc(e.trials, func(other *trial) bool {
		return other.Test != nil && strings.EqualFold(other.Test.File, test.File) && other.Test.Skeleton != test.Source
	}):
		t.conclude(report.VerdictInvalidTest, "another test has the same file")
		return
	}
	t.Test = &report.ConfirmTest{File: test.File, Skeleton: test.Source, Name: test.Name, Control: test.Control}
	if t.Reason, t.pending = noTime, true; !t.stock && (test.Control == "" || test.Control == test.Name) {
		t.conclude(report.VerdictInvalidTest, "it has no control")
	}
}

// read returns a file of the head as it was when first read, since the checkout may be edited meanwhile. Where the
// checkout has the same text, it has the checkout's own line ends.
func (e *engine) read(file string) ([]byte, error) {
	if text, known := e.head[file]; known {
		return text, nil
	}
	text, err := fs.ReadFile(e.Head, file)
	if err != nil {
		return nil, err
	}
	if saved, err := os.ReadFile(filepath.Join(e.Root, file)); err == nil && bytes.Equal(textfile.Decode(saved), textfile.Decode(text)) {
		text = saved
	}
	// A nil text would stand for no file.
	e.head[file] = append([]byte{}, text...)
	return e.head[file], nil
}

func (e *engine) placeProbes(ctx context.Context) (err error) {
	if e.probes, err = probe.New(e.lab.Dir); err != nil {
		return err
	}
	lines := map[string][]int{}
	for _, t := range e.where(func(t *trial) bool { return t.matters }) {
		for _, place := range t.cited {
			lines[place.File] = append(lines[place.File], place.Line)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(lines)) {
		if text, err := e.read(file); err == nil {
			e.probes.Add(ctx, file, text, lines[file])
		}
	}
	return nil
}
