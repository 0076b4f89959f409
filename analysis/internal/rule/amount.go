package rule

import (
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var timeUnits = map[string]time.Duration{
	"nanosecond": time.Nanosecond, "nano": time.Nanosecond, "microsecond": time.Microsecond, "micro": time.Microsecond,
	"millisecond": time.Millisecond, "milli": time.Millisecond, "second": time.Second, "sec": time.Second,
	"minute": time.Minute, "min": time.Minute, "hour": time.Hour, "day": 24 * time.Hour,
}

// unitNamed reads the unit in Second, ofSeconds, from_secs and the like.
func unitNamed(name string) float64 {
	name = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(name), "from_"), "of")
	return timeUnits[strings.TrimSuffix(name, "s")].Seconds()
}

// amount is the value of a constant expression.
type amount struct {
	value float64
	// units counts the spans of time that were multiplied to get it, which is then in seconds.
	units int
}

// amountOf works out a constant number or span of time, through the constants of a package.
func amountOf(pkg *effect.Package, n *syntax.Node) (amount, bool) {
	const furthestConstant = 4
	return amountWithin(pkg, n, furthestConstant)
}

func amountWithin(pkg *effect.Package, n *syntax.Node, depth int) (amount, bool) {
	switch {
	case n.Is(syntax.Literal):
		value, err := strconv.ParseFloat(strings.TrimRight(strings.ReplaceAll(n.Text, "_", ""), "lL"), 64)
		return amount{value, 0}, err == nil
	case n.Is(syntax.Field) && n.Root() == "time":
		return amount{unitNamed(n.Text), 1}, unitNamed(n.Text) > 0
	case n.Is(syntax.Name) && depth > 0 && pkg.Variable(n.Text) != nil:
		return amountWithin(pkg, pkg.Variable(n.Text).Value, depth-1)
	case n.Is(syntax.Call) && len(n.Kids) == 2:
		unit, count := unitNamed(n.Last()), n.Kid(1)
		if count.Is(syntax.Pair) {
			unit, count = unitNamed(count.Kid(0).Last()), count.Kid(1)
		}
		inner, ok := amountWithin(pkg, count, depth)
		return amount{inner.value * unit, inner.units + 1}, ok && unit > 0
	case n.Is(syntax.Binary) && n.Text == "*":
		left, leftOK := amountWithin(pkg, n.Kid(0), depth)
		right, rightOK := amountWithin(pkg, n.Kid(1), depth)
		return amount{left.value * right.value, left.units + right.units}, leftOK && rightOK
	}
	return amount{}, false
}
