package chaos

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

// Spec is a safe experiment, with its text read.
type Spec struct {
	*report.Experiment
	Fault Fault
	// Claim is the measure in the hypothesis, which may be empty.
	Claim, Steady, Abort criteria.Expr
	// Unmeasurable says why no reading could show that the whole hypothesis held, or is empty.
	Unmeasurable string
	Share        float64
	Duration     time.Duration
}

// Approve reads an experiment that is to be run or exported, and refuses one that Review finds unsafe.
func Approve(e *report.Experiment) (*Spec, error) {
	spec, review := examine(e)
	if review.Status == report.CheckMet {
		return spec, nil
	}
	reasons := []string{"the plan is not safe to run:"}
	for _, check := range review.Checks {
		if check.Status != report.CheckMet {
			reasons = append(reasons, check.Detail)
		}
	}
	return nil, Refusal{strings.Join(reasons, "\n  ")}
}

// Review judges the safety of one plan, from what it states and not from what it concludes.
func Review(e *report.Experiment) *report.ChaosReview {
	_, review := examine(e)
	return review
}

func examine(e *report.Experiment) (*Spec, *report.ChaosReview) {
	copied := *e
	s := &Spec{Experiment: &copied}
	review := newReview("plan", e.Name)
	for _, check := range []struct {
		name string
		run  func() (string, error)
	}{
		{"Hypothesis", s.checkHypothesis}, {"Steady state", s.checkSteady}, {"Attack", s.checkAttack},
		{"Blast radius", s.checkRadius}, {"Abort criteria", s.checkAbort}, {"Rollback", s.checkRollback},
	} {
		if detail, err := check.run(); err != nil {
			addCheck(review, check.name, report.CheckNotMet, err.Error()+".")
		} else {
			addCheck(review, check.name, report.CheckMet, detail)
		}
	}
	claim := criteria.Extract(e.Hypothesis, e.Target)
	if s.Claim = claim.Expr; claim.Unread != "" {
		s.Unmeasurable = fmt.Sprintf("The hypothesis gives no measure for %s, so no run can show that it held. Add one after a colon, as in %s.",
			report.Code(fmt.Sprintf("%.200s", claim.Unread)), report.Code("no order is lost: lost_orders == 0"))
	}
	review.Warnings = s.warnings()
	return s, review
}

func newReview(scope, subject string) *report.ChaosReview {
	return &report.ChaosReview{Kind: "chaos-review", Schema: report.Schema, Scope: scope, Subject: subject, Status: report.CheckMet}
}

func addCheck(review *report.ChaosReview, name, status, detail string) {
	review.Checks = append(review.Checks, report.ChaosCheck{Name: name, Status: status, Detail: detail})
	if status != report.CheckMet && review.Status != report.CheckNotMet {
		review.Status = status
	}
}

func (s *Spec) checkHypothesis() (string, error) {
	if blank(s.Hypothesis) {
		return "", errors.New("there is no hypothesis; say what should stay true")
	}
	return s.Hypothesis, nil
}

func (s *Spec) checkSteady() (detail string, err error) {
	if blank(s.SteadyState) {
		return "", errors.New("there is no steady state; say what healthy means, such as `error_rate < 1%`")
	}
	if s.Steady, err = parseSteady(s.SteadyState, s.Target); err != nil {
		s.Steady = criteria.Expr{}
		return "", fmt.Errorf("the steady state cannot be read: %w", err)
	}
	return report.Code(s.Steady.String()), nil
}

func (s *Spec) checkAttack() (detail string, err error) {
	if blank(s.Target) {
		return "", errors.New("there is no target")
	}
	if s.Fault, err = ParseFault(s.Attack, s.Magnitude); err != nil {
		return "", err
	}
	s.Effect = s.Fault.effect(s.Target, s.Dependency)
	return s.Effect, nil
}

func (s *Spec) checkRadius() (detail string, err error) {
	if s.Radius == nil || s.Radius.TrafficShare == 0 || s.Radius.DurationMin == 0 {
		s.Radius = nil
		return "", errors.New("there is no blast radius; state a traffic share above 0 and a duration")
	}
	stated := radiusOf(s.Radius)
	if s.Radius, err = s.Fault.blast(stated, stated.Impact == "" || slices.Contains(s.Defaults, "expected-impact-availability")); err != nil {
		return "", err
	}
	b := s.Radius
	s.Share, s.Duration = b.TrafficShare, duration(b)
	detail = fmt.Sprintf("%s of the traffic for %s uses %v%% of the monthly error budget, which is %s", percent(s.Share), span(s.Duration), b.BudgetPercent, b.Risk)
	switch {
	case s.Duration <= 0:
		return "", errors.New("the duration is under a millisecond")
	case b.Risk == report.RiskRed:
		return "", fmt.Errorf("%s; cut it to %s or to %v min", detail, percent(b.Limits[0].TrafficShare), b.Limits[0].DurationMin)
	case s.Fault.Attack == Infrastructure && s.Fault.Rate > s.Share:
		return "", fmt.Errorf("taking down %s reaches more than the radius of %s; make the two agree", s.Fault, percent(s.Share))
	}
	return detail + ".", nil
}

