package confirm

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
)

// bench is the one scratch copy. It is in turn the head with probes, the base and a patched head: since its path stays
// the same, compilers rebuild only what differs.
type bench struct {
	files *scratch.Copy
	// laid holds the files that now differ from the head, and suites those that were opened since they were laid.
	laid   layout
	suites map[string]opened
	// together holds the trials whose tests were last seen to build side by side, with probes.
	together []*trial
	// lacking lists the changed files that the checkout does not have as the head does.
	lacking []string
}

// layout holds contents by path. A nil content stands for no file.
type layout = map[string][]byte

type opened struct {
	runner.Suite
	runner *runner.Runner
	target runner.Target
	err    error
}

// checkOutHead applies a change that the checkout does not have, as when a diff is confirmed.
func (e *engine) checkOutHead() error {
	files := layout{}
	for _, file := range e.Paths {
		if text, _ := e.read(file); !e.checkoutHas(file, text) {
			files[file], e.lacking = text, append(e.lacking, file)
		}
	}
	return e.files.WriteAll(files)
}

// lay makes the copy the head with these changes, and with the tests of these trials and no others.
func (e *engine) lay(changes layout, trials []*trial) error {
	wanted := layout{}
	maps.Copy(wanted, changes)
	for _, t := range e.trials {
		if t.Test != nil {
			wanted[t.Test.File] = nil
		}
	}
	for _, t := range trials {
		wanted[t.Test.File] = []byte(t.Test.Skeleton)
	}
	writes := layout{}
	for file, text := range wanted {
		if now, known := e.laid[file]; !known || !bytes.Equal(now, text) || (now == nil) != (text == nil) {
			writes[file] = text
		}
	}
	for file := range e.laid {
		if _, stays := wanted[file]; !stays {
			writes[file], _ = e.read(file)
		}
	}
	if e.laid = wanted; len(writes) == 0 {
		return nil
	}
	e.closeSuites()
	return e.files.WriteAll(writes)
}

func (e *engine) closeSuites() {
	for _, o := range e.suites {
		if o.err == nil {
			_ = o.Close()
		}
	}
	e.suites = nil
}

// target says how the tests of a file are run, in the copy.
func (e *engine) target(file string) runner.Target {
	target := runner.Target{Root: e.Root, Dir: e.Dir, Command: e.Command, Env: experiment.TestEnv(e.Env), Changed: true}
	if len(e.Command) == 0 && e.CommandFor != nil {
		if line := e.CommandFor(file); line != "" {
			target.Command, target.Dir = proc.Shell(line), e.Root
		}
	}
	return target.In(e.files)
}

func (e *engine) open(ctx context.Context, r *runner.Runner, target runner.Target) opened {
	key := strings.Join(append([]string{r.Name, target.Dir, target.Package, target.File}, target.Command...), "\x00")
	o, known := e.suites[key]
	if known {
		return o
	}
	o.runner = r
	if target.Scratch, o.err = os.MkdirTemp(e.lab.Dir, "suite"); o.err == nil {
		o.Suite, o.err = r.Open(ctx, target)
	}
	if o.target = target; e.suites == nil {
		e.suites = map[string]opened{}
	}
	if o.err == nil || ctx.Err() == nil {
		e.suites[key] = o
	}
	return o
}

// loaded is a test file that builds, with the tests in it.
type loaded struct {
	opened
	tests []string
}

var errNoRunner = errors.New("its test is not one that go test, pytest, jest, vitest or cargo runs here")

func (e *engine) load(ctx context.Context, t *trial) (l loaded, err error) {
	for i := range e.Runners {
		r := &e.Runners[i]
		if r.Aim == nil {
			continue
		}
		target, ours := r.Aim(e.target(t.Test.File), t.Test.File)
		if !ours {
			continue
		}
		t.Test.Runner = r.Name
		if l.opened = e.open(ctx, r, target); l.err != nil {
			return l, l.err
		}
		if r.Declared != nil {
			l.tests = r.Declared(t.Test.Skeleton)
			return l, nil
		}
		l.tests, err = l.Tests(ctx, "", "")
		return l, err
	}
	return l, errNoRunner
}

// each builds the trials' tests under some changes, and visits every trial once. They share a build, but one that
// does not build among the others gets another by itself. It returns those that did share it.
func (e *engine) each(ctx context.Context, changes layout, trials []*trial, visit func(*trial, loaded, error)) (together []*trial) {
	together = slices.Clone(trials)
	try := func(t *trial, among []*trial) (loaded, error) {
		if err := e.lay(changes, among); err != nil {
			return loaded{}, err
		}
		return e.load(ctx, t)
	}
	visited := map[*trial]bool{}
	for _, t := range trials {
		for slices.Contains(together, t) && !visited[t] && ctx.Err() == nil {
			l, err := try(t, together)
			broken, isBuild := errors.AsType[*runner.BuildError](err)
			if ctx.Err() != nil {
				break
			} else if !isBuild || len(together) == 1 {
				visit(t, l, err)
				visited[t] = true
			}
			if isBuild {
				blamed := slices.IndexFunc(together, func(other *trial) bool { return other.Test.File == broken.Place.File })
				if blamed < 0 {
					blamed = slices.Index(together, t)
				}
				together = slices.Delete(together, blamed, blamed+1)
			}
		}
	}
	for _, t := range trials {
		if !visited[t] && ctx.Err() == nil {
			if l, err := try(t, []*trial{t}); ctx.Err() == nil {
				visit(t, l, err)
			}
		}
	}
	return together
}
