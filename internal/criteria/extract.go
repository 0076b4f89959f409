package criteria

import (
	"regexp"
	"slices"
	"strings"
)

var (
	leadingCause  = regexp.MustCompile(`^(?:when|if|while|with|given|during|even)\b.*?(?:, | then )`)
	trailingCause = regexp.MustCompile(` (?:when|whenever|if|while|even|during|despite|after|although)\b.*$`)
	clauses       = regexp.MustCompile(`, | and | but |; |: `)
)

// Extract finds the measure in a sentence, such as "p99 < 500ms" in "checkout keeps p99 under 500 ms when payment slows".
// Figures that describe the fault are left out. The result is empty if there is none.
func Extract(sentence string) Expr {
	if len(sentence) > longestText {
		return Expr{}
	}
	text := trailingCause.ReplaceAllString(leadingCause.ReplaceAllString(Normalize(sentence), ""), "")
	var parts []Expr
	for _, clause := range clauses.Split(orEqual.Replace(strings.TrimRight(text, ".!")), -1) {
		if c := conditionIn(clause); c != nil {
			parts = append(parts, Expr{Condition: c})
		}
	}
	return joined(And, parts)
}

func conditionIn(clause string) *Condition {
	match := comparison.FindStringSubmatch(clause)
	if match == nil {
		return nil
	}
	words := strings.Fields(match[1])
	subject := metricIn(slices.DeleteFunc(slices.Clone(words), isFiller))
	if slices.ContainsFunc(words, isNegation) {
		subject += " not"
	}
	limit := strings.Fields(match[3])
	for end := min(len(limit), 6); end > 0; end-- {
		if c, err := parseCondition(subject + " " + match[2] + " " + strings.Join(limit[:end], " ")); err == nil && !c.KillSwitch {
			return c
		}
	}
	return nil
}

// metricIn picks the longest run of words that names a request metric, or else the last two words.
func metricIn(words []string) string {
	for size := 3; size > 0; size-- {
		for end := len(words); end >= size; end-- {
			if name := MetricName(strings.Join(words[end-size:end], " ")); RequestUnit(name) != Plain {
				return name
			}
		}
	}
	if len(words) > 0 && strings.Contains(words[len(words)-1], "_") {
		return words[len(words)-1]
	}
	return strings.Join(words[max(0, len(words)-2):], " ")
}
