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
	units = unitTable(map[string]Quantity{
		"|rps|qps|req/s|/s|ops/s":               {1, Plain},
		"k":                                     {1e3, Plain},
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
		"kib|ki":                                {1 << 10, Bytes},
		"mib|mi":                                {1 << 20, Bytes},
		"gib|gi":                                {1 << 30, Bytes},
		"kb/s":                                  {1e3, BytesPerSecond},
		"mb/s":                                  {1e6, BytesPerSecond},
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

// Normalize spells text in lower case, with single spaces and ASCII signs.
func Normalize(text string) string {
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
	if !known {
		return Quantity{}, fmt.Errorf("%q has the unknown unit %q; use one such as ms, s, min, %%, pp or MB", text, match[3])
	}
	return Quantity{tidy(number * unit.Value), unit.Unit}, nil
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
