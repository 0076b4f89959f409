package trace

import (
	"context"
	"os"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/runner"
)

// copies are the scratch copies in which all reruns take place.
type copies struct {
	// head is that of the checkout.
	head *scratch.Copy
	// of holds the target of each suite that was opened.
	of map[runner.Suite]runner.Target
	// before is how the files were before the wrapped command.
	before *scratch.Before
}

func (t *tracer) source() scratch.Source { return scratch.Source{Root: t.root, Env: t.request.Env} }

// inCopy moves a target into the copy of the checkout, which is made when it is first needed.
func (t *tracer) inCopy(ctx context.Context, target runner.Target) (runner.Target, error) {
	if t.copies.head == nil {
		files, err := t.lab.Copy(ctx, t.source())
		if err != nil {
			return target, err
		}
		t.copies.head = files
	}
	return target.In(t.copies.head), nil
}

// searchTarget returns a target in the copy, for a runner that looks for tests.
func (t *tracer) searchTarget(ctx context.Context, r *runner.Runner) (runner.Target, error) {
	target, err := t.inCopy(ctx, t.target(r, "", nil))
	if err == nil {
		target.Scratch, err = os.MkdirTemp(t.lab.Dir, "find")
	}
	return target, err
}

func (t *tracer) open(ctx context.Context, r *runner.Runner, target runner.Target) (suite runner.Suite, err error) {
	if len(target.Patch) > 0 && !r.Overlays {
		// The copy's path must stay short, for the sake of Unix sockets in it.
		target.Scratch = t.lab.Dir
		if target, err = target.Patched(ctx); err != nil {
			return nil, err
		}
		t.lab.Adopt(target.Files)
	}
	if target.Scratch, err = os.MkdirTemp(t.lab.Dir, "suite"); err != nil {
		return nil, err
	}
	if suite, err = r.Open(ctx, target); err == nil {
		t.copies.of[suite] = target
	}
	return suite, err
}

// useRealHome gives up the scratch home, for a test that cannot pass in it.
func (q *inquiry) useRealHome() bool {
	q.target.RealHome, q.otherwise = true, runner.Failure{}
	if q.shown = (runner.Failure{}); q.hunting() {
		q.want = q.shown
	}
	q.target = q.target.In(q.target.Files)
	q.note("It fails in a scratch home folder, so it was rerun in the real one.")
	q.suite, q.err = q.shared(q.ctx, q.runner, q.target)
	return q.err == nil
}

func (t *tracer) cleanUp() {
	for _, o := range t.suites {
		if o.suite != nil {
			_ = o.suite.Close()
		}
	}
	t.report.Notes = append(t.report.Notes, t.lab.Close()...)
}
