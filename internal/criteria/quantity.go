package criteria

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Unit is what a quantity measures. Values are held in the base unit that the name gives.
type Unit string

// The units.
const (
	Plain          Unit = ""
	Seconds        Unit = "seconds"
	Ratio          Unit = "ratio"
	Points         Unit = "points"
	Bytes          Unit = "bytes"
	BytesPerSecond Unit = "bytes/second"
)

// Quantity is a number with its unit.
type Quantity struct {
	Value float64
	Unit  Unit
}

// NumberPattern matches a number without a sign, with a decimal point or comma, or thousands separators.
const NumberPattern = `(?:\d[\d_]*(?:,\d+)*(?:\.\d+)?|\.\d+)(?:e[+-]?\d+)?`

var (
	quantityPattern = regexp.MustCompile(`^([+-]?)\s*(` + NumberPattern + `)\s*(.*)$`)
	thousands       = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	typography      = strings.NewReplacer("≥", ">=", "≤", "<=", "≠", "!=", "=>", ">=", "=<", "<=", "−", "-", "–", "-",
		"×", "x", "µ", "u", "μ", "u", "％", "%", "＞", ">", "＜", "<", "’", "'", "`", "")
	// Only their case tells 5M from 5m, and MB/s from Mb/s.
	casedUnit = regexp.MustCompile(`(\b\d[\d.,]*) ?([MG]|[kKMG]B(?:ps|/[sS]|/sec)|[KMG]b(?:/s|/sec)|[KMG]BPS)\b`)
	units     = unitTable(map[string]Quantity{
		"|rps|qps|req/s|/s|ops/s":               {1, Plain},
		"k":                                     {1e3, Plain},
		"million":                               {1e6, Plain},
		"billion":                               {1e9, Plain},
		"ns":                                    {1e-9, Seconds},
		"us|microsecond|microseconds":           {1e-6, Seconds},
		"ms|msec|millisecond|milliseconds":      {1e-3, Seconds},
		"s|sec|secs|second|seconds":             {1, Seconds},
		"m|min|mins|minute|minutes":             {60, Seconds},
		"h|hr|hrs|hour|hours":                   {3600, Seconds},
		"d|day|days":                            {86400, Seconds},
		"%|percent|pct":                         {0.01, Ratio},
		"pp|percentage point|percentage points": {0.01, Points},
		"kb":                                    {1e3, Bytes},
		"mb":                                    {1e6, Bytes},
		"gb":                                    {1e9, Bytes},
		"tb":                                    {1e12, Bytes},
		"kib|ki":                                {1 << 10, Bytes},
		"mib|mi":                                {1 << 20, Bytes},
		"gib|gi":                                {1 << 30, Bytes},
		"tib|ti":                                {1 << 40, Bytes},
		"kib/s":                                 {1 << 10, BytesPerSecond},
		"mib/s":                                 {1 << 20, BytesPerSecond},
		"gbyte/s":                               {1e9, BytesPerSecond},
		"gbps|gbit/s":                           {1e9 / 8, BytesPerSecond},
		"kbyte/s":                               {1e3, BytesPerSecond},
		"mbyte/s":                               {1e6, BytesPerSecond},
		"kbps|kbit/s":                           {1e3 / 8, BytesPerSecond},
		"mbps|mbit/s":                           {1e6 / 8, BytesPerSecond},
	})
)

func unitTable(groups map[string]Quantity) map[string]Quantity {
	table := map[string]Quantity{}
	for names, unit := range groups {
		for name := range strings.SplitSeq(names, "|") {
			table[name] = unit
		}
	}
	return table
}

// IsUnit reports whether word, in lower case, names a unit.
func IsUnit(word string) bool {
	_, known := units[word]
	return known && word != ""
}

// Normalize spells text in lower case, with single spaces and ASCII signs. A unit whose case matters is spelled out.
func Normalize(text string) string {
	text = casedUnit.ReplaceAllStringFunc(strings.Join(strings.Fields(text), " "), func(quantity string) string {
		match := casedUnit.FindStringSubmatch(quantity)
		switch number, unit := match[1], match[2]; {
		case unit == "M":
			return number + " million"
		case unit == "G":
			return number + " billion"
		case unit[1:] == "BPS":
			// As unclear as "mb/s", which is no unit here.
			return number + " " + unit[:1] + "b/s"
		case unit[1] == 'B':
			return number + " " + unit[:1] + "byte/s"
		default:
			return number + " " + unit[:1] + "bit/s"
		}
	})
	return strings.Join(strings.Fields(typography.Replace(strings.ToLower(text))), " ")
}

