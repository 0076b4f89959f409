package confirm

import (
	"context"
	"slices"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// findReach looks for existing tests that run the first cited line of each finding. It takes a third of the budget at most.
func (e *engine) findReach(ctx context.Context) {
	trials := e.where(func(t *trial) bool { return t.matters && len(t.cited) > 0 && e.probes.Has(t.cited[0]) })
	// With the same files as the verdicts had, their build serves again.
	if len(trials) == 0 || ctx.Err() != nil || e.lay(e.probes.Files, e.together) != nil {
		return
	}
	e.say("looking for existing tests that run the cited lines")
	ctx, cancel := context.WithTimeout(ctx, e.Budget/3)
	defer cancel()
	var files, hints []string
	for _, t := range trials {
		files, hints = append(files, t.cited[0].File), append(hints, t.hints()...)
	}
	groups, whole := e.groupsFor(ctx, files)
	for _, t := range trials {
		t.Reach = &report.TestSearch{Complete: whole[t.cited[0].File]}
	}
	for _, g := range groups {
		sought := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.Reach == nil || !slices.Contains(g.files, t.cited[0].File) })
		if ctx.Err() != nil || !slices.ContainsFunc(sought, wantsMore) || !e.reachIn(ctx, g, sought, hints) {
			for _, t := range sought {
				if t.Reach != nil {
					t.Reach.Complete = false
				}
			}
		}
	}
	for _, t := range trials {
		if t.Reach != nil && t.Reach.Ran == 0 && !t.Reach.Complete {
			t.Reach = nil
		}
	}
}

func wantsMore(t *trial) bool { return t.Reach != nil && len(t.Reach.Found) < mostReaching }

// reachIn reports whether it tried every test of the group.
func (e *engine) reachIn(ctx context.Context, g *group, sought []*trial, hints []string) bool {
	e.probes.Take()
	o, tests, err := e.existing(ctx, g, hints)
	if err != nil || len(tests) == 0 {
		return err == nil
	}
	// A line that runs as the code is loaded says nothing of any one test.
	loading := e.probes.Take()
	idle, err := e.run(ctx, o, runner.Conditions{})
	for _, t := range ranBy(sought, append(loading, idle.ran...)) {
		t.Reach = nil
	}
	return err == nil && e.sweep(ctx, o, tests, func(seen sight) bool {
		var ran []string
		for _, result := range seen.Results {
			ran = append(ran, result.Test)
		}
		for _, t := range sought {
			if t.Reach != nil {
				count(t.Reach, seen)
			}
		}
		hit := ranBy(sought, seen.ran)
		e.attribute(ctx, g, o, ran, hit)
		for _, t := range hit {
			// It may take several tests together to run the line, so "none" cannot be said.
			t.Reach.Complete = t.Reach.Complete && len(t.Reach.Found) > 0 && wantsMore(t) && ctx.Err() == nil
		}
		return slices.ContainsFunc(sought, wantsMore)
	})
}

func ranBy(trials []*trial, ran []report.Place) []*trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return t.Reach == nil || !slices.Contains(ran, t.cited[0]) })
}

// attribute halves some tests that ran the trials' lines, until single ones are seen to.
func (e *engine) attribute(ctx context.Context, g *group, o opened, tests []string, trials []*trial) {
	if len(tests) == 1 {
		for _, t := range trials {
			if wantsMore(t) {
				t.Reach.Found = append(t.Reach.Found, g.label(tests[0]))
			}
		}
		return
	}
	for _, half := range [][]string{tests[:len(tests)/2], tests[len(tests)/2:]} {
		if slices.ContainsFunc(trials, wantsMore) {
			if seen, err := e.run(ctx, o, runner.Conditions{Tests: half}); err == nil {
				e.attribute(ctx, g, o, half, ranBy(trials, seen.ran))
			}
		}
	}
}
