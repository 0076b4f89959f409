package confirm

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

const (
	// mostAtOnce is how many existing tests share a process, and so how much is lost when time runs out.
	mostAtOnce = 24
	// mostReaching and mostBroken are how many tests a search names before it stops.
	mostReaching, mostBroken = 3, 10
)

// group is a suite of existing tests that could run some files.
type group struct {
	runner *runner.Runner
	target runner.Target
	files  []string
}

// groupsFor returns the suites that could run the files, the nearest to each first, and the files that have no others.
func (e *engine) groupsFor(ctx context.Context, files []string) (groups []*group, whole map[string]bool) {
	whole, rank := map[string]bool{}, map[*group]int{}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		for i := range e.Runners {
			r := &e.Runners[i]
			if r.Reaching == nil {
				continue
			}
			targets, all := r.Reaching(ctx, e.target(file), file)
			whole[file] = whole[file] || all
			for place, target := range targets {
				at := slices.IndexFunc(groups, func(g *group) bool {
					return g.runner == r && g.target.Dir == target.Dir && g.target.Package == target.Package && g.target.File == target.File
				})
				if at < 0 {
					at, groups = len(groups), append(groups, &group{runner: r, target: target})
					rank[groups[at]] = place
				}
				groups[at].files, rank[groups[at]] = append(groups[at].files, file), min(rank[groups[at]], place)
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(rank[a], rank[b]) })
	return groups, whole
}

// label names a test with its package or file, unless its name has that.
func (g *group) label(test string) string {
	where := g.target.File
	if filepath.IsAbs(g.target.Package) {
		where, _ = filepath.Rel(g.target.Root, g.target.Package)
	}
	if where == "" || where == "." || where == g.target.File && strings.Contains(test, filepath.Base(where)) {
		return test
	}
	return strings.TrimSpace(test + " (" + filepath.ToSlash(where) + ")")
}

// existing opens a group and lists its tests, without the plan's own. Those whose names hold one of the hints come first.
func (e *engine) existing(ctx context.Context, g *group, hints []string) (opened, []string, error) {
	own := e.where(func(t *trial) bool { return t.Test != nil && e.laid[t.Test.File] != nil })
	if slices.ContainsFunc(own, func(t *trial) bool { return t.Test.File == g.target.File }) {
		return opened{}, nil, nil
	}
	o := e.open(ctx, g.runner, g.target)
	if o.err != nil {
		return o, nil, o.err
	}
	tests, err := o.Tests(ctx, "", "")
	tests = slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
		return slices.ContainsFunc(own, func(t *trial) bool {
			file, _, _ := strings.Cut(test, "::")
			return filepath.Join(o.target.Dir, file) == filepath.Join(o.target.Root, t.Test.File) ||
				g.runner.Declared != nil && slices.Contains(g.runner.Declared(t.Test.Skeleton), test)
		})
	})
	plain := strings.NewReplacer("_", "", " ", "", "-", "")
	hinted := func(test string) (count int) {
		for _, hint := range hints {
			if hint != "" && strings.Contains(strings.ToLower(plain.Replace(test)), strings.ToLower(plain.Replace(hint))) {
				count++
			}
		}
		return count
	}
	slices.SortStableFunc(tests, func(a, b string) int { return hinted(b) - hinted(a) })
	return o, tests, err
}

func (t *trial) hints() (words []string) {
	for _, cited := range t.hypothesis.Evidence[:min(1, len(t.hypothesis.Evidence))] {
		stem, _, _ := strings.Cut(filepath.Base(cited.File), ".")
		words = append(strings.Split(cited.Function, "."), stem)
	}
	return words
}

