package history

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/suggest"
)

// mostShown bounds the operations listed for a violation that could not be shrunk further.
const mostShown = 40

// Options says which promise is checked. Each field is the flag of that name, and empty if that was not given.
type Options struct {
	Checker, Model, Initial string
	Total, MaxRatio, SLO    string
	Timeout                 time.Duration
}

type checker struct {
	name    string
	aliases []string
	// kinds are the operations that it judges, or nil for any.
	kinds []string
	// inputs and outputs are the kinds whose input, or output, it reads.
	inputs, outputs []string
	// ordered says that it goes by which calls came before which, and timed that it goes by their latencies and failures.
	ordered, timed bool
	// flags are the options that apply to it.
	flags []string
	// needs says what a history must hold before anything is proved.
	needs string
	run   func(*job) error
}

var checkers = []checker{linearizable, noLostAck, exactlyOnce, atLeastOnce, monotonicReads, readYourWrites, prefixOrder, convergence, ledger, lease,
	tenantIsolation, fairness, slo, transactions}

// Checkers lists the checkers.
func Checkers() []string {
	var names []string
	for _, c := range checkers {
		names = append(names, c.name)
	}
	return names
}

// job is one check. A checker counts what it has judged, and accuses at the first violation.
type job struct {
	ctx context.Context
	*History
	Options
	judged int
	// kept says what a valid history has shown, and doubt why it cannot be called valid.
	kept, doubt string
	notes       []string

	violation string
	culprit   *op
	witnesses []*op
}

// accuse records a violation. It returns nil, so that a checker can end with it.
func (j *job) accuse(culprit *op, others []*op, format string, args ...any) error {
	j.violation, j.culprit, j.witnesses = fmt.Sprintf(format, args...), culprit, append(slices.Clip(others), culprit)
	return nil
}

func (j *job) undecided(format string, args ...any) {
	j.doubt = cmp.Or(j.doubt, fmt.Sprintf(format, args...))
}

func plainName(name string) string {
	return strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(name)))
}

// Validate reports a wrong option, so that a large history need not be read first.
func (o Options) Validate() error {
	_, err := o.checker()
	return err
}

func (o Options) checker() (checker, error) {
	name := plainName(o.Checker)
	i := slices.IndexFunc(checkers, func(c checker) bool { return c.name == name || slices.Contains(c.aliases, name) })
	if i < 0 {
		return checker{}, fmt.Errorf("unknown checker %q; %s", o.Checker, suggest.Hint(name, Checkers()))
	}
	c := checkers[i]
	for _, flag := range [][2]string{{"model", o.Model}, {"initial", o.Initial}, {"total", o.Total}, {"max-ratio", o.MaxRatio}, {"slo", o.SLO}} {
		// A test plan names a model for every checker, so that flag is welcome anywhere.
		if flag[1] != "" && flag[0] != "model" && !slices.Contains(c.flags, flag[0]) {
			return c, fmt.Errorf("--%s does not apply to the checker %s", flag[0], c.name)
		}
	}
	if slices.Contains(c.flags, "model") && o.Model != "" && !slices.Contains(Models(), plainName(o.Model)) {
		return c, fmt.Errorf("unknown model %q; %s", o.Model, suggest.Hint(plainName(o.Model), Models()))
	}
	return c, nil
}

