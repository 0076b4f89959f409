package chaos

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

// LargestPlan is the limit, in bytes, on a saved plan or postmortem.
const LargestPlan = 4 << 20

var errNotAPlan = errors.New("this is not a chaos plan; save one with dtplan chaos design")

// ReadPlan reads an experiment that was saved in any format, and perhaps edited. It does not judge it.
func ReadPlan(text []byte) (*report.Experiment, error) {
	if !isJSON(text) {
		d := readDocument(string(text))
		return d.experiment()
	}
	var e report.Experiment
	if err := decode(text, "experiment", &e); err != nil {
		return nil, err
	}
	return named(&e), nil
}

// named makes sure that an edited name is still fit for a file, a toxic or a Kubernetes object.
func named(e *report.Experiment) *report.Experiment {
	name := notInName.ReplaceAllString(strings.ToLower(e.Name), "-")
	e.Name = cmp.Or(strings.Trim(name[:min(len(name), 44)], "-"), experimentName(e.Target, strings.ToLower(e.Attack)), "experiment")
	return e
}

func isJSON(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }

type envelope struct {
	Kind   string `json:"kind"`
	Schema int    `json:"schema"`
}

// decode reads a JSON document of one kind.
func decode(text []byte, kind string, into any) error {
	var head envelope
	err := json.NewDecoder(bytes.NewReader(text)).Decode(&head)
	switch {
	case err != nil:
	case head.Kind != kind:
		return fmt.Errorf("its kind is %.40q, not %q: %w", head.Kind, kind, errNotAPlan)
	case head.Schema > report.Schema:
		return fmt.Errorf("it has schema %d, and this dtplan reads up to %d; upgrade dtplan", head.Schema, report.Schema)
	default:
		err = json.Unmarshal(text, into)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q is a %s, but its type must be %s", wrong.Field, wrong.Value, strings.TrimSuffix(wrong.Type.Kind().String(), "64"))
	}
	if err != nil {
		return fmt.Errorf("the JSON is cut short: %w", err)
	}
	return nil
}

func (d *document) experiment() (*report.Experiment, error) {
	e := &report.Experiment{
		Kind: "experiment", Schema: report.Schema, Name: d.name,
		Target: d.word("target"), Dependency: d.word("dependency"), Owner: d.word("owner"), Origin: d.word("from"),
		Hypothesis: d.value("hypothesis", " "), SteadyState: d.criteria("steady-state"),
		Attack: d.word("attack"), Magnitude: d.word("magnitude"), AbortIf: d.criteria("abort-if"), Rollback: d.value("rollback", " "),
	}
	if d.kind == "" && e.Hypothesis+e.Attack+e.AbortIf == "" {
		return nil, errNotAPlan
	}
	_, users, _ := strings.Cut(d.word("users"), " of ")
	r := Radius{Share: d.word("traffic-share"), Minutes: d.word("duration-min"), Users: users, Baseline: d.word("baseline-availability"),
		Impact: d.word("expected-impact-availability"), Budget: d.word("monthly-budget-min")}
	if r.Impact == "" {
		d.defaults = append(d.defaults, "expected-impact-availability")
	}
	if e.Defaults = d.defaults; blank(r.Share) || blank(r.Minutes) {
		return named(e), nil
	}
	var err error
	e.Radius, err = Blast(r)
	return named(e), err
}

// criteria joins a list of criteria, or a line that an editor has wrapped.
func (d *document) criteria(name string) string {
	wrapped := strings.ReplaceAll(d.value(name, " "), "`", "")
	if _, err := criteria.Parse(wrapped, criteria.Or); err == nil {
		return wrapped
	}
	return strings.ReplaceAll(d.value(name, "; "), "`", "")
}
