package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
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
func Read(text []byte) (*History, error) {
	r := &reader{faultPlace: map[string]int{}}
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
		r.ops, r.untimed = r.jepsen.finish(), r.jepsen.untimed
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
	return nil
}

// op holds what both formats share.
func (rec *record) op(line int, kind field) *op {
	o := &op{line: line, id: rec.ID.text(), process: rec.Process.text(), kind: strings.ToLower(strings.TrimSpace(kind.text())), key: rec.Key.text(),
		node: rec.Node.text(), tenant: rec.Tenant.text(), epoch: rec.Epoch.text(), input: null, output: null, complete: never}
	if rec.Error.value() != no {
		o.problem = rec.Error.text()
	}
	return o
}

func (r *reader) time(name string, f field) (int64, error) {
	nanoseconds, err := strconv.ParseInt(f.text(), 10, 64)
	dated := false
	if err != nil {
		if number, err := strconv.ParseFloat(f.text(), 64); err == nil && math.Abs(number) < 4e18 {
			nanoseconds, r.fractional = int64(math.Round(number)), true
		} else if t, err := time.Parse(time.RFC3339Nano, strings.Replace(f.text(), " ", "T", 1)); err == nil && t.Year() > 1850 && t.Year() < 2110 {
			nanoseconds, dated = t.UnixNano(), true
		} else {
			return 0, fmt.Errorf("%q is %s; write nanoseconds, or a time with its zone such as 2026-03-01T12:00:00.123Z", name, f.value().short())
		}
	}
	if r.dated == nil {
		r.dated = new(dated)
	}
	if *r.dated != dated || nanoseconds > 1<<62-1 || nanoseconds < -(1<<62-1) {
		return 0, fmt.Errorf("%q is %s, which cannot be on the same clock as the other times", name, f.value().short())
	}
	return nanoseconds, nil
}

// checkScale refuses times in seconds: rounded to whole numbers, all calls would overlap and any history would pass.
func (r *reader) checkScale() error {
	brief := filter(r.ops, func(o *op) bool { return r.fractional && o.complete != never && o.complete-o.invoke < 20 })
	if len(brief) > len(r.ops)/2 {
		return brief[0].errorf("the times have fractions and most calls last under 20 units, so they are not nanoseconds; multiply them up")
	}
	return nil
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
