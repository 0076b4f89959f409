package rollout

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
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

func judgeTimeout(e edit) (string, setting) {
	was, oldKnown := spanOf(e.key, e.old)
	is, known := spanOf(e.key, e.value)
	if !oldKnown || !known || was.size == is.size {
		return "", setting{}
	}
	if other, tight := e.tightHeartbeat(is); tight {
		return "heartbeat", other
	}
	switch {
	case is.size <= 0:
		return "zero", setting{}
	case was.hasUnit == is.hasUnit && is.size <= was.size/2 && !heartbeatKey.MatchString(fold(e.key)):
		return "halved", setting{}
	}
	return "", setting{}
}

// tightHeartbeat holds an expiry against the heartbeat that keeps it off, and returns the other of the two.
func (e edit) tightHeartbeat(own span) (setting, bool) {
	isBeat, partner := heartbeatKey.MatchString(fold(e.key)), heartbeatKey
	if isBeat {
		partner = expiryKey
	} else if !expiryKey.MatchString(fold(e.key)) {
		return setting{}, false
	}
	other, found := e.sibling(partner)
	theirs, known := spanOf(other.key, other.value)
	if !found || !known || theirs.hasUnit != own.hasUnit || min(own.size, theirs.size) <= 0 {
		return setting{}, false
	}
	beat, expiry, beatKey := own.size, theirs.size, e.key
	if !isBeat {
		beat, expiry, beatKey = expiry, beat, other.key
	}
	// A deadline for renewing already covers several tries.
	return other, beat >= expiry || 2*beat >= expiry && !strings.Contains(fold(beatKey), "deadline")
}
