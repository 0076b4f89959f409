package rollout

import (
	"regexp"
	"strconv"
	"strings"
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

func judgeReplicas(e edit) (string, setting) {
	was, is, ok := e.counts()
	key := fold(e.key)
	factor, _ := e.sibling(factorKey)
	inSync, _ := e.sibling(inSyncKey)
	switch {
	case !ok:
	case inSyncKey.MatchString(key) && atMost(factor.value, e.value):
		return "no-spare", factor
	case factorKey.MatchString(key) && atMost(e.value, inSync.value):
		return "no-spare", inSync
	case copiesKey.MatchString(key) && is < was:
		return "fewer-copies", setting{}
	case quorumScope.MatchString(e.scope) && is > 0 && is%2 == 0:
		return "even-quorum", setting{}
	case is == 1 && was > 1:
		return "single", setting{}
	case was == 1 && is > 1 && !copiesKey.MatchString(key) && !strings.HasPrefix(key, "max"):
		return "several", setting{}
	}
	return "", setting{}
}

func atMost(a, b string) bool {
	x, errA := strconv.Atoi(a)
	y, errB := strconv.Atoi(b)
	return errA == nil && errB == nil && x <= y
}

var idempotenceKey = regexp.MustCompile(`idempoten(ce|t)$`)

func judgeRetries(e edit) (string, setting) {
	was, is, ok := e.counts()
	// A count of attempts includes the first one. Its zero means no limit to some programs, and no retry to others.
	none := 0
	if key := fold(e.key); strings.Contains(key, "attempts") || strings.Contains(key, "deliver") || strings.Contains(key, "receive") {
		none = 1
	}
	switch {
	case !ok, strings.Contains(strings.ToLower(e.scope), "healthcheck"):
	case is < 0 && was >= 0:
		return "endless", setting{}
	case is == none && was > none:
		return "none", setting{}
	case was == none && is > none:
		if other, _ := e.sibling(idempotenceKey); !isOn(other.value) {
			return "repeats", other
		}
	}
	return "", setting{}
}
