package chaos

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// liveFault is how a family of test scenarios is tried on a running system.
type liveFault struct{ attack, magnitude, when, abort string }

// A wrong answer is not an error or a delay, so most examples also name the invariant's own metric.
var liveFaults = map[string]liveFault{
	"concurrent-callers": {Latency, "+200ms ± 100ms", "slow calls make callers overlap", "p99 > 1s OR error_rate > +1pp"},
	"crash-recovery":     {Infrastructure, "1 pod", "an instance dies during writes", "lost_writes > 0 OR error_rate > +1pp"},
	"duplicate-delivery": {Error, "5%", "broken connections cause redelivery", "duplicates > 0 OR error_rate > +1pp"},
	"lost-reply":         {Error, "5%", "replies are lost after the call took effect", "duplicates > 0 OR error_rate > +1pp"},
	"lease-expiry":       {TimeSkew, "+30s", "a holder's clock is wrong", "lease_holders > 1 OR error_rate > +1pp"},
	"stale-cache":        {Latency, "+200ms", "reads and invalidations are slow", "stale_reads > 0 OR error_rate > +1pp"},
	"noisy-neighbour":    {Resource, "cpu 80%", "a neighbour takes most of the CPU", "p99 > 2x baseline OR error_rate > +1pp"},
	"stop-during-work":   {Infrastructure, "1 pod", "an instance is stopped during work", "error_rate > +1pp"},
	"leader-change":      {NetworkPartition, "full", "an instance is cut off from its peers", "lost_writes > 0 OR error_rate > +1pp"},
}

// StartFrom fills what the request leaves open from a scenario of a test plan. It never fills the abort criteria.
func (r *Request) StartFrom(plan *report.Plan, id string) error {
	var ids []string
	for _, s := range plan.Scenarios {
		if strings.EqualFold(s.ID, strings.TrimSpace(id)) {
			return r.startFrom(plan, s)
		}
		ids = append(ids, s.ID)
	}
	if len(ids) == 0 {
		return fmt.Errorf("the test plan has no scenarios, so no %q; give --target, --hypothesis, --attack, --magnitude and --abort-if instead", id)
	}
	return fmt.Errorf("the test plan has no scenario %q; choose one of: %s", id, strings.Join(ids, ", "))
}

func (r *Request) startFrom(plan *report.Plan, s report.Scenario) error {
	live, known := liveFaults[s.Family]
	if !known && r.Attack == "" {
		return fmt.Errorf("%s (%s) injects no fault that one of the attacks makes; run its test, or choose an --attack yourself", s.ID, s.Family)
	}
	r.origin, r.abortExample = "scenario "+s.ID, live.abort
	if plan.Path != "" {
		r.origin += " of " + plan.Path
	}
	r.fallBack("attack", &r.Attack, live.attack)
	if a, err := findAttack(r.Attack); err == nil && a.name == live.attack {
		r.fallBack("magnitude", &r.Magnitude, live.magnitude)
	} else {
		live.when = "the attack is under way"
	}

	promise, place := s.Name, s.TargetFile
	if i := slices.IndexFunc(plan.Claims, func(c report.Claim) bool { return slices.Contains(s.Claims, c.ID) }); i >= 0 {
		promise = plan.Claims[i].Text
	}
	for _, h := range slices.Backward(plan.Hypotheses) {
		if slices.Contains(s.Hypotheses, h.ID) && len(h.Evidence) > 0 {
			place = h.Evidence[0].File
			r.learn = slices.Insert(r.learn, 0, fmt.Sprintf("Does %s show in the running system? %s.", h.ID, strings.TrimRight(h.Title, ".")))
		}
	}
	r.fallBack("target", &r.Target, component(place))
	promise = strings.TrimRight(strings.Join(strings.Fields(cmp.Or(promise, s.Oracle)), " "), ".")
	r.fallBack("hypothesis", &r.Hypothesis, fmt.Sprintf("%.1000s, even when %s", promise, live.when))
	return nil
}

// component names the part of a repository that a file belongs to.
func component(file string) string {
	if dir := path.Base(path.Dir(file)); !slices.Contains([]string{".", "/", "src", "lib", "internal", "pkg"}, dir) {
		return dir
	}
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}
