package history

import (
	"fmt"
	"slices"
	"sort"
)

var noLostAck = checker{name: "no-lost-ack", aliases: []string{"no-lost-acknowledgement", "no-lost-acknowledgment", "set"}, kinds: []string{"add", "read"},
	needs: "an `add` that succeeded, and a `read` of the same key that began after it", run: checkNoLostAck}

func checkNoLostAck(j *job) error {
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
				return j.accuse(read, []*op{lost}, "%s was acknowledged%s, but is missing from a read that began afterwards. That read lacks %d of %s.",
					lost.input.code(), onKey(read), missing, count(owed, "acknowledged value"))
			}
		}
		j.judged, unread = j.judged+covered, unread+len(acks)-covered
	}
	if j.kept = fmt.Sprintf("Each of %s is in every read that began after it.", count(j.judged, "acknowledged value")); unread > 0 && j.judged > 0 {
		j.notes = append(j.notes, fmt.Sprintf("No read began after %s. End the run with a read.", count(unread, "other acknowledgement")))
	}
	return nil
}

var exactlyOnce = checker{name: "exactly-once", kinds: []string{"send", "apply"}, needs: "a `send` or an `apply` that succeeded", run: checkExactlyOnce}

func checkExactlyOnce(j *job) error {
	type message struct {
		key string
		id  value
	}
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
	}
	j.kept = fmt.Sprintf("%s took effect once each. None that was acknowledged is missing.", count(j.judged, "id"))
	return nil
}
