package rollout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/internal/report"
)

// ladder orders the values of an acknowledgement setting.
type ladder struct {
	keys string
	// rungs goes from the weakest promise to the strongest. The words of one rung mean the same.
	rungs          []string
	surface, title string
}

const (
	on  = "true on yes 1"
	off = "false off no 0"

	lostOnFailover = "An acknowledged write can now be lost when its leader fails"
	lostOnCrash    = "An acknowledged write can now be lost in a crash"
	lostInHandler  = "A message can now count as handled before it is, and be lost in a crash"
)

var ladders = []ladder{
	{`( |producer|kafka|required)acks`, []string{"0 none", "1 one leader local", "all -1"}, "replication", lostOnFailover},
	{`(writeconcern|concern w)`, []string{"0", "1", "majority"}, "replication", lostOnFailover},
	{`uncleanleaderelection(enable)?`, []string{on, off}, "replication", lostOnFailover},
	{`synchronouscommit`, []string{off, "local", "remote_write", on, "remote_apply"}, "persistence", "A commit can now return before it is safe, and be lost in a crash or failover"},
	{`appendfsync`, []string{"no", "everysec", "always"}, "persistence", lostOnCrash},
	{`flushlogattrxcommit`, []string{"0", "2", "1"}, "persistence", lostOnCrash},
	{`(nosync|nofsync|disablefsync)`, []string{on, off}, "persistence", lostOnCrash},
	{`(fsync|appendonly|syncwrites|syncbinlog| durable)`, []string{off, on}, "persistence", lostOnCrash},
	{`(enableautocommit|autoack|noack)`, []string{on, off}, "messaging", lostInHandler},
	{`ackslate`, []string{off, on}, "messaging", lostInHandler},
	{`(ackpolicy|acknowledgemode)`, []string{"none", "all auto explicit manual"}, "messaging", lostInHandler},
	{`(enableidempotence| idempotent)`, []string{off, on}, "idempotency", "A retried send can now be stored twice"},
	{`consistency(level)?`, []string{"any", "one local_one", "local_quorum quorum each_quorum all"}, "replication", "A read can now miss an acknowledged write"},
}

var acknowledgementKeys = func() *regexp.Regexp {
	groups := make([]string, len(ladders))
	for i, l := range ladders {
		groups[i] = "(" + strings.ReplaceAll(l.keys, "(", "(?:") + ")$"
	}
	return regexp.MustCompile(strings.Join(groups, "|"))
}()

func (l ladder) rung(value string) int {
	return slices.IndexFunc(l.rungs, func(words string) bool { return slices.Contains(strings.Fields(words), strings.ToLower(value)) })
}

func isOn(value string) bool {
	return slices.Contains(strings.Fields(on), strings.ToLower(value))
}

func judgeAcknowledgement(e edit, f *finding.Finding) bool {
	matched := acknowledgementKeys.FindStringSubmatch(e.folded())[1:]
	l := ladders[slices.IndexFunc(matched, func(group string) bool { return group != "" })]
	f.Surface, f.Title = l.surface, l.title
	f.Trial = "Kill the process or its leader under load; afterwards everything that was acknowledged must be there exactly once."
	is := l.rung(e.value)
	if e.old == "" {
		// The default that it replaces is unknown, and may be just as weak.
		return is == 0
	}
	f.Confidence = report.High
	return is >= 0 && is < l.rung(e.old)
}