// Check judges a history. An error means that the options or the operations do not suit the checker.
func Check(ctx context.Context, h *History, o Options) (*report.Check, error) {
	c, err := o.checker()
	if err != nil {
		return nil, err
	}
	if !slices.Contains(c.flags, "model") {
		o.Model = ""
	}
	j := &job{ctx: ctx, History: h, Options: o}
	if err := h.requireData(c); err != nil {
		return nil, err
	}
	if len(h.ops) > 0 && !slices.ContainsFunc(h.ops, func(o *op) bool { return o.complete != never }) {
		j.undecided("No operation has a `complete`, so none is known to have returned.")
	} else if err := c.run(j); err != nil {
		return nil, err
	}
	if c.ordered {
		j.doubtTicks()
	}
	result := &report.Check{Kind: "check", Schema: report.Schema, Verdict: report.HistoryUnknown, Checker: c.name, Model: j.Model,
		Operations: len(h.ops), Faults: h.faults}
	j.tally(c, result)
	missed := slices.IndexFunc(h.faults, func(f report.HistoryFault) bool { return !f.Landed })
	switch {
	case j.violation != "":
		result.Verdict, result.Reason = report.HistoryInvalid, j.violation
		j.show(result)
	case len(h.ops) == 0:
		result.Reason = "The history has no client operation, so it proves nothing."
	case j.doubt != "":
		result.Reason = j.doubt
	case j.judged == 0:
		result.Reason = "Nothing could be judged. The checker needs " + c.needs + "."
	case missed >= 0:
		result.Reason = fmt.Sprintf("No violation was found, but nothing shows that the fault %s landed, so the promise was not put to the test.", report.Code(h.faults[missed].Name))
	default:
		result.Verdict, result.Reason = report.HistoryValid, j.kept
	}
	result.Notes = j.notes
	return result, nil
}

func (j *job) tally(c checker, result *report.Check) {
	others := map[string]bool{}
	for _, o := range j.ops {
		switch o.outcome {
		case failed:
			result.Failed++
		case unsure:
			result.TimedOut++
		}
		if c.kinds != nil && !slices.Contains(c.kinds, o.kind) {
			others[o.kind] = true
		}
	}
	if names := slices.Sorted(maps.Keys(others)); len(names) > 0 {
		j.doubtTypes(c, names)
		j.notes = append(j.notes, fmt.Sprintf("Not judged, since the checker does not know the type: %s.", report.Code(strings.Join(names[:min(len(names), 10)], ", "))))
	}
}

func (j *job) show(result *report.Check) {
	shown := sorted(j.witnesses, func(a, b *op) int {
		return cmp.Or(byInvoke(a, b), a.line-b.line, strings.Compare(a.process, b.process))
	})
	shown = slices.Compact(shown)
	if left := len(shown) - mostShown; left > 0 {
		j.notes = append(j.notes, fmt.Sprintf("The violation could not be shrunk below %d operations. Only the last %d are listed.", len(shown), mostShown))
		if shown = shown[left:]; !slices.Contains(shown, j.culprit) {
			shown[0] = j.culprit
		}
	}
	for _, o := range shown {
		entry := report.HistoryOp{ID: o.name(), Line: o.line, Process: o.process, Type: o.kind, Key: o.key, Node: o.node, Tenant: o.tenant, Epoch: o.epoch,
			Input: json.RawMessage(o.input), Output: json.RawMessage(o.output), Error: o.problem, Invoke: o.invoke, Call: o.call(), Culprit: o == j.culprit,
			Outcome: []string{ok: report.OpOK, failed: report.OpFailed, unsure: report.OpTimedOut}[o.outcome]}
		if o.complete != never {
			entry.Complete = new(o.complete)
		}
		result.Violation = append(result.Violation, entry)
	}
	result.Untimed = j.untimed
}

// onKey starts a sentence's place, if the history has keys.
func onKey(o *op) string {
	if o.key == "" {
		return ""
	}
	return " on key " + report.Code(fmt.Sprintf("%.80s", o.key))
}

func span(nanoseconds int64) string {
	return criteria.Quantity{Value: float64(nanoseconds) / 1e9, Unit: criteria.Seconds}.Rounded()
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// listOf reads a read's output as a list.
func listOf(read *op) ([]value, error) {
	items, isList := read.output.list()
	if !isList {
		return nil, read.errorf("this read's output is %s, where the checker needs a list", read.output.short())
	}
	return items, nil
}

// requireField fails for the first of the operations that lacks a field.
func requireField(ops []*op, name string, get func(*op) string) error {
	if i := slices.IndexFunc(ops, func(o *op) bool { return get(o) == "" }); i >= 0 {
		return ops[i].errorf("this %s has no %q, which the checker needs", ops[i].kind, name)
	}
	return nil
}
