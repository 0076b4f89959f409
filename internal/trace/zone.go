package trace

import (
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
		a.Zone = zone
		return a
	}
	var good, bad string
	for _, zone := range zones {
		if good != "" && bad != "" || !q.more() {
			break
		}
		a := in(zone, "in other time zones")
		switch t := q.try(a); {
		case t.sight == passed && good == "":
			good = zone
		case t.sight == failed && bad == "" && q.fails(a):
			bad = zone
		}
	}
	if good == "" || bad == "" {
		return nil
	}
	p, ok := q.prove(in(bad, "with "+report.Code("TZ="+bad)), in(good, "with "+report.Code("TZ="+good)), 1)
	if !ok {
		return nil
	}
	found := q.accept(report.CauseTimezone, "it depends on the machine's time zone", p)
	sites, _ := q.probe(found.Failing, runner.SiteZone)
	q.refused = false
	q.rootAtFirst(found, sites, "uses the local time zone")
	return found
}
