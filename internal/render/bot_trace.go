package render

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
)

// TraceNotes is what a pull request's trace comment knows beyond the report.
type TraceNotes struct {
	Claimed bool
	// Earlier, if set, is the older head that the failures are from. Awaited names the jobs with no result since.
	Earlier string
	Awaited []string
	Tracked []TrackedFlake
	// Cut means that details were left out to fit.
	Cut bool
}

// TrackedFlake links a test to its tracking issue.
type TrackedFlake struct {
	Test   string `json:"test"`
	Number int    `json:"number"`
	URL    string `json:"url"`
}

// PullRequestTrace is the trace comment on a pull request whose present head is head.
func PullRequestTrace(t *report.Trace, links Links, head string, notes TraceNotes) string {
	var out strings.Builder
	if notes.Earlier != "" {
		fmt.Fprintf(&out, "> These failures are from the earlier commit %s. At %s there is no result yet from %s.\n\n",
			code(planCommit(notes.Earlier)), code(planCommit(head)), strings.Join(mapAll(notes.Awaited, code), ", "))
	}
	out.WriteString(TraceComment(t, links, TraceOptions{Claimed: notes.Claimed}))
	if len(t.Results) == 0 {
		fmt.Fprintf(&out, "The jobs that failed earlier on this pull request have passed at %s.\n", code(planCommit(head)))
	}
	out.WriteString(KnownFlakes(notes.Tracked))
	if notes.Cut {
		out.WriteString("\nDetails were left out to fit. The summary of each failed job has its whole trace.\n")
	}
	return out.String()
}

// KnownFlakes links tests to their tracking issues.
func KnownFlakes(flakes []TrackedFlake) string {
	return strings.Join(mapAll(flakes, func(flake TrackedFlake) string {
		return fmt.Sprintf("\n%s is a known flake, tracked in [issue %d](%s).\n", code(flake.Test), flake.Number, flake.URL)
	}), "")
}

// TraceStarted answers a request for a trace that has started a job again.
func TraceStarted(job, commit, runURL string) string {
	return fmt.Sprintf("[Running %s again](%s) at %s to trace it. The result will go into the trace comment, and the job stays red even if its tests pass.\n",
		code(job), runURL, code(planCommit(commit)))
}

// TraceNotAwaited takes back the promise of TraceStarted.
func TraceNotAwaited(runURL string) string {
	return fmt.Sprintf("The job had not ended when dtplan had to stop waiting for it. Its trace will be in [the run's summary](%s), "+
		"and `/trace` then brings it here.\n", runURL)
}

// TraceByHand says why CI does not trace a test, and how to do it oneself.
func TraceByHand(why, test string) string {
	what, command := "a failure", "dtplan trace -- YOUR TEST COMMAND"
	if test != "" {
		what, command = "the test", "dtplan trace --test "+proc.Quote(report.Clip(test, 1000))
	}
	return Answer(why) + "\n" + Answer("To trace "+what+" on your own machine:") + "\n" + fence("sh", command)
}

// Sighting is a run in which a tracked flake failed.
type Sighting struct {
	Run int64 `json:"run"`
	// PullRequest is 0 for a run on a branch.
	PullRequest int `json:"pull_request,omitempty"`
}

// FlakeTitle is the title of a tracking issue. GitHub shows titles as plain text, but for code spans.
func FlakeTitle(r report.TraceResult) string {
	return "Flaky test: " + code(report.Clip(cmp.Or(r.Test, r.Package), 100)) + " (" + r.Cause + ")"
}

var accountName = regexp.MustCompile(`^@[\w-]+(/[\w.-]+)?$`)

// FlakeSightings is the top of a tracking issue. It mentions the owners on purpose.
func FlakeSightings(repository string, owners []string, count int, seen []Sighting) string {
	var out strings.Builder
	if len(owners) > 0 {
		out.WriteString("Owners, from CODEOWNERS: " + strings.Join(mapAll(owners, func(owner string) string {
			if accountName.MatchString(owner) {
				return owner
			}
			return code(owner)
		}), ", ") + "\n\n")
	}
	latest := mapAll(seen, func(s Sighting) string {
		where := "a branch"
		if s.PullRequest != 0 {
			where = fmt.Sprint("pull request ", s.PullRequest)
		}
		return fmt.Sprintf("[%s](%s/actions/runs/%d)", where, repository, s.Run)
	})
	fmt.Fprintf(&out, "Failed in %s, lately on %s. While this issue is open, the same failure is linked here and not traced again.\n\n",
		planCount(count, "run"), strings.Join(latest, ", "))
	return out.String()
}
