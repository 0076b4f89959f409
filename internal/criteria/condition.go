package criteria

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

const opPattern = `>=|<=|!=|==|>|<|=|\b(?:above|over|exceeds?|(?:more|greater|higher) than|below|under|(?:less|lower) than|at least|at most|within|reaches)\b`

var (
	killSwitch = regexp.MustCompile(`^[a-z' -]*\bkill[ _-]?switch\b[a-z' -]*$`)
	sustained  = regexp.MustCompile(`^(.*) for (?:more than |over |at least |> ?)?(.+)$`)
	movement   = regexp.MustCompile(`^(.+?) (?:(drops?|falls?|decreases?)|rises?|increases?|grows?)(?: by)? ?(?:more than|>=?|by over|at least)? ?[+-]?(\d.*)$`)
	comparison = regexp.MustCompile(`^(.+?) ?(` + opPattern + `) ?(.+)$`)
	metricText = regexp.MustCompile(`^[\pL\d_][\pL\d_.:/]*$`)
	multiple   = regexp.MustCompile(`^(?:baseline ?[x*] ?(` + NumberPattern + `)|(` + NumberPattern + `) ?[x*]|(` + NumberPattern + `)(?: ?[x*] ?| times )baseline|(.+%) of baseline)$`)
	change     = regexp.MustCompile(`^(?:baseline ?)?([+-]) ?(.+?)(?: (?:above|over|below|under|from|vs\.?) baseline)?$`)
	distance   = regexp.MustCompile(`^(.+) (?:above|over|(below|under)) baseline$`)

	ops = map[string]string{"=": "==", "above": ">", "over": ">", "exceed": ">", "exceeds": ">", "more than": ">",
		"greater than": ">", "higher than": ">", "below": "<", "under": "<", "less than": "<", "lower than": "<",
		"at least": ">=", "reaches": ">=", "at most": "<=", "within": "<="}
	fillers = strings.Fields("if when the our its is are be stay stays remain remains goes go keeps should must will does " +
		"still always rises climbs drops falls do can hold holds keep")
	negations = strings.Fields("not no never cannot doesn't don't won't can't isn't aren't mustn't shouldn't")
	// In "drops over 10%" and "rises less than 1%", the limit could be the level or the size of the change.
	unclearMove = regexp.MustCompile(`\b(?:(?:drops?|falls?|decreases?)(?: by)? (?:over|above)|` +
		`(?:drops?|falls?|decreases?|rises?|climbs?|increases?|grows?)(?: by)? (?:less than|at most|no more than|not more than|within)|` +
		`(?:rises?|climbs?|increases?|grows?)(?: by)? (?:under|<=?)) ?[+-]?\d`)
)

func parseCondition(text string) (*Condition, error) {
	if killSwitch.MatchString(text) && !slices.ContainsFunc(strings.Fields(text), isNegation) {
		return &Condition{KillSwitch: true}, nil
	}
	c := &Condition{}
	if err := c.read(text); err != nil {
		return nil, fmt.Errorf("%q: %w", text, err)
	}
	return c, nil
}

func isNegation(word string) bool { return slices.Contains(negations, word) }
func isFiller(word string) bool   { return slices.Contains(fillers, word) || isNegation(word) }

