package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

const (
	minutesInMonth = 30 * 24 * 60
	// The percentages of the monthly budget at which an experiment stops being GREEN, and YELLOW.
	greenBelow, yellowUpTo = 1.0, 10.0
)

// Radius holds the flags that size an experiment, as typed.
type Radius struct {
	Share, Users, Minutes, Baseline, Impact, Budget string
}

// Bind defines the flags.
func (r *Radius) Bind(flags *pflag.FlagSet) {
	flags.StringVar(&r.Share, "traffic-share", "", "the `SHARE` of traffic in the experiment, as 0.05 or 5%")
	flags.StringVar(&r.Users, "user-pop", "", "the `NUMBER` of users that the target serves")
	flags.StringVar(&r.Minutes, "duration-min", "", "how many `MINUTES` the fault lasts, or a time such as 30s")
	flags.StringVar(&r.Baseline, "baseline-availability", "", "the usual `AVAILABILITY` (default 0.999)")
	flags.StringVar(&r.Impact, "expected-impact-availability", "", "the `AVAILABILITY` expected within the radius (default 0.95)")
	flags.StringVar(&r.Budget, "monthly-budget-min", "", "the error budget in `MINUTES` (default: what the baseline allows in 30 days)")
}

// Blast works out what an experiment of this size costs.
func Blast(r Radius) (*report.Blast, error) {
	var b report.Blast
	var problems [6]error
	b.TrafficShare, problems[0] = fraction("traffic-share", r.Share)
	b.UserPop, problems[1] = population(cmp.Or(r.Users, "0"))
	b.DurationMin, problems[2] = minutes("duration-min", r.Minutes)
	b.BaselineAvailability, problems[3] = fraction("baseline-availability", cmp.Or(r.Baseline, "0.999"))
	b.ImpactAvailability, problems[4] = fraction("expected-impact-availability", cmp.Or(r.Impact, "0.95"))
	if b.MonthlyBudgetMin = round((1-b.BaselineAvailability)*minutesInMonth, 6); r.Budget != "" {
		b.MonthlyBudgetMin, problems[5] = minutes("monthly-budget-min", r.Budget)
	}
	switch err := errors.Join(problems[:]...); {
	case err != nil:
		return nil, err
	case b.ImpactAvailability > b.BaselineAvailability:
		return nil, fmt.Errorf("--expected-impact-availability %v is above the baseline of %v; a fault cannot help, so lower it",
			b.ImpactAvailability, b.BaselineAvailability)
	case b.MonthlyBudgetMin == 0:
		return nil, errors.New("a baseline of 100% leaves no error budget; give --monthly-budget-min")
	}
	assess(&b)
	return &b, nil
}

// blast sizes an experiment with this fault. Unless its owner has stated an availability, none is expected above what the fault leaves.
func (f Fault) blast(r Radius, unstated bool) (*report.Blast, error) {
	b, err := Blast(r)
	if err == nil && unstated {
		b.ImpactAvailability = min(b.ImpactAvailability, round(1-f.failing(b.TrafficShare), 9))
		assess(b)
	}
	return b, err
}

// failing is the share of the calls within the radius that the fault breaks, if nothing hides it.
func (f Fault) failing(share float64) float64 {
	const (
		usualTimeout = 5 * time.Second
		// Signed requests, tokens and Kerberos commonly allow this much.
		usualSkew = 5 * time.Minute
		exhausted = 0.95
		trickle   = 10e3
	)
	switch {
	case f.Attack == Error, f.Attack == NetworkPartition, f.Attack == DependencyFailure:
		return f.Rate
	case f.Attack == Infrastructure && f.Count == 0:
		return f.Rate / max(share, f.Rate)
	case f.Attack == Infrastructure,
		f.Attack == Latency && f.Delay+f.Jitter >= usualTimeout,
		f.Attack == TimeSkew && f.Delay.Abs() >= usualSkew,
		f.Attack == Resource && f.Rate >= exhausted,
		f.Kind == Bandwidth && f.Amount < trickle:
		return 1
	}
	return 0
}

