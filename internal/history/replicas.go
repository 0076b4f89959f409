package history

import (
	"fmt"
	"slices"

	"github.com/org/dtplan-action/internal/report"
)

var prefixOrder = checker{name: "prefix-order", kinds: []string{"read", "append"}, outputs: []string{"read"},
	needs: "two reads of one key that are not empty", run: checkPrefixOrder}

func checkPrefixOrder(j *job) error {
	for _, reads := range byKey(succeeded(j.ops, "read")) {
		var longest *op
		var order []value
		for _, read := range reads {
			items, err := listOf(read)
			if err != nil {
				return err
			}
			for i := range min(len(items), len(order)) {
				if items[i] != order[i] {
					return j.accuse(read, []*op{longest}, "Two reads%s disagree at offset %d: one has %s there, and the other %s.", onKey(read), i, order[i].code(), items[i].code())
				}
			}
			if len(items) > 0 && len(order) > 0 {
				j.judged++
			}
			if len(items) > len(order) {
				longest, order = read, items
			}
		}
	}
	j.kept = "Of any two reads, one is a prefix of the other."
	return nil
}

var convergence = checker{name: "convergence", aliases: []string{"replica-convergence", "replica-reconciliation"},
	outputs: []string{"read"}, ordered: true, needs: "reads of one key on two nodes, begun after its last write", run: checkConvergence}

func checkConvergence(j *job) error {
	if err := requireField(succeeded(j.ops, "read"), "node", func(o *op) string { return o.node }); err != nil {
		return err
	}
	for _, ops := range byKey(j.ops) {
		writes := filter(ops, func(o *op) bool { return o.kind != "read" && o.outcome != failed })
		quiet := int64(-never)
		for _, w := range writes {
			if quiet = max(quiet, w.invoke); w.complete != never {
				quiet = max(quiet, w.complete)
			}
		}
		var last []*op
		// A node counts once any operation names it, even one that failed.
		for _, own := range groups(filter(ops, func(o *op) bool { return o.node != "" }), func(o *op) string { return o.node }) {
			if reads := succeeded(own, "read"); len(reads) > 0 && reads[len(reads)-1].invoke > quiet {
				last = append(last, reads[len(reads)-1])
			} else {
				j.undecided("Node %s was not read%s after the last write. End the run with a read that succeeds on every node.", report.Code(own[0].node), onKey(own[0]))
			}
		}
		if len(last) < 2 && len(writes) > 0 {
			j.undecided("Fewer than two nodes were read%s after the last write. End the run with a read on every node.", onKey(ops[0]))
		}
		if i := slices.IndexFunc(last, func(o *op) bool { return o.output != last[0].output }); i >= 0 {
			pair := sorted([]*op{last[0], last[i]}, byInvoke)
			if diverged(j, ops, writes, quiet, pair[0], pair[1]) {
				return nil
			}
		}
		j.judged += max(0, len(last)-1)
	}
	if j.judged > 0 && !slices.ContainsFunc(j.ops, func(o *op) bool { return o.did("read") && o.output != null }) {
		j.undecided("The `output` of every read is null, so the reads may show nothing at all.")
	}
	j.kept = "After the last write, the last reads of all nodes agree."
	return nil
}

// diverged accuses two nodes that disagree, unless a write that timed out may have landed between their reads.
func diverged(j *job, ops, writes []*op, quiet int64, first, second *op) bool {
	shown := []*op{first}
	wrote := func(outcome outcome, read *op) bool {
		return slices.ContainsFunc(writes, func(w *op) bool { return w.outcome == outcome && w.input == read.output })
	}
	// If the second node said the same before the first was asked, nothing has landed in between.
	before := slices.IndexFunc(ops, func(o *op) bool {
		return o.did("read") && o.node == second.node && o.output == second.output && o.invoke > quiet && o.complete < first.invoke
	})
	settled := func(read *op) bool { return wrote(ok, read) && !wrote(unsure, read) }
	late := slices.IndexFunc(writes, func(w *op) bool { return w.outcome == unsure })
	switch {
	case late < 0, settled(second) && (settled(first) || first.complete < second.invoke):
	case before >= 0 && first.complete < second.invoke:
		shown = append(shown, ops[before])
	default:
		j.undecided("Nodes %s and %s disagree%s, but the write on line %d timed out and may have landed between their reads. Read every node twice, in turn.",
			report.Code(first.node), report.Code(second.node), onKey(first), writes[late].line)
		return false
	}
	_ = j.accuse(second, shown, "After the last write%s, node %s has %s and node %s has %s.%s", onKey(first),
		report.Code(first.node), first.output.code(), report.Code(second.node), second.output.code(), difference(first, second))
	return true
}

// difference points at where two long lists part, which their shortened forms may hide.
func difference(a, b *op) string {
	x, _ := a.output.list()
	y, _ := b.output.list()
	if len(x) < 5 || len(y) < 5 {
		return ""
	}
	same := 0
	for same < min(len(x), len(y)) && x[same] == y[same] {
		same++
	}
	return fmt.Sprintf(" The lists have %d and %d items, and part at offset %d.", len(x), len(y), same)
}
