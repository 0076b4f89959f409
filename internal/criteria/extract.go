package criteria

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
)

var (
	leadingCause  = regexp.MustCompile(`^(?:when|if|while|with|given|during|even|under|despite)\b.*?(?:, | then )`)
	trailingCause = regexp.MustCompile(`,? (?:when|whenever|if|while|even|during|despite|after|although|with|as|under [a-z]+)\b.*$`)
	// What follows one of these within a cause is a further promise, as in "when the database is slow, and no order is lost".
	promiseInCause = regexp.MustCompile(`[,;.] | but | without |\b(?:and|with|while) (?:no|none|nothing|zero|never|every|all|each)\b|` +
		` and .*(?:` + opPattern + `|\bstill\b)|\bafter .*\b(?:roll|recover|end|heal|restor|remov)`)
	clauses     = regexp.MustCompile(`,? and |,? but |[,;.] `)
	labelled    = regexp.MustCompile(`^[^()]+ \(([^()]+)\)$`)
	shareOfCall = regexp.MustCompile(`^((?:no |not )?(?:` + opPattern + `)|fewer than) ?(\S+ ?(?:%|percent)) of (?:all |the )?(?:requests|calls) (fail|succeed)$`)
	counted     = regexp.MustCompile(`^(.*\d) (?:of (?:all )?(?:requests|calls)|[a-z]{3,}s)$`)
	shareOfAll  = regexp.MustCompile(`% of (?:all )?(?:requests|calls)$`)
	numeral     = regexp.MustCompile(`\b(?:dozen|hundred|thousand|million|billion|time)s$`)
	holder      = regexp.MustCompile(`^(?:\S+ ){1,3}(?:keeps?|holds?|maintains?|has) `)
	wordPattern = regexp.MustCompile(`[\pL\d]+`)

	errUnread = errors.New("not a measure")
)

// Claim is a hypothesis, as far as it can be measured.
type Claim struct {
	// Expr must hold for the hypothesis to hold. It is enough only if nothing is Unread.
	Expr
	// Unread is the first part that promises something, and gives no measure.
	Unread string
}

// Extract finds the measure in a sentence about a target, such as "p99 < 500ms" in "checkout keeps p99 under 500 ms when
// payment slows". What describes the fault is left out. A clause is read whole or not at all, and a promise in words
// takes the measure that follows it after a colon or in parentheses.
func Extract(sentence, target string) Claim {
	if len(sentence) > longestText {
		return Claim{Unread: sentence}
	}
	r := sentenceReader{own: append(wordPattern.FindAllString(Normalize(target), -1), "request", "service", "overall", "http")}
	text := strings.TrimRight(orEqual.Replace(Normalize(sentence)), ".! ")
	if at := strings.LastIndex(text, ": "); at >= 0 {
		words, measure := r.claim(text[:at]), r.claim(text[at+2:])
		if measure.Empty() {
			return Claim{words.Expr, measure.Unread}
		}
		return Claim{all(words.Expr, measure.Expr), measure.Unread}
	}
	return r.claim(text)
}

// all joins by AND, and leaves out what is empty.
func all(exprs ...Expr) Expr {
	var parts []Expr
	for _, e := range exprs {
		if e.Join == And {
			parts = append(parts, e.Parts...)
		} else if !e.Empty() {
			parts = append(parts, e)
		}
	}
	return joined(And, parts)
}

// Within returns the parts of e that must each hold, and use only the given metrics.
func (e Expr) Within(metrics []string) Expr {
	return all(slices.DeleteFunc(slices.Clone(e.conjuncts()), func(part Expr) bool {
		return slices.ContainsFunc(Metrics(part), func(metric string) bool { return !slices.Contains(metrics, metric) })
	})...)
}

func (e Expr) conjuncts() []Expr {
	if e.Join == And {
		return e.Parts
	}
	return []Expr{e}
}

// sentenceReader knows the words that only say whose metric it is. Any others belong to the name: "replication latency" is not "latency".
type sentenceReader struct{ own []string }

