package chaos

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

var resultLogMark = regexp.MustCompile(`"kind"\s*:\s*"chaos-run"`)

// isResultLog is true of a damaged log too. Read as notes, that would lose its readings without a word.
func isResultLog(text []byte) bool { return resultLogMark.Match(text) }

// readResultLog reads the log of a run, or its JSON report. The last line of a run that was killed may be cut short.
func readResultLog(text []byte) (*report.ChaosRun, error) {
	var run report.ChaosRun
	if !isJSON(text) {
		return nil, errors.New("the log of a run has something else before or around it; give it as dtplan chaos run wrote it, and notes as --follow-up")
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&run); err != nil {
		return nil, fmt.Errorf("the result log's first line is damaged: %w", err)
	}
	if run.Schema > report.Schema {
		return nil, fmt.Errorf("the result log has schema %d, and this dtplan reads up to %d; upgrade dtplan", run.Schema, report.Schema)
	}
	for {
		var event report.ChaosEvent
		read := decoder.InputOffset()
		switch err := decoder.Decode(&event); {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return &run, nil
		case err != nil:
			return nil, fmt.Errorf("the result log is damaged after line %d: %w", 1+bytes.Count(text[:read], []byte("\n")), err)
		}
		event.Event = strings.ToLower(strings.TrimSpace(event.Event))
		run.Events = append(run.Events, event)
		// A reading that went unseen might be the one that broke the hypothesis.
		if known := []string{report.PhaseBefore, report.PhaseFault, report.PhaseAfter}; len(event.Values) > 0 &&
			(event.Event != report.EventSample || !slices.Contains(known, event.Phase)) {
			return nil, fmt.Errorf("the result log is damaged after line %d: readings belong to the event %q in one of the phases %s, not to %.40q in %.40q",
				1+bytes.Count(text[:read], []byte("\n")), report.EventSample, strings.Join(known, ", "), event.Event, event.Phase)
		}
	}
}

func (w *writeUp) fromResultLog(text []byte) error {
	run, err := readResultLog(text)
	if err != nil {
		return err
	}
	if run.Experiment != w.spec.Name {
		return fmt.Errorf("the result log is of %.60q, but the plan is %q; give the plan that was run", run.Experiment, w.spec.Name)
	}
	for metric, unit := range run.Units {
		w.units[metric] = criteria.Unit(unit)
	}
	w.Date, w.Outcome, w.Reason = run.Started.UTC().Format(time.RFC3339), "cut short", "The log stops before the run's end."
	w.logged = true
	seen := map[string]report.ChaosEvent{}
	for i, e := range run.Events {
		when := fmt.Sprintf("+%.1fs", e.Time.Sub(run.Started).Seconds())
		switch seen[e.Event] = e; e.Event {
		case report.EventSample:
			w.samples = append(w.samples, sample{when, e.Phase, e.Values})
		case report.EventEnd:
			w.Outcome, w.Reason = e.Outcome, e.Text
		default:
			_, first := utf8.DecodeRuneInString(e.Event)
			name := strings.ToUpper(e.Event[:first]) + strings.ReplaceAll(e.Event[first:], "-", " ")
			w.Timeline = append(w.Timeline, report.Moment{When: when, What: name + ": " + e.Text})
			w.Blame = append(w.Blame, findBlame(fmt.Sprintf("line %d", i+2), e.Text)...)
		}
	}
	w.judgeRun(seen)
	return nil
}

func (w *writeUp) judgeRun(seen map[string]report.ChaosEvent) {
	had := func(event string) bool { return seen[event].Event != "" }
	if w.Outcome == report.OutcomeAborted {
		w.Reason = "It was aborted: " + w.Reason
	}
	// The log's own verdict may be about another hypothesis than the plan's, so the readings decide.
	switch broken, gap := w.judgeSamples(); {
	case broken != "" && w.Outcome == report.OutcomeRefuted:
		w.Held = "no"
	case broken != "" && w.Outcome == report.OutcomeHeld:
		w.Held, w.Outcome, w.Reason = "no", report.OutcomeRefuted, broken
	case broken != "" && had(report.EventLanded):
		w.Held, w.Reason = "no", broken+" "+w.Reason
	case gap != "" && w.Outcome == report.OutcomeHeld:
		w.Outcome, w.Reason = report.OutcomeInconclusive, gap
	case gap != "" && w.Outcome == report.OutcomeRefuted:
		w.Reason += " " + gap
	case w.Outcome == report.OutcomeHeld:
		w.Held = "yes"
	case w.Outcome == report.OutcomeRefuted && had(report.EventNotRecovered):
		w.Held = "no"
	}
	if had(report.EventInjected) && !had(report.EventRolledBack) {
		w.lessons = append(w.lessons, "Make sure that the fault is gone: the log shows no rollback. The next run on the same proxy removes it.")
	}
	if had(report.EventInjected) && !had(report.EventLanded) {
		w.lessons = append(w.lessons, "Find out why the fault was not seen to land: does the traffic pass through the proxy?")
	}
	if had(report.EventNotRecovered) {
		w.lessons = append(w.lessons, "Find out why the steady state did not come back once the fault was gone.")
	}
	if w.Outcome == report.OutcomeNotStarted {
		w.BudgetPercent, w.BudgetMeasured = 0, true
	} else if had(report.EventInjected) && had(report.EventRolledBack) {
		w.measureBudget(seen[report.EventRolledBack].Time.Sub(seen[report.EventInjected].Time))
	}
}

// measureBudget leaves the share out, since a measured error rate is already over all traffic.
func (w *writeUp) measureBudget(lasted time.Duration) {
	var during []criteria.Values
	for _, s := range w.samples {
		if s.phase == report.PhaseFault {
			during = append(during, s.values)
		}
	}
	if rate, measured := Mean(during)[criteria.ErrorRate]; measured && w.spec.Radius != nil {
		excess := max(0, rate-w.baseline()[criteria.ErrorRate])
		w.BudgetPercent, w.BudgetMeasured = round(excess*lasted.Minutes()/w.spec.Radius.MonthlyBudgetMin*100, 2), true
	}
}

// judgeSamples says how the readings under the fault broke the hypothesis, and what they lack to show that it held.
func (w *writeUp) judgeSamples() (broken, gap string) {
	claim, baseline := w.spec.Claim, w.baseline()
	judged := map[*criteria.Condition]bool{}
	for _, s := range w.samples {
		if s.phase != report.PhaseFault || claim.Empty() {
			continue
		}
		missed := false
		holds := func(ifUnread bool) bool {
			return claim.Eval(func(c *criteria.Condition) bool {
				_, measured := s.values[c.Metric]
				if _, based := baseline[c.Metric]; !measured || c.Relative() && !based {
					return ifUnread
				}
				kept := criteria.Expr{Condition: c}.Kept(s.values, baseline)
				judged[c], missed = true, missed || !kept
				return kept
			})
		}
		switch {
		case !holds(true):
			broken = cmp.Or(broken, fmt.Sprintf("At %s, %s, against %s.", s.when, Readings(claim, false, s.values, baseline), report.Code(claim.String())))
		case missed && !holds(false):
			gap = cmp.Or(gap, fmt.Sprintf("At %s, %s, and the rest of %s was not read.", s.when, Readings(claim, false, s.values, baseline), report.Code(claim.String())))
		}
	}
	for _, c := range claim.Conditions() {
		if !judged[c] {
			gap = cmp.Or(gap, fmt.Sprintf("There is no reading under the fault to hold against %s.", report.Code(c.String())))
		}
	}
	return broken, cmp.Or(w.spec.Unmeasurable, gap)
}
