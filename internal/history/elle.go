package history

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Transactions is the checker that hands a history to Elle.
const Transactions = "transactions"

var transactions = checker{name: Transactions, aliases: []string{"elle", "serializable", "serializability"}, kinds: []string{"txn"},
	run: func(j *job) error {
		j.undecided("dtplan does not judge the isolation of transactions. Elle does.")
		return nil
	}}

// ForElle writes the transactions as Jepsen's EDN, and names the model that Elle needs for them.
func ForElle(h *History) (edn []byte, model string, err error) {
	type entry struct {
		*op
		time int64
		// returns is 0 for an invocation, which comes first within a tick so that no order is made up.
		returns int
	}
	var entries []entry
	for _, o := range filter(h.ops, func(o *op) bool { return o.kind == "txn" }) {
		if entries = append(entries, entry{o, o.invoke, 0}); o.complete != never {
			entries = append(entries, entry{o, o.complete, 1})
		}
	}
	if len(entries) == 0 {
		return nil, "", nil
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.time, b.time), a.returns-b.returns) })

	var out bytes.Buffer
	// Elle's processes are numbers, do one thing at a time, and are retired after a time-out.
	idle, running, processes := map[string][]int{}, map[*op]int{}, 0
	model = "rw-register"
	for index, e := range entries {
		stage, steps := "invoke", e.input
		if e.returns == 1 {
			stage = []string{ok: "ok", failed: "fail", unsure: "info"}[e.outcome]
			if e.outcome != unsure {
				idle[e.process] = append(idle[e.process], running[e.op])
			}
		} else if free := idle[e.process]; len(free) > 0 {
			running[e.op], idle[e.process] = free[0], free[1:]
		} else {
			running[e.op], processes = processes, processes+1
		}
		if stage == "ok" && e.output != null || steps == null {
			steps = e.output
		}
		text, err := microOps(e.op, steps, stage == "ok")
		if err != nil {
			return nil, "", err
		}
		if strings.Contains(text, "[:append ") {
			model = "list-append"
		}
		fmt.Fprintf(&out, "{:index %d, :time %d, :type :%s, :process %d, :f :txn, :value %s}\n", index, e.time-entries[0].time, stage, running[e.op], text)
	}
	return out.Bytes(), model, nil
}

func microOps(o *op, steps value, answered bool) (string, error) {
	list, _ := steps.list()
	var parts []string
	for _, step := range list {
		fields, _ := step.list()
		if len(fields) == 2 {
			fields = append(fields, null)
		}
		name := ""
		if len(fields) == 3 && !strings.HasPrefix(string(fields[2]), "{") {
			name = map[string]string{"r": "r", "read": "r", "w": "w", "write": "w", "append": "append"}[strings.TrimPrefix(fields[0].text(), ":")]
		}
		switch {
		case name == "":
			return "", o.errorf(`a step of this txn is %s; write ["append", KEY, VALUE], ["w", KEY, VALUE] or ["r", KEY, RESULT]`, step.short())
		case name == "r" && answered && o.output == null:
			return "", o.errorf("this txn reads and succeeded, but has no output to say what it read")
		case name == "r" && !answered:
			fields[2] = null
		}
		parts = append(parts, fmt.Sprintf("[:%s %s %s]", name, asEDN(fields[1], 0), asEDN(fields[2], 0)))
	}
	if len(parts) == 0 {
		return "", o.errorf("this txn's input is %s, not a list of steps", steps.short())
	}
	return "[" + strings.Join(parts, " ") + "]", nil
}

// asEDN writes an object, or a list within lists, as its JSON text. Elle only compares them.
func asEDN(v value, depth int) string {
	switch {
	case v == null:
		return "nil"
	case v[0] == '{' || v[0] == '[' && depth > 1:
		return string(encode(string(v)))
	case v[0] != '[':
		return string(v)
	}
	items, _ := v.list()
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = asEDN(item, depth+1)
	}
	return "[" + strings.Join(parts, " ") + "]"
}
