package export

import (
	"fmt"
	"math"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/criteria"
)

// checkEvery is how many seconds pass between two checks of the abort rule.
const checkEvery = 5

// job is one export in the making.
type job struct {
	*chaos.Spec
	Options
	label, labelValue string
	queries           map[string]string
	notes, refusals   []string
}

func (j *job) refuse(format string, args ...any) {
	j.refusals = append(j.refusals, fmt.Sprintf(format, args...))
}

func (j *job) note(format string, args ...any) {
	j.notes = append(j.notes, fmt.Sprintf(format, args...))
}

// cannot refuses a fault that the tool does not have.
func (j *job) cannot(why string) {
	next := "do it with your platform's own commands"
	if j.Fault.ProxyObstacle() == "" {
		next = "dtplan chaos run can make it"
	} else if to := j.Fault.ExportTarget(); to != "" {
		next = "try --to " + to
	}
	j.refuse("%s; %s", why, next)
}

func (j *job) selector() string {
	if j.label == "" {
		j.refuse("the target %q is no label value; say which pods or hosts it is with --selector KEY=VALUE", j.Target)
	}
	return j.label + "=" + j.labelValue
}

// wholePercent rounds down, so that an export is never larger than its plan.
func (j *job) wholePercent(what string, share float64) int {
	percent := int(math.Floor(share*100 + 1e-9))
	if percent < 1 {
		j.refuse("it takes whole percentages, and the %s is %s%%; rounding up would widen it", what, criteria.Number(share*100))
	} else if share*100-float64(percent) > 1e-9 {
		j.note("The %s is rounded down to %d%%.", what, percent)
	}
	return percent
}

// scope gives the radius as a count of instances or, if that is 0, as a percentage of them.
func (j *job) scope() (count, percent int) {
	if count = j.Fault.Count; count == 0 {
		share := j.Share
		if j.Fault.Attack == chaos.Infrastructure {
			share = j.Fault.Rate
		}
		percent = j.wholePercent("share", share)
	}
	least := int(math.Ceil(float64(max(count, 1))/j.Share - 1e-9))
	switch {
	case least == 1:
	case j.Replicas == 0:
		j.note("The tool takes whole instances. The radius of %s%% holds only with %d or more of them, evenly loaded; --replicas checks that.",
			criteria.Number(j.Share*100), least)
	case j.Replicas < least:
		j.refuse("%d of %d instances is more than the radius of %s%%; design it again with the true share",
			max(count, 1), j.Replicas, criteria.Number(j.Share*100))
	}
	if j.Replicas > 0 && count == 0 && percent > 0 && percent < 100 {
		// Tools differ in how they round a percentage of instances, so it is made to come out whole.
		percent = max(1, max(1, j.Replicas*percent/100)*100/j.Replicas)
	}
	return count, percent
}

func (j *job) seconds() int {
	if j.Duration < time.Second {
		j.refuse("it counts whole seconds, and the experiment lasts %s", j.Duration)
	}
	return int(j.Duration / time.Second)
}

// dependency is the host that the fault is narrowed to, or empty.
func (j *job) dependency() string {
	host := j.Dependency
	if host == "" && j.Fault.Attack == chaos.DependencyFailure {
		j.refuse("the plan does not say which dependency fails; design it with --dependency HOST")
	}
	if _, _, err := net.SplitHostPort(host); err == nil {
		j.refuse("the fault would reach every port of the dependency, not only %s; if that is meant, name the host alone", host)
	} else if host != "" && !hostName.MatchString(host) {
		j.refuse("the dependency %q is not a host name or an address", host)
	}
	return host
}

// dropsPackets reports whether the fault is made by losing packets.
func (j *job) dropsPackets() bool {
	if j.Fault.Kind == chaos.Down {
		j.note("The dependency's packets are dropped, so calls to it time out instead of failing at once.")
	}
	return j.Fault.Attack == chaos.NetworkPartition || j.Fault.Attack == chaos.DependencyFailure
}

func (j *job) port() int {
	if j.Port == 0 {
		j.refuse("an HTTP fault needs the target's --port")
	}
	return j.Port
}

func (j *job) abortRule() string { return "Abort if " + j.Abort.String() }

// abortCheck is a URL that answers 200 until the experiment must stop. Most tools can watch no more than a status.
func (j *job) abortCheck() string {
	switch {
	case j.AbortURL != "":
		j.note("--abort-url must answer 200 until %s, and anything else from then on.", j.Abort)
		return j.AbortURL
	case len(j.Abort.Conditions()) == 0:
		j.refuse("a kill switch gives the tool nothing to watch; give --abort-url, an address that stops answering 200 when it is thrown")
	case j.Prometheus == "":
		j.refuse("nothing would watch the abort rule; give --prometheus URL, or --abort-url: an address that answers 200 until %s", j.Abort)
	default:
		query := j.abortQuery()
		j.note("The abort check makes Prometheus answer 422 once this has a result, as it also does when a metric is missing: %s", query)
		return strings.TrimRight(j.Prometheus, "/") + "/api/v1/query?query=" + url.QueryEscape(failsIfAny(query))
	}
	return ""
}
