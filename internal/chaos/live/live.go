// Package live runs an experiment through Toxiproxy, watches it, and always rolls it back.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

// Options says where the fault goes and how it is watched. Most fields are the flag of that name.
type Options struct {
	Listen, Upstream   string
	Toxiproxy, Proxy   string
	Probe, Prometheus  string
	Headers            []string
	Metrics, Commands  []string
	LandedIf, KillFile string
	Requests           int
	// Interval and Timeout are chosen from the criteria if 0.
	Interval, Timeout time.Duration
	// Wait is how long the steady state may take to show before the fault, and to come back after it.
	Wait time.Duration
	// GuardCommand starts a process that calls Guard.
	GuardCommand []string
}

// proxy is where the fault is made.
type proxy interface {
	// prepare finds the proxy's address, and removes what killed runs have left.
	prepare(ctx context.Context) (address string, notes []string, err error)
	inject(ctx context.Context, toxic chaos.Toxic) error
	// hits counts the connections whose data the fault has reached, if the proxy can tell.
	hits() (connections int64, known bool)
	// holds fails if the fault is no longer in place.
	holds(ctx context.Context) error
	// remove succeeds only once the fault is seen to be gone.
	remove(ctx context.Context) error
	close()
}

// Runner is an experiment that is ready to start.
type Runner struct {
	spec     *chaos.Spec
	options  Options
	proxy    proxy
	landedIf criteria.Expr
	// measure takes one reading. address is the proxy's.
	measure func(ctx context.Context, address string) (criteria.Values, error)
}

// New checks that the experiment can be made and watched. It touches nothing.
func New(spec *chaos.Spec, o Options) (*Runner, error) {
	if obstacle := spec.Fault.ProxyObstacle(); obstacle != "" {
		if to := spec.Fault.ExportTarget(); to != "" {
			return nil, chaos.Refuse("%s. Hand it to a tool that can: dtplan chaos export PLAN --to %s", obstacle, to)
		}
		return nil, chaos.Refuse("%s, and no export can. Design it with --game-day, and follow the run sheet", obstacle)
	}
	copied := *spec
	r := &Runner{spec: &copied, options: o}
	var err error
	if o.LandedIf != "" {
		if r.landedIf, err = criteria.Parse(o.LandedIf, criteria.Or); err != nil {
			return nil, fmt.Errorf("--landed-if: %w", err)
		}
	}
	if r.proxy, err = newProxy(o); err != nil {
		return nil, err
	}
	if err := r.chooseTimes(); err != nil {
		return nil, err
	}
	return r, r.chooseSources()
}

func newProxy(o Options) (proxy, error) {
	switch embedded, remote := o.Upstream != "" || o.Listen != "", o.Toxiproxy != "" || o.Proxy != ""; {
	case embedded && remote:
		return nil, errors.New("--upstream and --listen start a proxy, and --toxiproxy and --proxy use one that exists; give one pair")
	case o.Upstream != "":
		return newEmbedded(o.Listen, o.Upstream)
	case o.Toxiproxy != "" && o.Proxy != "":
		return newServer(o.Toxiproxy, o.Proxy)
	}
	return nil, errors.New("say where the fault goes: --upstream HOST:PORT (with --listen) for the built-in proxy, or --toxiproxy URL and --proxy NAME")
}

// chooseTimes leaves a probe time to pass every latency limit: one cut short could never set off the abort.
func (r *Runner) chooseTimes() error {
	o := &r.options
	if o.Interval < 0 || o.Timeout < 0 || o.Wait < 0 || o.Requests < 1 || o.Requests > 1000 {
		return errors.New("--interval, --timeout and --wait cannot be negative, and --requests is from 1 to 1000")
	}
	longest, _ := r.longestLimit(criteria.Values{})
	o.Interval = cmp.Or(o.Interval, max(time.Second, longest*5/4))
	o.Timeout = cmp.Or(o.Timeout, max(o.Interval, longest*5/4))
	return nil
}

func (r *Runner) longestLimit(baseline criteria.Values) (longest time.Duration, condition *criteria.Condition) {
	for _, c := range (criteria.Expr{Parts: []criteria.Expr{r.spec.Abort, r.spec.Steady, r.spec.Claim}}).Conditions() {
		if limit := time.Duration(min(c.Limit(baseline), 1e6) * 1e9); criteria.RequestUnit(c.Metric) == criteria.Seconds && limit > longest {
			longest, condition = limit, c
		}
	}
	return longest, condition
}

// Header is the first line of the result log.
func (r *Runner) Header() report.ChaosRun {
	units := map[string]string{}
	for _, c := range r.watched().Conditions() {
		if c.Unit != criteria.Plain {
			units[c.Metric] = string(c.Unit)
		}
	}
	return report.ChaosRun{Kind: "chaos-run", Schema: report.Schema, Experiment: r.spec.Name, Started: time.Now().UTC(), Units: units}
}

func (r *Runner) watched() criteria.Expr {
	return criteria.Expr{Parts: []criteria.Expr{r.spec.Abort, r.spec.Steady, r.spec.Claim, r.landedIf}}
}

// Close stops the built-in proxy, which forwards traffic until then.
func (r *Runner) Close() { r.proxy.close() }