func (r sentenceReader) claim(text string) Claim {
	text = leadingCause.ReplaceAllString(text, "")
	var further string
	// "under baseline" is a comparison, and "under load" a cause.
	text = strings.NewReplacer(" under baseline", " below baseline", " under the baseline", " below baseline").Replace(text)
	if at := trailingCause.FindStringIndex(text); at != nil {
		cause := strings.TrimLeft(text[at[0]:], ", ")
		if promise := promiseInCause.FindStringIndex(cause); promise != nil {
			further = strings.TrimLeft(cause[promise[0]:], ",;. ")
		}
		text = text[:at[0]]
	}
	claim := r.clauses(text)
	// Figures within a cause may as well describe the fault, so they must not refute anything.
	claim.Unread = cmp.Or(claim.Unread, further)
	return claim
}

func (r sentenceReader) clauses(text string) (claim Claim) {
	if expr, err := parse(text, And, r.condition); err == nil {
		return Claim{Expr: expr}
	} else if strings.Contains(text, " or ") || text == "" {
		return Claim{Unread: cmp.Or(text, "nothing")}
	}
	for _, clause := range clauses.Split(text, -1) {
		expr, err := parse(labelled.ReplaceAllString(clause, "$1"), And, r.condition)
		if before, _, inParentheses := strings.Cut(clause, " ("); err == nil && inParentheses && comparison.MatchString(before) {
			err = errUnread
		}
		if err != nil {
			claim.Unread = cmp.Or(claim.Unread, clause)
			continue
		}
		claim.Expr = all(claim.Expr, expr)
	}
	return claim
}

func (r sentenceReader) condition(clause string) (*Condition, error) {
	if match := shareOfCall.FindStringSubmatch(clause); match != nil {
		metric := ErrorRate
		if match[3] == "succeed" {
			metric = SuccessRate
		}
		return parseCondition(metric + " " + strings.Replace(match[1], "fewer", "less", 1) + " " + match[2])
	}
	clause = holder.ReplaceAllStringFunc(clause, func(start string) string {
		// In "p99 holds under 1s", the verb follows the metric.
		if rest := clause[len(start):]; slices.ContainsFunc(strings.Fields(start), isNegation) || comparison.MatchString(start) || startsWithOp.MatchString(rest) {
			return start
		}
		return ""
	})
	words := strings.Fields(clause)
	for len(words) > 1 && (words[0] == "the" || r.isOwn(words[0])) && r.startsWithMetric(words[1:]) {
		words = words[1:]
	}
	clause = strings.Join(words, " ")
	c, err := parseCondition(clause)
	if short := counted.FindStringSubmatch(clause); err != nil && short != nil && !numeral.MatchString(clause) {
		// "100 messages" is 100, of a metric that has no unit of ours.
		if c, err = parseCondition(short[1]); err == nil && RequestUnit(c.Metric) != Plain {
			err = errUnread
		}
	} else if err != nil && shareOfAll.MatchString(clause) {
		c, err = parseCondition(shareOfAll.ReplaceAllString(clause, "%"))
	}
	if err != nil || c.KillSwitch || !isName(clause) {
		return nil, errUnread
	}
	return c, nil
}

var startsWithOp = regexp.MustCompile(`^(?:` + opPattern + `)`)

func (r sentenceReader) isOwn(word string) bool {
	parts := wordPattern.FindAllString(strings.TrimSuffix(word, "'s"), -1)
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !slices.Contains(r.own, part) })
}

// startsWithMetric reports whether, after any more of the target's words, a request metric comes before the comparison.
func (r sentenceReader) startsWithMetric(words []string) bool {
	for len(words) > 1 && r.isOwn(words[0]) {
		words = words[1:]
	}
	match := comparison.FindStringSubmatch(strings.Join(words, " "))
	return match != nil && RequestUnit(MetricName(strings.Join(slices.DeleteFunc(strings.Fields(match[1]), isFiller), " "))) != Plain
}

// isName tells a metric before the comparison from a sentence, as in "no order takes more than 5s".
func isName(clause string) bool {
	match := comparison.FindStringSubmatch(clause)
	if match == nil {
		return true
	}
	words := strings.Fields(match[1])
	return !isNegation(words[0]) && len(slices.DeleteFunc(words, isFiller)) <= 3
}
