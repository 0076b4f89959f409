package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/report"
)

// LargestFile is the limit, in bytes, on a history.
const LargestFile = 1 << 30

// record is a line of our format, or an entry of Jepsen's.
type record struct {
	ID, Process, Invoke, Complete, Type, Key, Input, Output, Error, Timeout, Node, Epoch, Tenant field
	Fault, Landed, Evidence                                                                      field
	F, Value, Time                                                                               field
	// These are not ours, but tell of a failure.
	Err, OK, Success, Result, Status field
	TimedOut                         field `json:"timed_out"`

	raw []byte
}

// field is any JSON value. It is empty if absent.
type field string

func (f *field) UnmarshalJSON(raw []byte) error {
	*f = field(canonical(raw))
	return nil
}

func (f field) value() value { return cmp.Or(value(f), null) }
func (f field) text() string { return f.value().text() }

// flag reads true or false, also from a language that writes it as text or as a number.
func (f field) flag() (set, valid bool) {
	set, err := strconv.ParseBool(cmp.Or(f.text(), "false"))
	return set, err == nil
}

type reader struct {
	History
	faultPlace map[string]int
	jepsen     jepsenReader
	fractional bool
	// dated says whether the first time was a date, since the two kinds cannot be compared.
	dated *bool
}

var jsonStart = regexp.MustCompile(`^\s*(?:\[\s*)?\{\s*["}]`)

// Read reads our JSON Lines, or Jepsen's EDN, JSON or log lines.
func Read(text []byte) (*History, error) { return ReadIn(text, 0) }

// ReadIn is Read for times that are stated to be in a unit.
func ReadIn(text []byte, unit time.Duration) (*History, error) {
	r := &reader{History: History{unit: unit, slots: map[slot]*filling{}}, faultPlace: map[string]int{}}
	r.jepsen.History = &r.History
	each := eachEDN
	if start := bytes.TrimSpace(text); jsonStart.Match(text) {
		each = eachJSON
	} else if len(start) > 0 && !bytes.ContainsAny(start[:1], "{[(#;") {
		each = eachLogLine
	}
	if err := each(text, r.add); err != nil {
		return nil, err
	}
	if r.jepsen.entries > 0 && len(r.ops) > 0 {
		return nil, r.ops[0].errorf("this operation is in dtplan's format, and others are in Jepsen's; a file holds one or the other")
	} else if r.jepsen.entries > 0 {
		if unit > 1 {
			return nil, errors.New("the times of Jepsen's format are nanoseconds; leave out --time-unit")
		}
		r.ops, r.unit = r.jepsen.finish(), 1
	} else if r.dated != nil && *r.dated {
		r.unit = max(r.unit, 1)
	}
	slices.SortStableFunc(r.ops, byInvoke)
	return &r.History, r.checkScale()
}

func eachJSON(text []byte, add func(line int, r *record) error) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	enclosed := bytes.TrimSpace(text)[0] == '['
	if enclosed {
		_, _ = decoder.Token() // The bracket that was just seen.
	}
	line, counted := 1, 0
	for decoder.More() {
		start := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], ", \t\r\n"))
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		var r record
		err := decoder.Decode(&r)
		if _, wrong := errors.AsType[*json.UnmarshalTypeError](err); wrong {
			return fmt.Errorf("line %d: an operation is a JSON object, not %.40q", line, text[start:])
		} else if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
			return fmt.Errorf("line %d: the file ends within this operation; was its writer stopped?", line)
		} else if err != nil {
			return fmt.Errorf("line %d: not valid JSON: %w", line, err)
		}
		r.raw = text[start:decoder.InputOffset()]
		if err := add(line, &r); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	if rest := string(bytes.TrimSpace(text[decoder.InputOffset():])); rest != map[bool]string{true: "]"}[enclosed] {
		return fmt.Errorf("after line %d: the brackets do not match; the file goes on with %.40q", line, rest)
	}
	return nil
}

func (r *reader) add(line int, rec *record) (err error) {
	switch {
	case rec.Invoke == "" && rec.F != "":
		return r.jepsen.add(line, rec)
	case (rec.Invoke == "" || rec.Type == "") && rec.Fault.text() != "":
		return r.addFault(rec)
	case rec.Type.text() == "" || rec.Invoke.value() == null:
		return errors.New(`an operation needs "type" and "invoke" (or, in Jepsen's format, "type", "process" and "f")`)
	}
	o := rec.op(line, rec.Type)
	o.input, o.output = rec.Input.value(), rec.Output.value()
	if o.invoke, err = r.time("invoke", rec.Invoke); err != nil {
		return err
	}
	if rec.Complete.value() != null {
		if o.complete, err = r.time("complete", rec.Complete); err != nil {
			return err
		}
	}
	timeout, valid := rec.Timeout.flag()
	switch {
	case !valid:
		return fmt.Errorf(`"timeout" is %s; write true or false`, rec.Timeout.value().short())
	case o.complete < o.invoke && !timeout:
		return fmt.Errorf("it completes at %s, before it is invoked at %s; take both from one monotonic clock", rec.Complete, rec.Invoke)
	case o.complete < o.invoke:
		o.outcome, o.complete = unsure, never
	case timeout || o.complete == never:
		o.outcome = unsure
	case o.problem != "":
		o.outcome = failed
	}
	r.ops = append(r.ops, o)
	r.noteFields(o, rec)
	return nil
}

func (r *reader) noteFields(o *op, rec *record) {
	if o.outcome != failed {
		r.fill(slot{o.kind, false}, "input", rec.Input, o, rec)
	}
	if o.outcome != ok {
		return
	}
	if answers[o.kind] {
		r.fill(slot{o.kind, true}, "output", rec.Output, o, rec)
	}
	if name := rec.failureField(); name != "" && !slices.ContainsFunc(r.hiddenFailures, func(f hiddenFailure) bool { return f.kind == o.kind }) &&
		len(r.hiddenFailures) < 100 {
		r.hiddenFailures = append(r.hiddenFailures, hiddenFailure{o, name})
	}
}

// op holds what both formats share.
func (rec *record) op(line int, kind field) *op {
	return &op{line: line, problem: problemIn(rec.Error), id: rec.ID.text(), process: rec.Process.text(), kind: strings.ToLower(strings.TrimSpace(kind.text())), key: rec.Key.text(),
		node: rec.Node.text(), tenant: rec.Tenant.text(), epoch: rec.Epoch.text(), input: null, output: null, complete: never}
}

func (r *reader) addFault(rec *record) error {
	landed, valid := rec.Landed.flag()
	if !valid {
		return fmt.Errorf(`"landed" is %s; write true or false`, rec.Landed.value().short())
	}
	name := rec.Fault.text()
	i, declared := r.faultPlace[name]
	if !declared {
		i, r.faultPlace[name], r.faults = len(r.faults), len(r.faults), append(r.faults, report.HistoryFault{Name: name})
	}
	if evidence := strings.TrimSpace(rec.Evidence.text()); landed && evidence != "" {
		r.faults[i].Landed, r.faults[i].Evidence = true, evidence
	}
	return nil
}