// ParseQuantity reads a number with an optional sign and unit, such as "200 ms", "0,2s" or "5%".
func ParseQuantity(text string) (Quantity, error) {
	match := quantityPattern.FindStringSubmatch(Normalize(text))
	if match == nil {
		return Quantity{}, fmt.Errorf("%q is not a number", text)
	}
	digits := strings.ReplaceAll(match[2], "_", "")
	if thousands.MatchString(digits) {
		digits = strings.ReplaceAll(digits, ",", "")
	}
	number, err := strconv.ParseFloat(match[1]+strings.Replace(digits, ",", ".", 1), 64)
	if err != nil || math.Abs(number) > 1e15 {
		return Quantity{}, fmt.Errorf("%q is not a number of a usable size", text)
	}
	unit, known := units[match[3]]
	if !known && strings.HasSuffix(match[3], "b/s") {
		return Quantity{}, fmt.Errorf("%q could be bits or bytes; write it as in Mbit/s or MB/s", text)
	} else if !known {
		return Quantity{}, fmt.Errorf("%q has the unknown unit %q; use one such as ms, s, min, %%, pp or MB", text, match[3])
	}
	return Quantity{tidy(number * unit.Value), unit.Unit}, nil
}

// bareM matches a quantity in a unit that is minutes to some tools, and thousandths or millions to others.
var bareM = regexp.MustCompile(`\d ?m$`)

// ParseReading reads a measurement that the conditions will be held against. It refuses one that is in other terms than their limits.
func ParseReading(metric, text string, conditions []*Condition) (Quantity, error) {
	q, err := ParseQuantity(text)
	if err != nil {
		return q, fmt.Errorf("%.200q is not a number such as 0.25, 250ms or 3%%", text)
	}
	for _, c := range conditions {
		fits := q.Unit == c.Unit || q.Value == 0
		switch {
		case c.Metric != metric:
			continue
		case c.Unit == Plain && c.Offset == 0:
			// Zero, and a multiple of the baseline, are the same in every unit.
			fits = !bareM.MatchString(Normalize(text))
		case q.Unit == Plain:
			fits = c.Unit != Ratio || math.Abs(q.Value) <= 1
		case q.Unit == Bytes && c.Unit == Plain:
			fits = math.Abs(c.Offset) >= 1e6
		}
		if !fits {
			return q, fmt.Errorf("%.200q cannot be compared with %q; give the reading and the limit the same kind of unit", text, c)
		}
	}
	return q, nil
}

// tidy drops binary rounding noise, so that 0.2s equals 200ms and a limit of 7% is not passed by 7 in 100.
func tidy(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64) // FormatFloat's output always parses.
	return rounded
}

// Number spells x in full, without an exponent.
func Number(x float64) string { return strconv.FormatFloat(tidy(x), 'f', -1, 64) }

// String spells the quantity so that ParseQuantity reads it back.
func (q Quantity) String() string { return q.spell(Number) }

// Rounded spells the quantity to four significant digits, for a measurement.
func (q Quantity) Rounded() string {
	return q.spell(func(x float64) string {
		if x == 0 || math.Abs(x) >= 1000 {
			return Number(math.Round(x))
		}
		scale := math.Pow(10, 3-math.Floor(math.Log10(math.Abs(x))))
		return Number(math.Round(x*scale) / scale)
	})
}

func (q Quantity) spell(number func(float64) string) string {
	switch size := math.Abs(q.Value); {
	case q.Unit == Seconds && size >= 120 && math.Mod(size, 60) == 0:
		return number(q.Value/60) + "min"
	case q.Unit == Seconds && size >= 1:
		return number(q.Value) + "s"
	case q.Unit == Seconds:
		return number(q.Value*1e3) + "ms"
	case q.Unit == Ratio:
		return number(q.Value*100) + "%"
	case q.Unit == Points:
		return number(q.Value*100) + "pp"
	case q.Unit == Bytes && math.Mod(size, 1<<20) == 0:
		return number(q.Value/(1<<20)) + "MiB"
	case q.Unit == Bytes:
		return number(q.Value/1e6) + "MB"
	case q.Unit == BytesPerSecond:
		return number(q.Value/1e3) + "KB/s"
	}
	return number(q.Value)
}