func (c *Condition) read(text string) error {
	if match := sustained.FindStringSubmatch(text); match != nil {
		span, err := ParseQuantity(match[2])
		if err != nil || span.Unit != Seconds || span.Value < 0.001 || span.Value > 86400 {
			return errors.New(`after "for" comes a time of up to a day, such as 30s`)
		}
		text, c.For = match[1], time.Duration(math.Round(span.Value*1e3))*time.Millisecond
	}
	// "drops more than 10%" is about the size of the drop, so it is not the comparison that it looks like.
	if match := movement.FindStringSubmatch(text); match != nil && match[2] != "" {
		text = match[1] + " < -" + match[3]
	} else if match != nil {
		text = match[1] + " > +" + match[3]
	}
	if unclearMove.MatchString(text) {
		return errors.New(`this could be a level or a change; write it as in "orders < 90" or "orders < 0.9x baseline"`)
	}
	match := comparison.FindStringSubmatch(text)
	if match == nil {
		return errors.New(`nothing here can be measured; write a metric, a comparison and a limit, as in "error_rate > 5%", or "kill switch"`)
	}
	if c.Op = match[2]; ops[c.Op] != "" {
		c.Op = ops[c.Op]
	}
	words := strings.Fields(match[1])
	for _, word := range words {
		if isNegation(word) {
			c.Op = opposite[c.Op]
		}
	}
	c.Metric = MetricName(strings.Join(slices.DeleteFunc(words, isFiller), " "))
	if !metricText.MatchString(c.Metric) {
		return errors.New("a metric's name, such as p99 or queue_depth, must come before the comparison")
	}
	limit := strings.NewReplacer("the ", "", "its ", "").Replace(match[3])
	if margin, relative := strings.CutSuffix(limit, " of baseline"); match[2] == "within" && strings.Contains(limit, "baseline") && !strings.Contains(margin, "x") {
		// Only where more is worse is it clear which side of the baseline is meant.
		if !relative || RequestUnit(c.Metric) == Plain || c.Metric == SuccessRate {
			return fmt.Errorf(`say on which side, as in "%s > baseline - 1pp" or "%[1]s < 1.1x baseline"`, c.Metric)
		}
		limit = "+" + margin
	}
	if bareM.MatchString(limit) && RequestUnit(c.Metric) != Seconds {
		return errors.New(`"m" could be minutes, thousandths or millions; write 5min, 0.005 or 5M`)
	}
	return c.readLimit(limit)
}

func (c *Condition) readLimit(text string) error {
	c.Unit = RequestUnit(c.Metric)
	if text == "baseline" {
		c.Scale = 1
		return nil
	}
	if match := multiple.FindStringSubmatch(text); match != nil {
		factor, err := ParseQuantity(strings.Join(match[1:], ""))
		if c.Scale = factor.Value; err == nil && c.Scale <= 0 {
			err = errors.New("a multiple of the baseline must be above 0")
		}
		return err
	}
	sign := 0.0
	if match := change.FindStringSubmatch(text); match != nil {
		text, sign = match[2], map[string]float64{"+": 1, "-": -1}[match[1]]
	} else if match := distance.FindStringSubmatch(text); match != nil {
		text, sign = match[1], map[bool]float64{true: 1, false: -1}[match[2] == ""]
	}
	limit, err := ParseQuantity(text)
	if err != nil {
		return err
	}
	return c.setLimit(limit, sign)
}

// setLimit takes a fixed limit if sign is 0, and otherwise a change from the baseline.
func (c *Condition) setLimit(limit Quantity, sign float64) error {
	if limit.Unit == Points && sign == 0 {
		sign = map[bool]float64{true: -1, false: 1}[c.Op[0] == '<' && c.Metric != ErrorRate]
	}
	switch {
	case limit.Value < 0:
		return errors.New("the limit has two signs")
	case sign != 0 && limit.Unit == Ratio:
		if c.Scale = tidy(1 + sign*limit.Value); c.Scale <= 0 {
			return errors.New("nothing falls by 100% or more; give a fixed limit")
		}
		return nil
	case limit.Unit == Points:
		limit.Unit = Ratio
	}
	switch {
	case c.Unit == Plain:
		c.Unit = limit.Unit
	case c.Unit == Seconds && limit.Unit != Seconds:
		return fmt.Errorf("%s is a time, so its limit needs a unit such as ms or s", c.Metric)
	case c.Unit == Ratio && limit.Unit != Ratio && (limit.Unit != Plain || limit.Value >= 1):
		return fmt.Errorf("%s is a share of requests, so its limit needs %% or pp", c.Metric)
	}
	if c.Offset = limit.Value; sign != 0 {
		c.Scale, c.Offset = 1, sign*limit.Value
	}
	return nil
}
