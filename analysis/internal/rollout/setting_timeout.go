package rollout

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/internal/report"
)

var (
	heartbeatKey = regexp.MustCompile(`heartbeat(interval|period)?(ms|secs?|seconds)?$|renew(al)?(deadline|interval|period)`)
	expiryKey    = regexp.MustCompile(`sessiontimeout|electiontimeout|lease(duration|ttl|timeout)`)
	spelledUnit  = strings.NewReplacer(
		" ", "", "_", "", "pt", "", "milliseconds", "ms", "millis", "ms", "seconds", "s", "second", "s", "secs", "s", "sec", "s",
		"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h")
	keyUnits = []struct {
		ending *regexp.Regexp
		unit   time.Duration
	}{
		{regexp.MustCompile(`(ms|millis|milliseconds)$`), time.Millisecond},
		{regexp.MustCompile(`(secs?|seconds)$`), time.Second},
		{regexp.MustCompile(`minutes$`), time.Minute},
	}
)

// span is a length of time. Where neither the key nor the value names a unit, it compares only with others like it.
type span struct {
	size    float64
	hasUnit bool
}

func spanOf(key, value string) (span, bool) {
	value = spelledUnit.Replace(strings.ToLower(value))
	if number, err := strconv.ParseFloat(value, 64); err == nil {
		for _, known := range keyUnits {
			if known.ending.MatchString(fold(key)) {
				return span{number * float64(known.unit), true}, finite(number)
			}
		}
		return span{size: number}, finite(number)
	}
	duration, err := time.ParseDuration(value)
	return span{float64(duration), true}, err == nil
}

func finite(number float64) bool { return !math.IsNaN(number) && !math.IsInf(number, 0) }

func judgeTimeout(e edit, f *finding.Finding) bool {
	was, oldKnown := spanOf(e.key, e.old)
	is, known := spanOf(e.key, e.value)
	if !oldKnown || !known || was.size == is.size || was.hasUnit != is.hasUnit && is.size > 0 && was.size > 0 {
		return false
	}
	key := fold(e.key)
	f.Title = fmt.Sprintf("A failure takes longer to notice, with `%s` at `%s`", e.name(), e.value)
	f.Trial = fmt.Sprintf("Delay the other side by a time between `%s` and `%s`; no work may be lost or done twice.", e.old, e.value)
	switch {
	case is.size <= 0:
		f.Confidence = report.Medium
		f.Title = fmt.Sprintf("With `%s` at `%s`, a wait either never ends or ends at once", e.name(), e.value)
	case heartbeatKey.MatchString(key):
		f.Title = fmt.Sprintf("Signs of life come at another rate, with `%s` at `%s`", e.name(), e.value)
	case is.size < was.size || was.size <= 0:
		f.Title = fmt.Sprintf("Slower work is now cut off, with `%s` at `%s`", e.name(), e.value)
		if is.size <= was.size/2 {
			f.Confidence = report.Medium
		}
	}
	if expiryKey.MatchString(key) || heartbeatKey.MatchString(key) {
		f.Surface = "leases"
		e.checkHeartbeat(is, f)
	}
	return true
}

// checkHeartbeat holds an expiry against the heartbeat that keeps it off.
func (e edit) checkHeartbeat(own span, f *finding.Finding) {
	isBeat := heartbeatKey.MatchString(fold(e.key))
	other, found := e.sibling(map[bool]*regexp.Regexp{true: expiryKey, false: heartbeatKey}[isBeat])
	theirs, known := spanOf(other.key, other.value)
	if !found || !known || theirs.hasUnit != own.hasUnit || min(own.size, theirs.size) <= 0 {
		return
	}
	beat, expiry, beatKey := own.size, theirs.size, e.key
	if !isBeat {
		beat, expiry, beatKey = expiry, beat, other.key
	}
	// A deadline for renewing already covers several tries.
	if beat >= expiry || 2*beat >= expiry && !strings.Contains(fold(beatKey), "deadline") {
		e.against(other, f, "One missed heartbeat now expires a healthy member")
	}
}
