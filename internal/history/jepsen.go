package history

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// jepsenReader pairs each invocation with the next completion by its process.
type jepsenReader struct {
	*History
	calls   []*op
	pending map[string]*op
	entries int
	clock   int64
}

func (j *jepsenReader) add(line int, rec *record) error {
	if j.entries++; j.pending == nil {
		j.pending = map[string]*op{}
	}
	process := rec.Process.text()
	if process == "" {
		return errors.New(`this entry has no "process"`)
	}
	if _, client := value(process).whole(); !client {
		return nil
	}
	// The order of the entries is what Jepsen promises, so the clock is made to agree with it.
	now, timed := rec.Time.value().whole()
	j.clock, j.untimed = max(j.clock+1, min(now, 1<<61)), j.untimed || !timed

	entry, o := rec.op(line, rec.F), j.pending[process]
	entry.kind = strings.TrimPrefix(entry.kind, ":")
	stage := strings.TrimPrefix(strings.ToLower(rec.Type.text()), ":")
	outcome, completes := map[string]outcome{"ok": ok, "fail": failed, "info": unsure}[stage]
	switch {
	case stage == "invoke":
		// An earlier call of this process that never completed stays unsure.
		entry.input, entry.invoke, entry.outcome = rec.Value.value(), j.clock, unsure
		j.calls, j.pending[process] = append(j.calls, entry), entry
		j.fill(slot{entry.kind, false}, "value", rec.Value, entry, rec)
	case !completes:
		return fmt.Errorf(`"type" is %s; in Jepsen's format it is invoke, ok, fail or info`, rec.Type.value().short())
	case o == nil && outcome != unsure:
		return fmt.Errorf("process %s completes a call that it did not invoke; is the start of the history missing?", process)
	case o != nil:
		o.complete, o.outcome, o.problem, o.node = j.clock, outcome, entry.problem, cmp.Or(entry.node, o.node)
		if outcome == ok {
			o.output = rec.Value.value()
			j.fill(slot{o.kind, true}, "value", rec.Value, entry, rec)
		}
		delete(j.pending, process)
	}
	return nil
}

func (j *jepsenReader) finish() []*op {
	keyed := j.independent()
	for _, o := range j.calls {
		if keyed {
			pair, _ := o.input.list()
			o.key, o.input = pair[0].text(), pair[1]
			if pair, _ := o.output.list(); len(pair) == 2 {
				o.output = pair[1]
			}
		}
		// Jepsen has one field for both, which a write echoes.
		if !answers[o.kind] && o.output == o.input {
			o.output = null
		} else if answers[o.kind] && o.kind != "txn" {
			o.input = null
		}
	}
	return j.calls
}

// independent recognises jepsen.independent, in which every value is [key value] and a read asks with [key nil].
func (j *jepsenReader) independent() bool {
	reads := false
	return !slices.ContainsFunc(j.calls, func(o *op) bool {
		pair, _ := o.input.list()
		reads = reads || o.kind == "read"
		return len(pair) != 2 || o.key != "" || o.kind == "read" && pair[1] != null
	}) && reads
}

var logLine = regexp.MustCompile(`(?:^|\s)(\d+|:nemesis)\s+(:invoke|:ok|:fail|:info)\s+(:[\w-]+)\s+([^\t]*)`)

// eachLogLine reads Jepsen's history.txt, or the same lines within its log.
func eachLogLine(text []byte, add func(line int, r *record) error) error {
	number, found := 0, false
	for line := range bytes.Lines(text) {
		number++
		match := logLine.FindSubmatch(line)
		if match == nil || match[1][0] == ':' {
			continue
		}
		found = true
		edn := ednReader{text: match[4], line: number}
		raw, err := edn.value(nil, 0)
		if err == nil {
			err = add(number, &record{Process: field(match[1]), Type: field(encode(string(match[2]))), F: field(encode(string(match[3]))), Value: field(canonical(raw))})
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if !found {
		return fmt.Errorf("it starts with %.40q, and is neither JSON Lines nor Jepsen's EDN, JSON or log", bytes.TrimSpace(text))
	}
	return nil
}
