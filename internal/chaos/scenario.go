package chaos

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// liveFault is how a family of test scenarios is tried on a running system.
type liveFault struct {
	attack, magnitude, when string
	// A wrong answer is not an error or a delay, so most promises have a metric of their own. broken is true once it has gone wrong.
	measure, broken string
}

var liveFaults = map[string]liveFault{
	"concurrent-callers": {Latency, "+200ms ± 100ms", "slow calls make callers overlap", "", "p99 > 1s"},
	"crash-recovery":     {Infrastructure, "1 pod", "an instance dies during writes", "lost_writes == 0", "lost_writes > 0"},
	"duplicate-delivery": {Error, "5%", "broken connections cause redelivery", "duplicates == 0", "duplicates > 0"},
	"lost-reply":         {Error, "5%", "replies are lost after the call took effect", "duplicates == 0", "duplicates > 0"},
	"lease-expiry":       {TimeSkew, "+30s", "a holder's clock is wrong", "lease_holders <= 1", "lease_holders > 1"},
	"stale-cache":        {Latency, "+200ms", "reads and invalidations are slow", "stale_reads == 0", "stale_reads > 0"},
	"noisy-neighbour":    {Resource, "cpu 80%", "a neighbour takes most of the CPU", "", "p99 > 2x baseline"},
	"stop-during-work":   {Infrastructure, "1 pod", "an instance is stopped during work", "", "p99 > 1s"},
	"leader-change":      {NetworkPartition, "full", "an instance is cut off from its peers", "lost_writes == 0", "lost_writes > 0"},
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
	if r.origin = "scenario " + s.ID; known {
		r.abortExample = live.broken + " OR error_rate > +1pp"
	}
	if plan.Path != "" {
		r.origin += " of " + plan.Path
	}
	r.fallBack("attack", &r.Attack, live.attack)
	if a, err := findAttack(r.Attack); err == nil && a.name == live.attack {
		r.fallBack("magnitude", &r.Magnitude, live.magnitude)
	} else {
		live.when = "the attack is under way"
	}

	promise, places := s.Name, []string(nil)
	for _, h := range plan.Hypotheses {
		if !slices.Contains(s.Hypotheses, h.ID) {
			continue
		}
		r.learn = append(r.learn, fmt.Sprintf("Does %s show in the running system? %s.", h.ID, strings.TrimRight(h.Title, ".")))
		for _, evidence := range h.Evidence {
			places = append(places, evidence.File)
		}
	}
	if i := slices.IndexFunc(plan.Claims, func(c report.Claim) bool { return slices.Contains(s.Claims, c.ID) }); i >= 0 {
		promise, places = plan.Claims[i].Text, append(places, plan.Claims[i].Source.File)
	}
	for _, file := range places {
		if syntax.LanguageOf(file) != "" && !syntax.IsTest(file) && !testFolder.MatchString(file) && component(file) != "" {
			r.fallBack("target", &r.Target, component(file))
		}
	}
	promise = strings.TrimRight(strings.Join(strings.Fields(cmp.Or(promise, s.Oracle)), " "), ".")
	r.fallBack("hypothesis", &r.Hypothesis, strings.TrimSuffix(fmt.Sprintf("%.1000s, even when %s: %s", promise, live.when, live.measure), ": "))
	return nil
}

var (
	testFolder    = regexp.MustCompile(`(?:^|/)(?:tests?|__tests__|spec|e2e|testdata)/`)
	serviceFolder = regexp.MustCompile(`(?:^|/)(?:services|apps|cmd)/([^/]+)/`)
	layoutNames   = strings.Fields(". src lib internal pkg app main java index server mod __init__ util utils common core handler handlers services")
)

// component names the part of the system that a source file belongs to, or is empty if its path does not say.
func component(file string) string {
	if match := serviceFolder.FindStringSubmatch(file); match != nil {
		return match[1]
	}
	names := strings.Split(path.Dir(file), "/")
	slices.Reverse(names)
	for _, name := range append(names, strings.TrimSuffix(path.Base(file), path.Ext(file))) {
		if !slices.Contains(layoutNames, name) {
			return name
		}
	}
	return ""
}
