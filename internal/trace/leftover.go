package trace

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/report"
)

// leftovers are files that decide how the test ends when it runs alone.
type leftovers struct {
	files []scratch.Leftover
	// seen says that the wrapped command was seen to leave them. Others may as well be the user's own work.
	seen bool
	// breaking says that the test fails with them. Otherwise it needs them.
	breaking bool
	// asFound is how it fared with them.
	asFound report.TraceArm
}

func (l leftovers) names() string {
	var names []string
	for _, file := range l.files {
		names = append(names, file.Name)
	}
	return list(names)
}

// undoLeftovers looks for files that an earlier run left, and that decide the test's fate before any experiment does.
// If there are some, the search starts again without them. It reports whether the search can go on.
func (q *inquiry) undoLeftovers() bool {
	files, breaking := q.target.Files, q.solo.Always()
	if !breaking && (q.solo.Failed > 0 || q.hunting() || !q.everPassed) {
		return true
	}
	var found leftovers
	if q.copies.before != nil {
		found = leftovers{files: q.deciding(files.Leftovers(q.ctx, q.copies.before), breaking), seen: true}
	}
	if len(found.files) == 0 && breaking {
		found = leftovers{files: q.deciding(files.Leftovers(q.ctx, nil), breaking)}
	}
	if err := files.Undo(found.files); err != nil {
		q.err = err
	}
	if len(found.files) == 0 {
		return !q.stopped()
	}
	found.breaking = breaking
	found.asFound = report.TraceArm{Condition: "alone, with " + found.names() + " as found", Runs: q.solo.Runs, Failed: q.solo.Failed}
	q.left = found
	return q.retarget(q.test)
}

// deciding returns the fewest suspects without which the test's outcome turns.
func (q *inquiry) deciding(suspects []scratch.Leftover, breaking bool) []scratch.Leftover {
	turns := func(undone []scratch.Leftover) bool {
		if err := q.target.Files.Undo(undone); err != nil {
			q.err = err
		}
		t := q.runOn(q.suite, q.after())
		if breaking {
			return t.sight == passed
		}
		// The command may have built what every test needs, and the lack of that can strike the same line.
		return t.sight == failed && experiment.SameMessage(q.want, t.own.Failure)
	}
	q.allow(0.1)
	// The test may need older files, such as those that the command built before its tests.
	for len(suspects) > 0 && !turns(suspects) {
		if suspects = suspects[:len(suspects)/2]; !breaking || !q.more() {
			return nil
		}
	}
	suspects = experiment.Minimize(suspects, turns, func() bool { return !q.more() })
	// A test that comes and goes by itself must not be laid on a file.
	for range 2 {
		if len(suspects) == 0 || turns(nil) || !turns(suspects) {
			return nil
		}
	}
	return suspects
}

var database = regexp.MustCompile(`(?i)--reuse-db|duplicate (?:key|entry)|unique (?:constraint|violation)|IntegrityError|E11000|` +
	`(?:table|relation|database|bucket|topic|index) .*already exists|\b(?:DATABASE|DB|POSTGRES|MYSQL|REDIS|MONGO(?:DB)?)_(?:URL|URI|DSN|HOST)=|\bPGHOST=`)

// explainOutside says what state outside the process had, or may have had, to do with the result.
func (q *inquiry) explainOutside() {
	r, left, files := q.result, q.left, q.target.Files
	const reset = "set `reset` in `.github/dtplan.yml`"
	switch {
	case len(left.files) > 0:
		r.Tried = append(r.Tried, left.asFound)
		q.explainLeftovers(reset)
		_ = files.Undo(nil)
	case r.Verdict == report.VerdictBroken && q.request.Reset == "" && len(q.request.Force) == 0 && (r.Base == nil || r.Base.Outcome != report.BasePasses) &&
		database.MatchString(strings.Join(append([]string{q.shown.Message, q.report.Command}, q.target.Env...), "\n")):
		q.note("The tests seem to use a database, which every rerun met as the last run left it. If that may be why it fails, %s to a command that makes it anew.", reset)
	}
	if files != nil && len(files.Omitted) > 0 && !q.everPassed && !r.Proven {
		q.note("Reruns took place in a copy that lacks large ignored data: %s.", list(files.Omitted))
	}
}

func (q *inquiry) explainLeftovers(reset string) {
	r, left := q.result, q.left
	switch {
	case !left.breaking:
		q.note("It passes here only because the run left %s behind. Reruns started from the files as they were before.", left.names())
	case left.seen:
		q.note("The run left %s changed, and the test now fails alone because of that. Reruns started from the files as they were before.", left.names())
	default:
		q.note("It fails alone with %s as found, and passes with that as git has it. If an earlier run left it, put it back, or %s to a command that does.", left.names(), reset)
	}
	if r.Proven || !left.breaking || q.failing != nil {
		return
	}
	r.Verdict, r.Summary = report.VerdictFlaky, "it fails because of what the run left in "+left.names()
	if r.Evidence = append([]report.TraceArm{left.asFound}, r.Evidence...); !left.seen {
		r.Verdict, r.Summary = report.VerdictBroken, "it fails as long as "+left.names()+" stays as it is here"
	}
}
