package chaos

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/pflag"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/suggest"
)

const commentUsage = "name a scenario of the plan, or give --target, --hypothesis, --attack and --magnitude. " +
	`Then say when it must stop, for example: /chaos-experiment S1 --abort-if "error_rate > +1pp"`

// Phones and browsers dress up what is typed into a comment.
var plainPunctuation = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'", " —", " --", "\u00a0", " ")

// FromComment designs the experiment that the text after /chaos-experiment asks for. The error is meant for whoever asked.
// The plan is needed only if WantsPlan says so.
func FromComment(args string, plan *report.Plan) (*report.Experiment, error) {
	request, scenario, err := parseComment(args)
	if err != nil {
		return nil, err
	}
	if scenario != "" {
		if plan == nil {
			plan = &report.Plan{}
		}
		if err := request.StartFrom(plan, scenario); err != nil {
			return nil, err
		}
	}
	return Design(request)
}

// WantsPlan reports whether the text after /chaos-experiment names a scenario.
func WantsPlan(args string) bool {
	_, scenario, err := parseComment(args)
	return err == nil && scenario != ""
}

func parseComment(args string) (request Request, scenario string, err error) {
	if len(args) > 10*longestValue {
		return request, "", fmt.Errorf("the command is over the limit of %d characters", 10*longestValue)
	}
	words, err := shlex.Split(plainPunctuation.Replace(" " + args))
	if err != nil {
		return request, "", errors.New("a quote is not closed; put each value with spaces or an apostrophe in double quotes")
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	request.Bind(flags)
	var unknown *pflag.NotExistError
	switch err := flags.Parse(words); {
	case errors.Is(err, pflag.ErrHelp), len(words) == 0:
		return request, "", errors.New(commentUsage)
	case errors.As(err, &unknown):
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		return request, "", fmt.Errorf("%w; %s", err, suggest.Hint("--"+unknown.GetSpecifiedName(), names))
	case err != nil:
		return request, "", err
	case flags.NArg() > 1:
		return request, "", fmt.Errorf("%q is out of place; put each value with spaces in double quotes", flags.Arg(1))
	}
	return request, flags.Arg(0), nil
}
