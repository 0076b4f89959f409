package rollout

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/internal/report"
)

var (
	inSyncKey = regexp.MustCompile(`mininsyncreplicas$`)
	factorKey = regexp.MustCompile(`(^|default|kafka)replicationfactor$`)
	// copiesKey matches counts of copies of data, as opposed to counts of interchangeable processes.
	copiesKey   = regexp.MustCompile(`factor$|insync|minisr|(numberof|num)replicas$`)
	quorumScope = regexp.MustCompile(`(?i)etcd|zookeeper|consul|raft|quorum|sentinel|keeper`)
)

func (e edit) counts() (was, is int, ok bool) {
	was, oldErr := strconv.Atoi(strings.TrimSuffix(e.old, ".0"))
	is, newErr := strconv.Atoi(strings.TrimSuffix(e.value, ".0"))
	return was, is, oldErr == nil && newErr == nil && was != is
}

func judgeReplicas(e edit, f *finding.Finding) bool {
	was, is, ok := e.counts()
	key := fold(e.key)
	f.Title = fmt.Sprintf("The system runs with %d instead of %d for `%s`", is, was, e.name())
	f.Trial = "Stop one node under load; requests must go on succeeding, and no acknowledged write may be lost."
	switch {
	case !ok:
		return false
	case copiesKey.MatchString(key) && is < was:
		f.Confidence = report.Medium
		f.Title = fmt.Sprintf("Acknowledged data now survives fewer failures, with `%s` at %d", e.name(), is)
	case quorumScope.MatchString(e.scope) && is > 0 && is%2 == 0:
		f.Confidence, f.Surface = report.Medium, "consensus"
		f.Title = fmt.Sprintf("A quorum of %d members survives no more failures than one of %d, and an even split stops it", is, is-1)
	case is == 1 && was > 1:
		f.Confidence = report.Medium
		f.Title = fmt.Sprintf("With `%s` at 1, losing one instance is an outage", e.name())
	case was == 1 && is > 1 && !copiesKey.MatchString(key) && !strings.HasPrefix(key, "max"):
		f.Confidence, f.Surface = report.Medium, "concurrency"
		f.Title = fmt.Sprintf("Work and state that had one instance now have %d", is)
		f.Trial = "Run two instances against one store; each scheduled job must run once, and both must give the same answers."
	}
	const stops = "One replica going down now stops every write that waits for all acknowledgements"
	if other, found := e.sibling(factorKey); found && inSyncKey.MatchString(key) && atMost(other.value, e.value) {
		e.against(other, f, stops)
	} else if other, found := e.sibling(inSyncKey); found && factorKey.MatchString(key) && atMost(e.value, other.value) {
		e.against(other, f, stops)
	}
	return true
}

func atMost(a, b string) bool {
	x, errA := strconv.Atoi(a)
	y, errB := strconv.Atoi(b)
	return errA == nil && errB == nil && x <= y
}

var idempotenceKey = regexp.MustCompile(`idempoten(ce|t)$`)

func judgeRetries(e edit, f *finding.Finding) bool {
	was, is, ok := e.counts()
	// A count of attempts includes the first one. Its zero means no limit to some programs, and no retry to others.
	none := 0
	if key := fold(e.key); strings.Contains(key, "attempts") || strings.Contains(key, "deliver") || strings.Contains(key, "receive") {
		none = 1
	}
	f.Title = fmt.Sprintf("Failed work is tried a different number of times, with `%s` at %d", e.name(), is)
	f.Trial = "Fail the dependency for a while, and lose some of its replies; each operation must end, and take effect at most once."
	switch {
	case !ok, strings.Contains(strings.ToLower(e.scope), "healthcheck"):
		return false
	case is < 0 && was >= 0:
		f.Confidence = report.Medium
		f.Title = fmt.Sprintf("With `%s` at %d, work that always fails may be retried without end", e.name(), is)
	case is == none && was > none:
		f.Confidence = report.Medium
		f.Title = fmt.Sprintf("With `%s` at %d, one passing fault now fails the operation", e.name(), is)
	case was == none && is > none:
		f.Confidence, f.Surface = report.Medium, "idempotency"
		f.Title = fmt.Sprintf("With `%s` at %d, an operation whose reply is lost now runs again", e.name(), is)
		if other, found := e.sibling(idempotenceKey); found && isOn(other.value) {
			f.Confidence = report.Low
		} else if found {
			e.against(other, f, f.Title)
		}
	}
	return true
}
