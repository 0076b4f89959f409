// Package history reads a record of operations, and decides whether it keeps a promise.
package history

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/org/dtplan-action/internal/report"
)

// never is when an operation ends that may take effect at any later time.
const never = math.MaxInt64

// History is a record that has been read.
type History struct {
	// ops is in order of invocation.
	ops    []*op
	faults []report.HistoryFault
	// untimed marks a history that has an order but no clock.
	untimed bool
	// unit is what the times were written in, or 0 if that is only taken to be nanoseconds.
	unit           time.Duration
	slots          map[slot]*filling
	hiddenFailures []hiddenFailure
}

type op struct {
	line                         int
	id, process, kind, key, node string
	tenant, epoch, problem       string
	input, output                value
	// complete is never if no return was recorded.
	invoke, complete int64
	outcome          outcome
}

type outcome uint8

const (
	ok outcome = iota
	failed
	unsure
)

// end is the last moment at which the operation can have taken effect.
func (o *op) end() int64 {
	if o.outcome == unsure {
		return never
	}
	return o.complete
}

// did reports whether the operation is of a kind and succeeded.
func (o *op) did(kind string) bool { return o.outcome == ok && o.kind == kind }

func (o *op) name() string { return cmp.Or(o.id, strconv.Itoa(o.line)) }

func (o *op) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", o.line, fmt.Sprintf(format, args...))
}

func (o *op) who() string {
	if o.process == "" {
		return "operation " + report.Code(o.name())
	}
	return "process " + report.Code(o.process)
}

// call spells what was asked and answered, as in "read → 1".
func (o *op) call() string {
	text := o.kind
	if o.input != null {
		text += " " + o.input.short()
	}
	if o.outcome == ok && (o.output != null || answers[o.kind]) {
		text += " → " + o.output.short()
	}
	return text
}

// answers holds the kinds of operation for which null is an answer.
var answers = map[string]bool{"read": true, "get": true, "dequeue": true, "txn": true}

func byInvoke(a, b *op) int {
	return cmp.Or(cmp.Compare(a.invoke, b.invoke), cmp.Compare(a.complete, b.complete))
}

func byComplete(a, b *op) int {
	return cmp.Or(cmp.Compare(a.complete, b.complete), cmp.Compare(a.invoke, b.invoke))
}

// groups splits operations by a property, keeping their order within and between groups.
func groups[K comparable](ops []*op, property func(*op) K) [][]*op {
	var all [][]*op
	place := map[K]int{}
	for _, o := range ops {
		i, seen := place[property(o)]
		if !seen {
			i, all = len(all), append(all, nil)
			place[property(o)] = i
		}
		all[i] = append(all[i], o)
	}
	return all
}

func byKey(ops []*op) [][]*op {
	if len(ops) > 0 && !slices.ContainsFunc(ops, func(o *op) bool { return o.key != ops[0].key }) {
		return [][]*op{slices.Clone(ops)}
	}
	return groups(ops, func(o *op) string { return o.key })
}

func howMany(ops []*op, counts func(*op) bool) int {
	n := 0
	for _, o := range ops {
		if counts(o) {
			n++
		}
	}
	return n
}

func filter(ops []*op, keep func(*op) bool) []*op {
	var kept []*op
	for _, o := range ops {
		if keep(o) {
			kept = append(kept, o)
		}
	}
	return kept
}

// succeeded returns the operations of a kind that succeeded.
func succeeded(ops []*op, kind string) []*op {
	return filter(ops, func(o *op) bool { return o.did(kind) })
}

func sorted(ops []*op, order func(a, b *op) int) []*op {
	ops = slices.Clone(ops)
	slices.SortFunc(ops, order)
	return ops
}
