package criteria

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const longestText = 2000

var (
	// A comma between digits belongs to a number, so that case is matched first and skipped.
	separators = regexp.MustCompile(`\d,\d|\(|\)|\|\|?|&&?|[,;]|(?:^| )(?:and|or)(?: |$|\b)`)
	orEqual    = strings.NewReplacer("greater than or equal to", ">=", "less than or equal to", "<=", "at or above", ">=",
		"at or below", "<=", ", or ", " or ", ", and ", " and ")
)

// Parse reads conditions joined by AND and OR, with parentheses. AND binds tighter. A comma or semicolon stands for list.
func Parse(text string, list Join) (Expr, error) { return parse(text, list, parseCondition) }

func parse(text string, list Join, condition func(string) (*Condition, error)) (Expr, error) {
	if len(text) > longestText {
		return Expr{}, fmt.Errorf("the criteria are over the limit of %d characters", longestText)
	}
	p := parser{condition: condition, tokens: tokenize(orEqual.Replace(strings.Trim(Normalize(text), " .;,")), list)}
	expr, err := p.sequence(Or)
	if err == nil && len(p.tokens) > 0 {
		err = fmt.Errorf("%q is out of place; join conditions with AND or OR, and close each parenthesis", p.tokens[0])
	}
	return expr, err
}

func tokenize(text string, list Join) []string {
	var tokens []string
	start := 0
	for _, at := range separators.FindAllStringIndex(text, -1) {
		separator := strings.TrimSpace(text[at[0]:at[1]])
		switch separator {
		case "and", "&", "&&":
			separator = string(And)
		case "or", "|", "||":
			separator = string(Or)
		case ",", ";":
			separator = string(list)
		case "(", ")":
		default:
			continue
		}
		tokens = append(tokens, strings.TrimSpace(text[start:at[0]]), separator)
		start = at[1]
	}
	tokens = append(tokens, strings.TrimSpace(text[start:]))
	return slices.DeleteFunc(tokens, func(token string) bool { return token == "" })
}

type parser struct {
	tokens    []string
	condition func(string) (*Condition, error)
}

func (p *parser) take(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) sequence(join Join) (Expr, error) {
	next := p.term
	if join == Or {
		next = func() (Expr, error) { return p.sequence(And) }
	}
	var parts []Expr
	for more := true; more; more = p.take(string(join)) {
		part, err := next()
		if err != nil {
			return Expr{}, err
		}
		parts = append(parts, part)
	}
	if join == And && len(parts) > 1 && (Expr{Join: Or, Parts: parts}).HasKillSwitch() {
		return Expr{}, errors.New("a kill switch must stop the experiment by itself; join it with OR, not AND")
	}
	return joined(join, parts), nil
}

func (p *parser) term() (Expr, error) {
	if p.take("(") {
		inner, err := p.sequence(Or)
		if err == nil && !p.take(")") {
			err = errors.New("a parenthesis is not closed")
		}
		return inner, err
	}
	if len(p.tokens) == 0 || slices.Contains([]string{")", string(And), string(Or)}, p.tokens[0]) {
		return Expr{}, errors.New(`a condition is missing; write one such as "p99 > 1s"`)
	}
	condition, err := p.condition(p.tokens[0])
	p.tokens = p.tokens[1:]
	return Expr{Condition: condition}, err
}

// HasKillSwitch reports whether a kill switch is among the conditions.
func (e Expr) HasKillSwitch() bool {
	found := false
	e.Eval(func(c *Condition) bool {
		found = found || c.KillSwitch
		return false
	})
	return found
}
