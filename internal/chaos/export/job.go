package export

import (
	"fmt"
	"math"
	"net"
	"net/url"
	"slices"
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
	if note := fmt.Sprintf(format, args...); !slices.Contains(j.notes, note) {
		j.notes = append(j.notes, note)
	}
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
	share := j.Share
	if j.Fault.Attack == chaos.Infrastructure {
		share = j.Fault.Rate
	}
	switch count = j.Fault.Count; {
	case count > 0:
	case j.Replicas > 0 && share < 1:
		// Tools differ in how they round a percentage of instances, and some round it to none.
		if count = int(share*float64(j.Replicas) + 1e-9); count == 0 && share < j.Share {
			j.refuse("%s%% of %d instances is less than one", criteria.Number(share*100), j.Replicas)
		}
		count = max(count, 1)
	default:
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
	return count, percent
}

func (j *job) seconds() int {
	if j.Duration < time.Second {
		j.refuse("it counts whole seconds, and the experiment lasts %s", j.Duration)
	} else if j.Duration%time.Second != 0 {
		j.note("The duration is rounded down to %s.", j.Duration.Truncate(time.Second))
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
	} else if host != "" && !isAddress(host) && !hostName.MatchString(host) {
		j.refuse("the dependency %q is not a host name or an address", host)
	}
	return host
}

// isAddress tells an IP address or a CIDR block from a name.
func isAddress(host string) bool {
	_, _, err := net.ParseCIDR(host)
	return err == nil || net.ParseIP(host) != nil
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