func assess(b *report.Blast) {
	b.Kind, b.Schema, b.Limits = "blast", report.Schema, nil
	b.AffectedUsers = int64(math.Round(b.TrafficShare * float64(b.UserPop)))
	exposure := b.TrafficShare * b.DurationMin / b.MonthlyBudgetMin * 100
	used := round(exposure*(b.BaselineAvailability-b.ImpactAvailability), 9)
	b.BudgetPercent, b.WorstCasePercent = round(used, 2), round(exposure*b.BaselineAvailability, 2)

	limit := func(risk string, percent float64) report.BlastLimit {
		return report.BlastLimit{Risk: risk, TrafficShare: roundDown(b.TrafficShare * percent / used), DurationMin: roundDown(b.DurationMin * percent / used)}
	}
	// Exactly 1% is already YELLOW.
	const justGreen = greenBelow - 1e-6
	switch {
	case used < greenBelow:
		b.Risk, b.Recommendation = report.RiskGreen, "PROCEED"
	case used <= yellowUpTo:
		b.Risk, b.Recommendation = report.RiskYellow, "REDUCE"
		b.Limits = []report.BlastLimit{limit(report.RiskGreen, justGreen)}
	default:
		b.Risk, b.Recommendation = report.RiskRed, "ABORT"
		b.Limits = []report.BlastLimit{limit(report.RiskYellow, yellowUpTo), limit(report.RiskGreen, justGreen)}
	}
}

// radiusOf gives a stored radius back as flags, so that its risk is worked out again and never taken on trust.
func radiusOf(b *report.Blast) Radius {
	stated := func(x float64) string {
		if x == 0 {
			return ""
		}
		return criteria.Number(x)
	}
	r := Radius{Share: criteria.Number(b.TrafficShare), Users: stated(float64(b.UserPop)), Minutes: criteria.Number(b.DurationMin),
		Baseline: stated(b.BaselineAvailability), Budget: stated(b.MonthlyBudgetMin)}
	if r.Baseline != "" || b.ImpactAvailability != 0 {
		r.Impact = criteria.Number(b.ImpactAvailability)
	}
	return r
}

func duration(b *report.Blast) time.Duration {
	return time.Duration(math.Round(b.DurationMin*60e3)) * time.Millisecond
}

func fraction(flag, text string) (float64, error) {
	q, err := criteria.ParseQuantity(text)
	if err != nil || q.Unit != criteria.Plain && q.Unit != criteria.Ratio || q.Value < 0 || q.Value > 1 {
		return 0, fmt.Errorf("--%s %q is not between 0 and 1; write five percent as 0.05 or 5%%", flag, text)
	}
	return q.Value, nil
}

func minutes(flag, text string) (float64, error) {
	q, err := criteria.ParseQuantity(text)
	if q.Unit == criteria.Seconds {
		q = criteria.Quantity{Value: q.Value / 60}
	}
	if err != nil || q.Unit != criteria.Plain || q.Value <= 0 || q.Value > minutesInMonth {
		return 0, fmt.Errorf("--%s %q is not a time above 0 and within 30 days; write 15 for minutes, or 30s", flag, text)
	}
	return q.Value, nil
}

func population(text string) (int64, error) {
	digits, millions := strings.CutSuffix(criteria.Normalize(text), "m")
	q, err := criteria.ParseQuantity(strings.ReplaceAll(digits, " ", ""))
	if millions {
		q.Value = round(q.Value*1e6, 3)
	}
	if err != nil || q.Unit != criteria.Plain || q.Value < 0 || q.Value > 1e15 || q.Value != math.Trunc(q.Value) {
		return 0, fmt.Errorf("--user-pop %q is not a count of users; write one such as 50000 or 2M", text)
	}
	return int64(q.Value), nil
}

func round(x float64, places int) float64 {
	scale := math.Pow10(places)
	return math.Round(x*scale) / scale
}

// roundDown keeps three significant digits of a positive number.
func roundDown(x float64) float64 {
	scale := math.Pow(10, 2-math.Floor(math.Log10(x)))
	return math.Floor(round(x*scale, 9)) / scale
}

func percent(share float64) string {
	return criteria.Quantity{Value: share, Unit: criteria.Ratio}.String()
}

func span(d time.Duration) string {
	return criteria.Quantity{Value: d.Seconds(), Unit: criteria.Seconds}.String()
}