// sweep runs tests a few at a time until visit has seen enough, and reports whether each had its run. A test that
// ends the process does not keep the later ones from theirs.
func (e *engine) sweep(ctx context.Context, o opened, tests []string, visit func(sight) (more bool)) (all bool) {
	for len(tests) > 0 {
		seen, err := e.run(ctx, o, runner.Conditions{Tests: tests[:min(len(tests), mostAtOnce)]})
		if err != nil || len(seen.Results) == 0 || !visit(seen) {
			return false
		}
		left := slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
			return slices.ContainsFunc(seen.Results, func(r runner.Result) bool { return r.Test == test })
		})
		if len(left) == len(tests) {
			return false
		}
		tests = left
	}
	return true
}

func count(search *report.TestSearch, seen sight) {
	for _, result := range seen.Results {
		if result.Status == runner.Skipped {
			search.Skipped++
		} else {
			search.Ran++
		}
	}
}

// share returns a context with a part of the time that is left.
func share(ctx context.Context, parts int) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return context.WithTimeout(ctx, time.Until(deadline)/time.Duration(parts))
}

// findBreaks runs the existing tests under each patch.
func (e *engine) findBreaks(ctx context.Context) {
	trials := e.where(func(t *trial) bool { return t.patched != nil })
	for i, t := range trials {
		if t.Breaks = new(report.TestSearch); ctx.Err() == nil {
			e.say("running the existing tests with the patch for " + t.label())
			limited, cancel := share(ctx, len(trials)-i+1)
			suspects := e.suspects(limited, t)
			cancel()
			e.checkSuspects(ctx, t, suspects)
		}
	}
}

// suspect is an existing test whose result with a patch is news if it has the other without. An empty one is a build.
type suspect struct {
	*group
	test   string
	passed bool
}

func (e *engine) suspects(ctx context.Context, t *trial) (suspects []suspect) {
	if e.lay(t.patched, nil) != nil {
		return nil
	}
	files := slices.Collect(maps.Keys(t.patched))
	groups, whole := e.groupsFor(ctx, files)
	t.Breaks.Complete = !slices.ContainsFunc(files, func(file string) bool { return !whole[file] })
	for _, g := range groups {
		o, tests, err := e.existing(ctx, g, append(t.hints(), e.Failing...))
		if errors.As(err, new(*runner.BuildError)) {
			suspects = append(suspects, suspect{group: g})
		}
		swept := err == nil && e.sweep(ctx, o, tests, func(seen sight) bool {
			count(t.Breaks, seen)
			for _, result := range seen.Results {
				if result.Status == runner.Passed && slices.ContainsFunc(e.Failing, func(failing string) bool {
					return failing == result.Test || strings.HasPrefix(failing, result.Test+"/")
				}) {
					suspects = append(suspects, suspect{g, result.Test, true})
				} else if result.Status == runner.Failed {
					// One that passes by itself is flaky, or depends on the order.
					if again, err := e.run(ctx, o, runner.Conditions{Tests: []string{result.Test}}); err == nil && again.status == runner.Failed {
						suspects = append(suspects, suspect{g, result.Test, false})
					}
				}
			}
			return true
		})
		if t.Breaks.Complete = t.Breaks.Complete && swept; ctx.Err() != nil {
			t.Breaks.Complete = false
			break
		}
	}
	return suspects
}

// checkSuspects leaves out the tests that fail anyway.
func (e *engine) checkSuspects(ctx context.Context, t *trial, suspects []suspect) {
	for _, s := range suspects {
		if e.lay(nil, nil) != nil || ctx.Err() != nil || len(t.Breaks.Found) == mostBroken {
			t.Breaks.Complete = false
			return
		}
		o, _, err := e.existing(ctx, s.group, nil)
		seen := sight{status: runner.Passed}
		if err == nil && s.test != "" {
			seen, err = e.run(ctx, o, runner.Conditions{Tests: []string{s.test}})
		}
		switch {
		case err != nil:
			t.Breaks.Complete = false
		case s.passed && seen.status == runner.Failed:
			t.Mends = append(t.Mends, s.label(s.test))
		case !s.passed && seen.status == runner.Passed:
			t.Breaks.Found = append(t.Breaks.Found, s.label(cmp.Or(s.test, "the build of the tests")))
		}
	}
}
