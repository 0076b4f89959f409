package history

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A field that is absent reads as null, and one under another name is ignored. Either could hide a violation, so the
// reader keeps what it needs to tell a checker that its data is not there.

// slot is the input or the output of one kind of operation.
type slot struct {
	kind   string
	output bool
}

// filling is how a history fills a slot.
type filling struct {
	// name is the field's, in this format.
	name  string
	given bool
	// absent is the first operation without the field, and others are its fields that mean nothing to us.
	absent *op
	others []string
	// misnamed is the first that has its value in the field alias.
	misnamed *op
	alias    string
}

// hiddenFailure is an operation that counts as a success, though one of its other fields says otherwise.
type hiddenFailure struct {
	*op
	field string
}

var (
	knownFields  = strings.Fields("id process invoke complete type key input output error timeout node epoch tenant f time index")
	valueAliases = strings.Fields("value values val result results response return returned ret out data body items balances")
	failedStatus = regexp.MustCompile(`(?i)^(?:[45]\d\d|fail.*|err.*|time.?out|timed.?out|unavailable|refused|aborted)$`)
)

// otherFields names the fields of a line that are set, and are not ours.
func (rec *record) otherFields() []string {
	var fields map[string]field
	_ = json.Unmarshal(rec.raw, &fields) // Only JSON has a raw form, and it was read once already.
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool {
		return fields[name].value() == null || slices.Contains(knownFields, strings.ToLower(name))
	})
}

// fill notes whether an operation has a field.
func (h *History) fill(s slot, name string, f field, o *op, rec *record) {
	if h.slots[s] == nil {
		h.slots[s] = &filling{name: name}
	}
	in := h.slots[s]
	if in.given = in.given || f != ""; f == "" && in.absent == nil {
		in.absent, in.others = o, rec.otherFields()
	}
	if s.output && f.value() == null && in.misnamed == nil {
		for _, other := range rec.otherFields() {
			if slices.Contains(valueAliases, strings.ToLower(other)) {
				in.misnamed, in.alias = o, other
			}
		}
	}
}

// failureField names a field that is not ours and reports a failure, if there is one.
func (rec *record) failureField() string {
	switch timedOut, _ := rec.TimedOut.flag(); {
	case problemIn(rec.Err) != "":
		return "err"
	case timedOut:
		return "timed_out"
	case rec.Output != "" && rec.Output.value() == no:
		return ""
	case rec.OK.value() == no:
		return "ok"
	case rec.Success.value() == no:
		return "success"
	case rec.Result.value() == no && rec.Output == "":
		return "result"
	case rec.Status != "" && failedStatus.MatchString(rec.Status.text()):
		return "status"
	}
	return ""
}

// problemIn reads an error. Languages write "none" in many ways, and an errno or a gRPC code as 0.
func problemIn(f field) string {
	switch text := f.text(); strings.ToLower(strings.TrimSpace(text)) {
	case "", "false", "0", "[]", "ok", "nil", "<nil>", "null", "none", "undefined":
		return ""
	default:
		return text
	}
}

// requireData refuses a history that has not put what the checker reads where it looks.
func (h *History) requireData(c checker) error {
	for _, output := range []bool{false, true} {
		kinds := c.inputs
		if output {
			kinds = c.outputs
		}
		for _, kind := range kinds {
			if err := h.slots[slot{kind, output}].check(output); err != nil {
				return err
			}
		}
	}
	for _, f := range h.hiddenFailures {
		// For a read, "ok": false or a 404 may only mean that nothing was there.
		if c.timed || !answers[f.kind] && (c.kinds == nil || slices.Contains(c.kinds, f.kind)) {
			return f.errorf(`this %s counts as a success, though its %q says otherwise; record a failure as "error" or "timeout", and a refusal as "output": false`, f.kind, f.field)
		}
	}
	return nil
}

// check lets some outputs be absent, as a writer may leave out each null.
func (in *filling) check(output bool) error {
	switch {
	case in == nil:
	case in.misnamed != nil:
		return in.misnamed.errorf("this %s has %q and no %q; rename the field", in.misnamed.kind, in.alias, in.name)
	case in.absent == nil, output && in.given:
	case len(in.others) > 0:
		return in.absent.errorf(`this %s has no %q, which the checker needs; if that is its "%.200s", rename the field`, in.absent.kind, in.name, strings.Join(in.others, `" or "`))
	default:
		return in.absent.errorf("this %s has no %q, which the checker needs; record it, as null if it is null", in.absent.kind, in.name)
	}
	return nil
}

// synonyms are the types that are easily written for one another.
var synonyms = [][]string{
	{"read", "get", "list", "select", "query", "final-read"}, {"write", "add", "put", "set", "insert", "append"},
	{"send", "enqueue", "publish", "produce"}, {"apply", "dequeue", "deliver", "consume", "receive"},
}

// doubtTypes keeps a history from being valid while the checker passes over operations that are probably its own.
func (j *job) doubtTypes(c checker, others []string) {
	for _, group := range synonyms {
		inGroup := func(kind string) bool { return slices.Contains(group, kind) }
		needed := slices.Concat(c.inputs, c.outputs)
		if theirs, ours := slices.IndexFunc(others, inGroup), slices.IndexFunc(needed, inGroup); theirs >= 0 && ours >= 0 {
			j.undecided("The checker does not know the type `%s`, so those operations were not judged. Record them as `%s`, or leave them out.", others[theirs], needed[ours])
		}
	}
}
