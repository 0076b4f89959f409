package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

// Design makes an experiment from a request. One that is too large is still designed, so that it can be read and cut down.
func Design(r Request) (*report.Experiment, error) {
	if err := cmp.Or(r.tidy(), r.complete()); err != nil {
		return nil, err
	}
	a, err := findAttack(r.Attack)
	if err != nil {
		return nil, fmt.Errorf("--attack: %w", err)
	}
	if r.Dependency != "" && !a.onCalls {
		return nil, fmt.Errorf("--dependency does not apply to %s, which acts on the target itself; make %q the target instead", a.name, r.Dependency)
	}
	abort, err := parseAbort(r.AbortIf)
	if err != nil {
		return nil, fmt.Errorf("--abort-if: %w", err)
	}
	r.fillDefaults(a, abort)
	fault, err := ParseFault(a.name, r.Magnitude)
	if err != nil {
		return nil, err
	}
	if r.SteadyState == "" {
		return nil, errors.New(`nothing says what healthy means; put a measure in the hypothesis, or add --steady-state "error_rate < 1%"`)
	}
	steady, err := parseSteady(r.SteadyState, r.Target)
	if err != nil {
		return nil, fmt.Errorf("--steady-state: %w", err)
	}
	radius, err := fault.blast(r.Radius, r.Impact == "")
	if err != nil {
		return nil, err
	}

	e := &report.Experiment{
		Kind: "experiment", Schema: report.Schema, Name: experimentName(r.Target, a.name),
		Target: r.Target, Dependency: r.Dependency, Owner: r.Owner, Origin: r.origin,
		Hypothesis: r.Hypothesis, SteadyState: steady.String(), Attack: a.name, Magnitude: fault.String(),
		Effect: fault.effect(r.Target, r.Dependency), Radius: radius, AbortIf: abort.String(), Rollback: r.Rollback,
		Defaults: r.defaults, Learn: r.learn, Tool: recommend(r.Stack, fault),
	}
	for _, question := range a.learn {
		e.Learn = append(e.Learn, strings.ReplaceAll(question, "{target}", report.Code(r.Target)))
	}
	e.Checklist = checklist(e, a, criteria.Metrics(abort, steady))
	if r.GameDay {
		e.RunSheet = runSheet(e)
	}
	e.Warnings = designWarnings(e, r)
	return e, nil
}

// complete reports what is missing. Abort criteria come first: without them the rest does not matter.
func (r *Request) complete() error {
	var flags []string
	for _, q := range r.Missing() {
		flags = append(flags, "--"+q.Flag)
	}
	switch {
	case blank(r.AbortIf) && r.origin != "":
		return Refuse("no abort criteria, no experiment. The scenario gives the rest (%s, %s, on %s), but when to stop is your decision. Add, for example: --abort-if %q",
			r.Attack, r.Magnitude, cmp.Or(r.Target, "a --target of your choice"), r.exampleAbort())
	case blank(r.AbortIf) && len(flags) > 1:
		return Refuse("no abort criteria, no experiment. Give %s; for example, --abort-if %q", strings.Join(flags, ", "), r.exampleAbort())
	case blank(r.AbortIf):
		return Refuse("no abort criteria, no experiment. Say when it must stop, for example: --abort-if %q", r.exampleAbort())
	case len(flags) > 0:
		return fmt.Errorf("missing %s. %s", strings.Join(flags, ", "), r.Missing()[0].Prompt)
	}
	return nil
}

func (r *Request) fallBack(flag string, value *string, fallback string) {
	if *value == "" {
		*value, r.defaults = fallback, append(slices.Clip(r.defaults), flag)
	}
}

func (r *Request) fillDefaults(a *attack, abort criteria.Expr) {
	measure, unharmed := criteria.Extract(r.Hypothesis, r.Target).String(), abort.Negated().String()
	if r.origin != "" {
		// A scenario's measure is only offered, so the run must not need it.
		measure = cmp.Or(unharmed, measure)
	}
	r.fallBack("steady-state", &r.SteadyState, cmp.Or(measure, unharmed))
	r.fallBack("magnitude", &r.Magnitude, a.example)
	r.fallBack("traffic-share", &r.Share, "5%")
	r.fallBack("duration-min", &r.Minutes, "15")
	r.fallBack("baseline-availability", &r.Baseline, "")
	r.fallBack("expected-impact-availability", &r.Impact, "")
	r.fallBack("monthly-budget-min", &r.Budget, "")
	r.fallBack("rollback", &r.Rollback, a.rollback)
}

var relativeShare = regexp.MustCompile(`(?i)(rate|errors|availability) ?[<>≤≥]=? ?[+-] ?[\d.,]+ ?%`)

func designWarnings(e *report.Experiment, r Request) []string {
	var warnings []string
	review := Review(e)
	for _, check := range review.Checks {
		if check.Status == report.CheckNotMet {
			warnings = append(warnings, "Not safe to run: "+check.Detail)
		}
	}
	if relativeShare.MatchString(r.AbortIf) {
		warnings = append(warnings, "A change in % is a share of the baseline. For percentage points, write `pp`, as in `error_rate > +1pp`.")
	}
	return append(warnings, review.Warnings...)
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// experimentName leaves room within Kubernetes' 63 characters for the suffixes that its tools add.
func experimentName(target, attack string) string {
	slug := strings.Trim(notInName.ReplaceAllString(strings.ToLower(target), "-"), "-")
	slug = strings.Trim(slug[:min(len(slug), 24)], "-")
	return strings.Trim(slug+"-"+notInName.ReplaceAllString(attack, "-"), "-")
}

func checklist(e *report.Experiment, a *attack, metrics []string) []string {
	owner := "An owner is named, and"
	if e.Owner != "" {
		owner = e.Owner
	}
	return []string{
		fmt.Sprintf("%s watches for the whole %s and can stop it.", owner, span(duration(e.Radius))),
		fmt.Sprintf("Whoever is on call for %s knows the time. No incident or deployment is under way.", report.Code(e.Target)),
		fmt.Sprintf("Live readings are in view for %s, and the steady state holds.", report.Code(strings.Join(metrics, ", "))),
		"The abort has been set off once on purpose, and the rollback tried, outside production.",
		fmt.Sprintf("The fault can reach only %s of the traffic, and the error budget has room for %v%%.", percent(e.Radius.TrafficShare), e.Radius.WorstCasePercent),
		a.prepare,
	}
}

func runSheet(e *report.Experiment) []report.GameStep {
	end := "T+" + span(duration(e.Radius))
	lead := cmp.Or(e.Owner, "Lead")
	return []report.GameStep{
		{When: "A day before", Who: lead, What: "Name an operator, an observer and a scribe. Tell those on call, and support."},
		{When: "T-30min", Who: lead, What: "Go through the checklist aloud. Anybody may call it off."},
		{When: "T-10min", Who: "Observer", What: "Record the baseline, and confirm " + report.Code(e.SteadyState) + "."},
		{When: "T+0", Who: "Operator", What: e.Effect},
		{When: "Straight after", Who: "Observer", What: "Confirm from a measurement that the fault has landed."},
		{When: "Throughout", Who: "Observer", What: "Call the abort on " + report.Code(e.AbortIf) + ", or if the readings stop."},
		{When: "Throughout", Who: "Scribe", What: "Note each reading and surprise with its time."},
		{When: end + ", or on abort", Who: "Operator", What: e.Rollback},
		{When: "Once steady again", Who: lead, What: "Give the all-clear. Pass the notes to `dtplan chaos postmortem`, and give each follow-up an owner."},
	}
}
