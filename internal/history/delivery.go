package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

var noLostAck = checker{name: "no-lost-ack", aliases: []string{"no-lost-acknowledgement", "no-lost-acknowledgment", "set"}, kinds: []string{"add", "read"},
	inputs: []string{"add"}, outputs: []string{"read"}, ordered: true,
	needs: "an `add` that succeeded, and a `read` of the same key that began after it", run: checkNoLostAck}

func checkNoLostAck(j *job) error {
	if err := requireField(succeeded(j.ops, "add"), "input", inputOf); err != nil {
		return err
	}
	unread := 0
	for _, ops := range byKey(j.ops) {
		// acks holds the first acknowledgement of each value, so a read owes a prefix of it.
		var acks []*op
		rank := map[value]int{}
		for _, add := range sorted(succeeded(ops, "add"), byComplete) {
			if _, again := rank[add.input]; !again {
				rank[add.input], acks = len(acks), append(acks, add)
			}
		}
		seenBy, covered := make([]*op, len(acks)), 0
		for _, read := range succeeded(ops, "read") {
			items, err := listOf(read)
			if err != nil {
				return err
			}
			owed := sort.Search(len(acks), func(i int) bool { return acks[i].complete >= read.invoke })
			missing := owed
			for _, item := range items {
				if i, acked := rank[item]; acked && i < owed && seenBy[i] != read {
					seenBy[i], missing = read, missing-1
				}
			}
			if covered = owed; missing > 0 {
				lost := acks[slices.IndexFunc(seenBy, func(by *op) bool { return by != read })]
				if len(items) > 0 && !slices.ContainsFunc(items, func(item value) bool { return item.shape() == lost.input.shape() }) &&
					!slices.ContainsFunc(acks, func(add *op) bool { return add.input.shape() == items[0].shape() }) {
					return read.errorf("this read lists %s, where the adds have values like %s; record both in one form", items[0].short(), lost.input.short())
				}
				return j.accuse(read, []*op{lost}, "%s was acknowledged%s, but is missing from a read that began afterwards. That read lacks %d of %s.",
					lost.input.code(), onKey(read), missing, report.Count(owed, "acknowledged value"))
			}
		}
		j.judged, unread = j.judged+covered, unread+len(acks)-covered
	}
	if j.kept = fmt.Sprintf("Each of %s is in every read that began after it.", report.Count(j.judged, "acknowledged value")); unread > 0 && j.judged > 0 {
		j.undecided("No read began after %s, so a loss there would not show. End the run with a read of every key.", report.Count(unread, "acknowledgement"))
	}
	return nil
}

func inputOf(o *op) string { return strings.TrimPrefix(string(o.input), string(null)) }

type message struct {
	key string
	id  value
}

var exactlyOnce = checker{name: "exactly-once", kinds: []string{"send", "apply"}, inputs: []string{"send", "apply"},
	needs: "a `send` or an `apply` that succeeded", run: checkExactlyOnce}

func checkExactlyOnce(j *job) error {
	ops := filter(j.ops, func(o *op) bool { return o.kind == "send" || o.kind == "apply" })
	if err := requireField(ops, "input", func(o *op) string { return o.input.text() }); err != nil {
		return err
	}
	for _, ops := range groups(ops, func(o *op) message { return message{o.key, o.input} }) {
		may := func(kind string) bool {
			return slices.ContainsFunc(ops, func(o *op) bool { return o.kind == kind && o.outcome != failed })
		}
		sent, applied, id := succeeded(ops, "send"), succeeded(ops, "apply"), ops[0].input.code()+onKey(ops[0])
		switch {
		case len(applied) > 1:
			return j.accuse(applied[1], slices.Concat(sent[:min(len(sent), 2)], applied[:1]), "%s was applied %d times.", id, len(applied))
		case len(sent) > 0 && !may("apply"):
			return j.accuse(sent[0], nil, "%s was acknowledged, and never applied.", id)
		case len(applied) > 0 && !may("send") && slices.ContainsFunc(ops, func(o *op) bool { return o.kind == "send" }):
			return j.accuse(applied[0], filter(ops, func(o *op) bool { return o.kind == "send" })[:1], "%s was applied, though every send of it was refused.", id)
		case len(applied) > 0 && !may("send"):
			return j.accuse(applied[0], nil, "%s was applied, and never sent.", id)
		case len(applied) > 0:
			j.judged++
		}
		open := filter(ops, func(o *op) bool { return o.kind == "apply" && o.outcome == unsure })
		if len(open) > 0 && (len(sent) > 0 || len(open)+len(applied) > 1 || !may("send")) {
			j.undecided("The `apply` of %s on line %d did not finish, so how often it took effect is not known.", id, open[0].line)
		}
	}
	j.kept = fmt.Sprintf("%s took effect once each. None that was acknowledged is missing.", report.Count(j.judged, "id"))
	return nil
}

var atLeastOnce = checker{name: "at-least-once", aliases: []string{"no-loss"}, kinds: []string{"send", "apply", "enqueue", "dequeue"},
	inputs: []string{"send", "apply", "enqueue"}, outputs: []string{"dequeue"}, needs: "a `send` or an `enqueue` that succeeded", run: checkAtLeastOnce}

// checkAtLeastOnce looks for loss alone: a message may come twice, and in any order.
func checkAtLeastOnce(j *job) error {
	sent := filter(j.ops, func(o *op) bool { return o.did("send") || o.did("enqueue") })
	if err := requireField(sent, "input", inputOf); err != nil {
		return err
	}
	// A dequeue that did not finish may have taken any message of its key, which is written here as null.
	delivered, perhaps, shapes := map[message]bool{}, map[message]*op{}, map[byte]value{}
	for _, o := range j.ops {
		m := message{o.key, o.input}
		if o.kind == "dequeue" {
			m.id = o.output
		} else if o.kind != "apply" {
			continue
		}
		if o.outcome == unsure {
			perhaps[m] = o
		} else if o.outcome == ok && m.id != null {
			delivered[m], shapes[m.id.shape()] = true, m.id
		}
	}
	var lost []*op
	acknowledged := groups(sent, func(o *op) message { return message{o.key, o.input} })
	for _, sends := range acknowledged {
		o := sends[0]
		switch open := cmp.Or(perhaps[message{o.key, o.input}], perhaps[message{o.key, null}]); {
		case delivered[message{o.key, o.input}]:
			j.judged++
		case open != nil:
			j.undecided("%s%s was not seen to arrive, but the %s on line %d did not finish and may have had it.", o.input.code(), onKey(o), open.kind, open.line)
		default:
			lost = append(lost, o)
		}
	}
	if len(lost) == 0 {
		j.kept = fmt.Sprintf("Each of %s was delivered at least once.", report.Count(j.judged, "acknowledged id"))
		return nil
	}
	if j.judged == 0 && len(shapes) > 0 && shapes[lost[0].input.shape()] == "" {
		return lost[0].errorf("this %s has %s, where the deliveries have ids like %s; record both in one form", lost[0].kind, lost[0].input.short(),
			slices.Min(slices.Collect(maps.Values(shapes))).short())
	}
	return j.accuse(lost[0], nil, "%s%s was acknowledged, and never delivered. Lost in all: %d of %d.", lost[0].input.code(), onKey(lost[0]), len(lost), len(acknowledged))
}
