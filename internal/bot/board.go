package bot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// board is what a trace comment remembers: the legs that failed and have not passed since.
type board struct {
	Legs []Leg `json:"legs"`
}

// These tell of a failure whose job passed when it was started again: the note if it was known for a flake before.
const (
	passedAgainSummary = "it failed, then passed when its job ran again on the same code"
	passedAgainNote    = "It passed when its job ran again on the same code."
)

// record takes in a leg's result at the pull request's present head. Results may come twice, and out of order.
func (b *board) record(leg Leg) {
	b.Legs = slices.DeleteFunc(b.Legs, func(old Leg) bool {
		// Nothing would ever clear a merge queue's failure on a head that is gone.
		return old.Queue && old.Head != leg.Head || sameJob(old, leg) && (old.Head != leg.Head || old.Run < leg.Run)
	})
	known := false
	for i, old := range b.Legs {
		if sameJob(old, leg) && (old.Run > leg.Run || old.Step == leg.Step || old.Step == "" || leg.Step == "") {
			b.Legs[i], known = later(old, leg), true
		}
	}
	if !known && leg.failed() {
		b.Legs = append(b.Legs, leg)
	}
	slices.SortStableFunc(b.Legs, func(x, y Leg) int {
		return cmp.Or(cmp.Compare(x.Workflow, y.Workflow), cmp.Compare(x.label(), y.label()))
	})
}

func sameJob(a, b Leg) bool {
	return a.Workflow == b.Workflow && a.Name == b.Name && a.Queue == b.Queue
}

// later picks between two results of one job on one head.
func later(old, leg Leg) Leg {
	switch {
	case old.Run > leg.Run || old.Attempt > leg.Attempt:
		return old
	case !leg.failed() && old.Attempt < leg.Attempt:
		return passedAgain(old, leg.Attempt)
	case !leg.failed() || old.Attempt == leg.Attempt && leg.Trace.Status == report.TraceRead && traced(old.Trace) && !old.Green:
		return old
	}
	return leg
}

func traced(t *report.Trace) bool {
	return t.Status != report.TraceRead && t.Status != report.TraceRunning
}

func passedAgain(leg Leg, attempt int) Leg {
	trace := *leg.Trace
	trace.Results = slices.Clone(trace.Results)
	for i := range trace.Results {
		markFlaky(&trace.Results[i])
	}
	if trace.Status == report.TraceRead {
		trace.Status = report.TraceDone
	}
	leg.Trace, leg.Attempt = &trace, attempt
	return leg
}

// markFlaky records that a failure's job passed when it was started again.
func markFlaky(r *report.TraceResult) {
	if r.Verdict != report.VerdictFlaky {
		// What was said of the old verdict no longer holds.
		r.Verdict, r.Proven, r.Summary, r.Base = report.VerdictFlaky, false, passedAgainSummary, nil
	} else if r.Summary != passedAgainSummary {
		r.Notes = appendNew(slices.Clone(r.Notes), passedAgainNote)
	}
}

// finish takes in the end of a whole run, which stands for legs that could not report: those that only use dtplan
// after a failure, and those that no longer exist. passed reports whether the run has done a leg's tests with success.
func (b *board) finish(run Leg, passed func(Leg) bool) {
	ours := func(old Leg) bool { return old.Workflow == run.Workflow && old.Queue == run.Queue }
	b.Legs = slices.DeleteFunc(b.Legs, func(old Leg) bool { return ours(old) && old.Run < run.Run && passed(old) })
	for i, old := range b.Legs {
		if ours(old) && old.Run == run.Run && old.Attempt < run.Attempt && !old.Green && passed(old) {
			b.Legs[i] = passedAgain(old, run.Attempt)
		}
	}
}

// shown returns the legs that failed on head or, while there are none, those still to report on it.
func (b *board) shown(head string) (legs []Leg, current bool) {
	legs = slices.DeleteFunc(slices.Clone(b.Legs), func(l Leg) bool { return l.Head != head })
	if len(legs) > 0 || len(b.Legs) == 0 {
		return legs, true
	}
	return b.Legs, false
}

// merge makes one report of several legs', in which a failure that they share is one result that names them.
func merge(legs []Leg) *report.Trace {
	const mostNotes = 20
	merged := report.NewTrace(report.TraceDone)
	named := len(legs) > 1 || len(legs) == 1 && (legs[0].Queue || strings.Contains(legs[0].Name, "("))
	findings := map[[2]string][]int{}
	for i, leg := range legs {
		if i == 0 || merged.Status == report.TraceRead || leg.Trace.Status == report.TraceRunning {
			merged.Status = leg.Trace.Status
		}
		merged.Command = cmp.Or(merged.Command, leg.Trace.Command)
		merged.ExitStatus = cmp.Or(merged.ExitStatus, leg.Trace.ExitStatus)
		merged.Runs, merged.Seconds = merged.Runs+leg.Trace.Runs, max(merged.Seconds, leg.Trace.Seconds)
		if len(merged.Notes) < mostNotes {
			merged.Notes = appendNew(merged.Notes, leg.Trace.Notes[:min(len(leg.Trace.Notes), mostNotes)]...)
		}
		for _, result := range leg.Trace.Results {
			if result.Legs = nil; named {
				result.Legs = []string{leg.label()}
			}
			test := [2]string{result.Package, result.Test}
			if !slices.ContainsFunc(findings[test], func(at int) bool { return absorb(&merged.Results[at], result) }) {
				findings[test], merged.Results = append(findings[test], len(merged.Results)), append(merged.Results, result)
			}
		}
	}
	return merged
}

// absorb makes a finding stand for another result of its test too, unless the two prove different causes.
func absorb(finding *report.TraceResult, next report.TraceResult) bool {
	if finding.Proven && next.Proven && finding.Cause != next.Cause {
		return false
	}
	legs := appendNew(finding.Legs, next.Legs...)
	if progress(next) > progress(*finding) {
		*finding = next
	}
	finding.Legs = legs
	return true
}

// progress counts the links of the chain that a result has.
func progress(r report.TraceResult) int {
	links := []bool{r.Runs > 0, r.Verdict == report.VerdictFlaky || r.Verdict == report.VerdictBroken, r.Proven, r.Fix != nil && r.Fix.Verified}
	return len(slices.DeleteFunc(links, func(has bool) bool { return !has }))
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
