package chaos

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/criteria"
)

const notedNumber = `(` + criteria.NumberPattern + `) ?(%|[\pL/]*)`

var (
	notedQuantity = regexp.MustCompile(`(?:^|[^\pL\d_:.])` + notedNumber)
	// firstValue follows a metric's name. A verb of movement needs its "to": "rose 300ms" gives no level.
	firstValue = regexp.MustCompile(`^(?: latency)?(?:[ :=~"]|->|→|\b(?:is|was|at|of|now|hit|about|around|still|reached|stayed|steady|(?:spiked|peaked) at|` +
		`(?:(?:went|rose|fell|climbed|dropped|spiked|jumped) )?(?:(?:back|up|down) )?(?:to|from))\b)+` + notedNumber)
	nextValue = regexp.MustCompile(`^,? ?(?:-+>|>=|→|\.\.+|to|then|and then) ?` + notedNumber)
	// These make a figure a wish, or a difference.
	notALevelBefore = regexp.MustCompile(`\b(?:expect\w*|target|limit|threshold|baseline|usual\w*|normal\w*|if|would|should|not|no)\b[^,;]*$`)
	notALevelAfter  = regexp.MustCompile(`^ ?(?:higher|lower|more|less|above|over|below|under|slower|faster|worse|better|up|down|increase|extra)\b`)
)

// noteReader finds the readings in a line of notes.
type noteReader struct {
	spec       *Spec
	conditions []*criteria.Condition
	names      map[string]*regexp.Regexp
}

func newNoteReader(s *Spec) noteReader {
	r := noteReader{s, criteria.Expr{Parts: []criteria.Expr{s.Claim, s.Steady, s.Abort}}.Conditions(), map[string]*regexp.Regexp{}}
	for _, metric := range s.Metrics() {
		r.names[metric] = regexp.MustCompile(`\b` + strings.ReplaceAll(regexp.QuoteMeta(metric), "_", "[ _-]") + `\b`)
	}
	return r
}

// read gives the readings in order, as "p99 300ms -> 900ms" has two. whole is false if the line may say more about the
// hypothesis than those. The line that starts the fault may also give its size.
func (r noteReader) read(line string, starts bool, units map[string]criteria.Unit) (readings []criteria.Values, whole bool) {
	claimed, rest := criteria.Metrics(r.spec.Claim), []byte(line)
	whole = true
	for metric, name := range r.names {
		n := 0
		for _, at := range name.FindAllStringIndex(line, -1) {
			levels, length := r.levels(metric, line[at[1]:])
			if len(levels) == 0 || notALevelBefore.MatchString(line[:at[0]]) {
				whole = whole && (starts || !slices.Contains(claimed, metric))
				continue
			}
			copy(rest[at[0]:], strings.Repeat(" ", at[1]-at[0]+length))
			for _, q := range levels {
				if n++; n > len(readings) {
					readings = append(readings, criteria.Values{})
				}
				readings[n-1][metric], units[metric] = q.Value, q.Unit
			}
		}
	}
	for _, match := range notedQuantity.FindAllStringSubmatch(string(rest), -1) {
		q, err := criteria.ParseQuantity(match[1] + match[2])
		if err != nil {
			q = criteria.Quantity{}
		}
		// A figure in a limit's unit may be a reading, as may any figure beside one.
		whole = whole && (starts || !slices.ContainsFunc(r.spec.Claim.Conditions(), func(c *criteria.Condition) bool {
			return c.Unit == q.Unit && c.Unit != criteria.Plain || q.Unit == criteria.Plain && r.names[c.Metric].MatchString(line)
		}))
	}
	return readings, whole
}

// levels reads the values that follow a metric's name, and says how much of the text they take.
func (r noteReader) levels(metric, text string) (levels []criteria.Quantity, length int) {
	for pattern := firstValue; ; pattern = nextValue {
		match := pattern.FindStringSubmatch(text[length:])
		if match == nil {
			break
		}
		if length += len(match[0]); !criteria.IsUnit(match[2]) {
			length, match[2] = length-len(match[2]), ""
		}
		q, err := criteria.ParseReading(metric, match[1]+match[2], r.conditions)
		// A time or a rate without its unit could be read wrong by a factor of a hundred or a thousand.
		if err != nil || q.Unit == criteria.Plain && q.Value != 0 && slices.ContainsFunc(r.conditions, func(c *criteria.Condition) bool {
			return c.Metric == metric && c.Unit != criteria.Plain
		}) {
			return nil, 0
		}
		levels = append(levels, q)
	}
	if notALevelAfter.MatchString(text[length:]) && !strings.HasPrefix(strings.TrimSpace(text[length:]), "under the fault") {
		return nil, 0
	}
	return levels, length
}
