// Package chaos designs, sizes, reviews and writes up fault experiments. It runs nothing.
package chaos

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/org/dtplan-action/internal/criteria"
)

const longestValue = 2000

// Refusal is the error for an experiment that was understood and is not safe. Any other error is bad input.
type Refusal struct{ Reason string }

func (r Refusal) Error() string { return r.Reason }

// Refuse formats a Refusal.
func Refuse(format string, args ...any) error { return Refusal{fmt.Sprintf(format, args...)} }

// Request holds the flags of chaos design, as typed.
type Request struct {
	Target, Dependency, Hypothesis, Attack, Magnitude, AbortIf string
	SteadyState, Rollback, Owner, Stack                        string
	Radius
	GameDay bool

	// What a scenario adds.
	origin, abortExample string
	defaults, learn      []string
}

// Bind defines the flags, for the command line and for comments alike.
func (r *Request) Bind(flags *pflag.FlagSet) {
	flags.StringVar(&r.Target, "target", "", "the `SERVICE` under test")
	flags.StringVar(&r.Hypothesis, "hypothesis", "", "`TEXT` saying what stays true under the fault")
	flags.StringVar(&r.Attack, "attack", "", "the `ATTACK`: "+strings.Join(AttackNames(), ", "))
	flags.StringVar(&r.Magnitude, "magnitude", "", "the attack's `SIZE`, such as +200ms, 5% or \"cpu 80%\"")
	flags.StringVar(&r.AbortIf, "abort-if", "", "the `CRITERIA` that end the experiment at once")
	flags.StringVar(&r.SteadyState, "steady-state", "", "the `CRITERIA` of a healthy system (default: the measure in the hypothesis)")
	flags.StringVar(&r.Dependency, "dependency", "", "affect only the target's calls to this `HOST`")
	flags.StringVar(&r.Rollback, "rollback", "", "`TEXT` saying how to undo the fault (default: the attack's own way)")
	flags.StringVar(&r.Owner, "owner", "", "`WHO` runs and watches it")
	flags.StringVar(&r.Stack, "stack", "", "`WORDS` for where the target runs, such as kubernetes, aws or docker")
	flags.BoolVar(&r.GameDay, "game-day", false, "add a run sheet for a game day")
	r.Radius.Bind(flags)
	flags.Lookup("traffic-share").Usage += " (default 5%)"
	flags.Lookup("duration-min").Usage += " (default 15)"
	flags.Lookup("expected-impact-availability").Usage = "the `AVAILABILITY` expected within the radius (default: what the attack leaves, up to 0.95)"
}

// Question asks for a flag that has no default.
type Question struct {
	Flag, Prompt string
	Answer       *string
	// Check says what is wrong with an answer.
	Check func(string) error
}

// Missing lists what the request still needs, in the order to ask. One answer can change the later questions.
func (r *Request) Missing() []Question {
	anything := func(string) error { return nil }
	questions := []Question{
		{"target", "Which service is under test?", &r.Target, anything},
		{"hypothesis", `What should stay true? For example: p99 < 500ms when payment slows`, &r.Hypothesis, anything},
		{"attack", "Which attack? " + strings.Join(AttackNames(), ", "), &r.Attack, func(text string) error {
			_, err := findAttack(text)
			return err
		}},
	}
	if a, err := findAttack(r.Attack); err == nil && !a.whole {
		questions = append(questions, Question{"magnitude", "How much? For example: " + a.example, &r.Magnitude, func(text string) error {
			_, err := ParseFault(a.name, text)
			return err
		}})
	}
	questions = append(questions, Question{"abort-if", "When must it stop at once? For example: " + r.exampleAbort(), &r.AbortIf, func(text string) error {
		_, err := parseAbort(text)
		return err
	}})
	return slices.DeleteFunc(questions, func(q Question) bool { return strings.TrimSpace(*q.Answer) != "" })
}

func (r *Request) exampleAbort() string {
	return cmp.Or(r.abortExample, "p99 > 1s OR error_rate > +1pp")
}

// tidy puts each value on one line, and holds it to the limit.
func (r *Request) tidy() error {
	for _, value := range []*string{&r.Target, &r.Dependency, &r.Hypothesis, &r.Attack, &r.Magnitude, &r.AbortIf, &r.SteadyState,
		&r.Rollback, &r.Owner, &r.Stack, &r.Share, &r.Users, &r.Minutes, &r.Baseline, &r.Impact, &r.Budget} {
		if len(*value) > longestValue {
			return fmt.Errorf("the value that starts %.30q is over the limit of %d characters", *value, longestValue)
		}
		*value = strings.Join(strings.Fields(*value), " ")
	}
	return nil
}

// blank reports whether text is empty, or only holds the place of a value.
func blank(text string) bool {
	placeholders := []string{"", "none", "n/a", "na", "no", "never", "null", "nil", "tbd", "todo", "false"}
	return slices.Contains(placeholders, strings.Trim(criteria.Normalize(text), ` .,;?-_"'<>()[]`+"\u200b"))
}

func parseAbort(text string) (criteria.Expr, error) {
	if blank(text) {
		return criteria.Expr{}, Refuse("no abort criteria, no experiment")
	}
	return criteria.Parse(text, criteria.Or)
}

// parseSteady reads criteria, or else finds them in a sentence.
func parseSteady(text, target string) (criteria.Expr, error) {
	if found := criteria.Extract(text, target); found.Unread == "" {
		return found.Expr, nil
	}
	steady, err := criteria.Parse(text, criteria.And)
	if err == nil && steady.HasKillSwitch() {
		err = fmt.Errorf("%q: a kill switch belongs in the abort criteria", text)
	}
	return steady, err
}
