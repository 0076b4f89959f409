// Package criteria reads and evaluates conditions on metrics, such as "p99 > 1s OR error_rate > +1pp".
package criteria

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Join is how the parts of an expression combine.
type Join string

// The joins.
const (
	And Join = "AND"
	Or  Join = "OR"
)

// Expr is a condition, or two or more expressions under one join.
type Expr struct {
	Condition *Condition
	Join      Join
	Parts     []Expr
}

// Condition compares a metric with Scale × its baseline + Offset. Scale is 0 for a fixed limit.
type Condition struct {
	// KillSwitch marks the condition that a person sets off. It has no other field.
	KillSwitch    bool
	Metric, Op    string
	Scale, Offset float64
	Unit          Unit
	// For is how long the comparison must stay true.
	For time.Duration
}

// Values holds one reading of each metric, in base units.
type Values map[string]float64

var opposite = map[string]string{">": "<=", ">=": "<", "<": ">=", "<=": ">", "==": "!=", "!=": "=="}

// Relative reports whether the limit depends on a baseline.
func (c *Condition) Relative() bool { return c.Scale != 0 }

// Limit is what the metric is compared with.
func (c *Condition) Limit(baseline Values) float64 {
	return tidy(c.Scale*baseline[c.Metric] + c.Offset)
}

// Met reports whether the reading meets the condition, leaving For aside. A missing reading meets nothing.
func (c *Condition) Met(now, baseline Values) bool {
	value, measured := now[c.Metric]
	if !measured {
		return false
	}
	switch limit := c.Limit(baseline); {
	case value < limit:
		return c.Op == "<" || c.Op == "<=" || c.Op == "!="
	case value > limit:
		return c.Op == ">" || c.Op == ">=" || c.Op == "!="
	}
	return c.Op == "<=" || c.Op == ">=" || c.Op == "=="
}

// Reading says what the metric was, as in "p99 was 1.2s".
func (c *Condition) Reading(now, baseline Values) string {
	text := c.Metric + " was " + Quantity{now[c.Metric], c.Unit}.Rounded()
	if c.Relative() {
		text += " against a baseline of " + Quantity{baseline[c.Metric], c.Unit}.Rounded()
	}
	return text
}

// String spells the condition so that Parse reads it back.
func (c *Condition) String() string {
	if c.KillSwitch {
		return "kill switch"
	}
	offset := Quantity{math.Abs(c.Offset), c.Unit}
	limit := offset.String()
	if offset.Unit == Ratio {
		offset.Unit = Points
	}
	switch {
	case !c.Relative():
	case c.Scale != 1:
		limit = Number(c.Scale) + "x baseline"
	case c.Offset > 0:
		limit = "baseline + " + offset.String()
	case c.Offset < 0:
		limit = "baseline - " + offset.String()
	default:
		limit = "baseline"
	}
	if c.For > 0 {
		limit += " for " + Quantity{c.For.Seconds(), Seconds}.String()
	}
	return fmt.Sprintf("%s %s %s", c.Metric, c.Op, limit)
}

// String spells the expression so that Parse reads it back.
func (e Expr) String() string {
	if e.Condition != nil {
		return e.Condition.String()
	}
	parts := make([]string, len(e.Parts))
	for i, part := range e.Parts {
		if parts[i] = part.String(); part.Condition == nil {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return strings.Join(parts, " "+string(e.Join)+" ")
}

// Eval combines what met says of each condition. It asks about every one, so met may keep state.
func (e Expr) Eval(met func(*Condition) bool) bool {
	if e.Condition != nil {
		return met(e.Condition)
	}
	count := 0
	for _, part := range e.Parts {
		if part.Eval(met) {
			count++
		}
	}
	return count > 0 && (e.Join == Or || count == len(e.Parts))
}

// Holds evaluates the expression on one reading.
func (e Expr) Holds(now, baseline Values) bool {
	return e.Eval(func(c *Condition) bool { return c.Met(now, baseline) })
}

// Kept is Holds for a promise: a metric that stays at a baseline of 0 is within any multiple of it.
func (e Expr) Kept(now, baseline Values) bool {
	return e.Eval(func(c *Condition) bool {
		value, measured := now[c.Metric]
		return c.Met(now, baseline) || measured && c.Relative() && c.Offset == 0 && value == 0 && baseline[c.Metric] == 0
	})
}

// Conditions lists the comparisons, without any kill switch.
func (e Expr) Conditions() []*Condition {
	var all []*Condition
	e.Eval(func(c *Condition) bool {
		if !c.KillSwitch {
			all = append(all, c)
		}
		return false
	})
	return all
}

// Metrics lists the metrics that the expressions use, once each.
func Metrics(exprs ...Expr) []string {
	var names []string
	for _, c := range (Expr{Parts: exprs}).Conditions() {
		if !slices.Contains(names, c.Metric) {
			names = append(names, c.Metric)
		}
	}
	return names
}

// Negated holds on a reading exactly when the comparisons of e do not. It has no kill switch and no For.
func (e Expr) Negated() Expr {
	if c := e.Condition; c != nil {
		if c.KillSwitch {
			return Expr{}
		}
		return Expr{Condition: &Condition{Metric: c.Metric, Op: opposite[c.Op], Scale: c.Scale, Offset: c.Offset, Unit: c.Unit}}
	}
	var parts []Expr
	for _, part := range e.Parts {
		if negated := part.Negated(); !negated.Empty() {
			parts = append(parts, negated)
		}
	}
	return joined(map[Join]Join{And: Or, Or: And}[e.Join], parts)
}

// Empty reports whether e is the zero expression, which never holds.
func (e Expr) Empty() bool { return e.Condition == nil && len(e.Parts) == 0 }

func joined(join Join, parts []Expr) Expr {
	if len(parts) == 1 {
		return parts[0]
	}
	return Expr{Join: join, Parts: parts}
}
