package trace

import (
	"fmt"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// Taking a port or the network away fails any test that uses it, so both need a recorded failure to match.

func (q *inquiry) port() *finding {
	if q.hunting() || q.round > 0 {
		return nil
	}
	sites, _ := q.probe(q.after(), runner.SiteListen)
	for _, site := range sites {
		busy := arm{fmt.Sprintf("with port %d taken", site.Port), q.after()}
		busy.BusyPort = site.Port
		if t := q.try(busy); t.sight != failed || !experiment.SameMessage(q.want, t.own.Failure) {
			continue
		}
		if p, ok := q.prove(busy, arm{"with it free", q.after()}, 1); ok {
			found := q.accept(report.CausePort, fmt.Sprintf("it needs port %d, which something else can hold", site.Port), p)
			q.rootAtFirst(found, []runner.Site{site}, fmt.Sprintf("listens on the fixed port %d", site.Port))
			return found
		}
	}
	return nil
}

func (q *inquiry) network() *finding {
	if q.hunting() || q.round > 0 {
		return nil
	}
	offline := arm{"with the network cut off", q.after()}
	offline.Offline, offline.Probe = true, []runner.SiteKind{runner.SiteDial}
	t := q.try(offline)
	sites := ofKind(t.Sites, runner.SiteDial)
	if t.sight != failed {
		return nil
	}
	if q.solo.Always() {
		if len(sites) > 0 {
			q.note("It calls %s, which may be out of reach from here.", report.Code(sites[0].Host))
		}
		return nil
	}
	offline.Probe = nil
	p, ok := q.prove(offline, arm{"with the network", q.after()}, 1)
	if !ok {
		return nil
	}
	found := q.accept(report.CauseNetwork, "it depends on the network", p)
	if len(distinct(placesOf(sites))) == 1 {
		q.rootAtFirst(found, sites[:1], "calls "+report.Code(sites[0].Host))
	}
	return found
}