func (s *Spec) checkAbort() (detail string, err error) {
	if s.Abort, err = parseAbort(s.AbortIf); err != nil {
		if s.Abort = (criteria.Expr{}); !blank(s.AbortIf) {
			err = fmt.Errorf("the abort criteria cannot be read: %w", err)
		}
		return "", err
	}
	for _, c := range s.Abort.Conditions() {
		switch rule := report.Code(c.String()); {
		case impossible(c):
			return "", fmt.Errorf("%s can never be true; give a limit that the metric can reach", rule)
		case c.For > 0 && s.Duration > 0 && c.For >= s.Duration:
			return "", fmt.Errorf("%s cannot be true within the experiment's %s; shorten its time", rule, span(s.Duration))
		}
	}
	if c := backwards(s.Abort); c != nil {
		return "", fmt.Errorf("%s is true of a healthy system, and false of a sick one; turn the comparison round", report.Code(c.String()))
	}
	return report.Code(s.Abort.String()), nil
}

func (s *Spec) checkRollback() (string, error) {
	if blank(s.Rollback) {
		return "", errors.New("there is no rollback; say how the fault is undone")
	}
	return s.Rollback, nil
}

// impossible reports whether a limit on a request metric lies outside the metric's range.
func impossible(c *criteria.Condition) bool {
	top := map[criteria.Unit]float64{criteria.Ratio: 1, criteria.Seconds: math.Inf(1)}[criteria.RequestUnit(c.Metric)]
	if top == 0 || c.Scale != 0 && c.Scale != 1 {
		return false
	}
	if c.Relative() {
		return math.Abs(c.Offset) >= top
	}
	return c.Op == ">" && c.Offset >= top || c.Op == ">=" && c.Offset > top || c.Op == "<" && c.Offset <= 0
}

// backwards finds a condition that aborts by itself on good news, such as a hypothesis pasted as the abort rule.
func backwards(e criteria.Expr) *criteria.Condition {
	if c := e.Condition; c != nil && criteria.RequestUnit(c.Metric) != criteria.Plain {
		good := map[bool]byte{true: '>', false: '<'}[c.Metric == criteria.SuccessRate]
		if c.Op[0] == good {
			return c
		}
	}
	for _, part := range e.Parts {
		if c := backwards(part); c != nil && e.Join == criteria.Or {
			return c
		}
	}
	return nil
}

func (s *Spec) warnings() []string {
	var warnings []string
	if s.Unmeasurable != "" && !blank(s.Hypothesis) {
		warnings = append(warnings, s.Unmeasurable)
	}
	if s.Radius != nil && s.Radius.Risk != report.RiskRed {
		if bare, err := s.Fault.blast(radiusOf(s.Radius), true); err == nil && bare.Risk == report.RiskRed {
			warnings = append(warnings, fmt.Sprintf("The radius is %s only if the target hides the fault. If it does not, the experiment uses %v%% of the budget, which is RED.",
				s.Radius.Risk, bare.BudgetPercent))
		}
	}
	if s.Abort.HasKillSwitch() && len(s.Abort.Conditions()) == 0 {
		warnings = append(warnings, "Only a person can stop this experiment. Add a measured criterion beside the kill switch.")
	}
	for _, limit := range s.Abort.Conditions() {
		if slices.ContainsFunc(s.Steady.Conditions(), func(healthy *criteria.Condition) bool {
			return healthy.Metric == limit.Metric && !healthy.Relative() && !limit.Relative() &&
				(healthy.Op[0] == '<' && limit.Op[0] == '>' && limit.Offset < healthy.Offset ||
					healthy.Op[0] == '>' && limit.Op[0] == '<' && limit.Offset > healthy.Offset)
		}) {
			warnings = append(warnings, report.Code(limit.String())+" can abort the experiment while the steady state still holds.")
		}
	}
	if s.Radius != nil && s.Radius.Risk == report.RiskYellow {
		green := s.Radius.Limits[0]
		warnings = append(warnings, fmt.Sprintf("The radius is YELLOW. It is GREEN at %s of the traffic, or at %v min.", percent(green.TrafficShare), green.DurationMin))
	}
	return warnings
}
