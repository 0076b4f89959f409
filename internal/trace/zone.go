package trace

import (
	"cmp"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// Between them, these are ahead of and behind UTC's date at any hour, have summer time, and are off the whole hour.
var zones = []string{"UTC", "America/Los_Angeles", "Asia/Kolkata", "Pacific/Kiritimati", "Pacific/Pago_Pago", "Europe/Berlin"}

func (q *inquiry) zone() *finding {
	if q.round > 0 {
		return nil
	}
	q.progress("changing the time zone")
	in := func(zone, label string) arm {
		a := arm{label, q.after()}
		if a.Zone = zone; label == "" {
			a.label = "with " + report.Code("TZ="+zone)
		}
		return a
	}
	// A test may have a fault for each zone. If it fails here, this zone is the one that really failed it.
	var good, bad, alike string
	if q.solo.Always() {
		bad = q.ownZone()
	}
	for _, zone := range zones {
		if good != "" && bad != "" || !q.more() {
			break
		}
		a := in(zone, "in other time zones")
		switch t := q.try(a); {
		case t.sight == passed:
			good = cmp.Or(good, zone)
		case t.sight != failed || bad != "":
		case strings.Contains(q.want.Message, t.own.Message) && q.fails(a):
			bad = zone
		case alike == "" && !q.solo.Always() && q.fails(a):
			alike = zone
		}
	}
	treated := in(cmp.Or(bad, alike), "")
	if treated.Zone == "" {
		treated.label = "in this machine's time zone"
	}
	if good == "" || treated.Zone == "" && !q.solo.Always() {
		return nil
	}
	p, ok := q.prove(treated, in(good, ""), 1)
	if !ok {
		return nil
	}
	found := q.accept(report.CauseTimezone, "it depends on the machine's time zone", p)
	sites, _ := q.probe(found.Failing, runner.SiteZone)
	q.rootAmong(found, treated, sites, "gives a result that depends on the local time zone")
	return found
}

// ownZone returns the value of TZ with which the tests run.
func (q *inquiry) ownZone() string {
	if q.runner.Env != nil {
		return proc.Getenv(q.runner.Env(q.suite), "TZ")
	}
	if len(q.target.Calls) > 0 {
		return proc.Getenv(q.target.Calls[0].Env, "TZ")
	}
	return proc.Getenv(q.target.Env, "TZ")
}
