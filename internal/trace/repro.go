package trace

import (
	"os"
	"slices"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
)

// reproduce finds a shell line that forces the failure, and sees it do so.
func (q *inquiry) reproduce(c runner.Conditions, rate float64) {
	c.Limit, c.Probe, c.Watch = 0, nil, false
	if line := q.suite.Repro(q.ctx, c); line != "" && (rate > 0.9 || c.Race) {
		// With no time left to check it, it is still a better guess than the test alone.
		if checked := q.lineFails(line, rate); checked || q.ctx.Err() != nil {
			q.result.Repro, q.result.ReproChecked = line, checked
			return
		}
	}
	if q.test == "" || q.stopped() {
		return
	}
	// The traced test is named apart, and a pin confined to some lines fails as well without that.
	c.Tests = c.Tests[:len(c.Tests)-1]
	words := writeForce(c)
	if len(words) == 0 {
		words = []string{"alone=on"}
	}
	dir, command := q.suite.Command()
	args := []string{"dtplan", "trace"}
	if dir != "" && dir != "." {
		args = append(args, "-C", dir)
	}
	args = append(args, "--test", q.test)
	for _, word := range words {
		args = append(args, "--force", word)
	}
	if t, err := q.force(words); err == nil && t.sight == failed {
		q.result.Repro, q.result.ReproChecked = proc.Join(slices.Concat(args, []string{"--"}, command)), true
	}
	q.refused = false
}

func (q *inquiry) lineFails(line string, rate float64) bool {
	for range runsToSee(min(rate, 0.8)) {
		if q.stopped() || !q.resetOutside() {
			return false
		}
		temp, err := os.MkdirTemp(q.scratch, "t")
		if err != nil {
			return false
		}
		env := append(slices.Clip(q.target.Env), "TMPDIR="+temp)
		ran, err := proc.Run(q.ctx, proc.Command{Args: proc.Shell(line), Dir: q.target.Root, Env: env, Limit: q.budget / 3})
		if err != nil {
			return false
		}
		q.result.Runs++
		log, _ := runner.Clean(ran.Output)
		if ran.Status != 0 && slices.ContainsFunc(q.runner.ReadLog(log), func(s runner.Symptom) bool { return sameFailure(q.want, s.Failure) }) {
			return true
		}
	}
	return false
}
