package rollout

import (
	"regexp"
	"slices"
	"strings"
)

// ladder orders the values of an acknowledgement setting.
type ladder struct {
	keys string
	// rungs goes from the weakest promise to the strongest. The words of one rung mean the same.
	rungs []string
	form  string
}

const (
	on  = "true on yes 1"
	off = "false off no 0"
)

var ladders = []ladder{
	{`( |producer|kafka|required)acks`, []string{"0 none", "1 one leader local", "all -1"}, "failover"},
	{`(writeconcern|concern w)`, []string{"0", "1", "majority"}, "failover"},
	{`uncleanleaderelection(enable)?`, []string{on, off}, "failover"},
	{`synchronouscommit`, []string{off, "local", "remote_write", on, "remote_apply"}, "commit"},
	{`appendfsync`, []string{"no", "everysec", "always"}, "crash"},
	{`flushlogattrxcommit`, []string{"0", "2", "1"}, "crash"},
	{`(nosync|nofsync|disablefsync)`, []string{on, off}, "crash"},
	{`(fsync|appendonly|syncwrites|syncbinlog| durable)`, []string{off, on}, "crash"},
	{`(enableautocommit|autoack|noack)`, []string{on, off}, "handler"},
	{`ackslate`, []string{off, on}, "handler"},
	{`(ackpolicy|acknowledgemode)`, []string{"none", "all auto explicit manual"}, "handler"},
	{`(enableidempotence| idempotent)`, []string{off, on}, "duplicates"},
	{`consistency(level)?`, []string{"any", "one local_one", "local_quorum quorum each_quorum all"}, "stale-read"},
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

func judgeAcknowledgement(e edit) (string, setting) {
	matched := acknowledgementKeys.FindStringSubmatch(e.folded())[1:]
	l := ladders[slices.IndexFunc(matched, func(group string) bool { return group != "" })]
	switch is := l.rung(e.value); {
	case e.old == "" && is == 0:
		// The default that it replaces is unknown, and may be just as weak.
		return "weakest", setting{}
	case is >= 0 && is < l.rung(e.old):
		return l.form, setting{}
	}
	return "", setting{}
}
