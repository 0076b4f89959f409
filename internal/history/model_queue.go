package history

import (
	"slices"
	"strings"
)

const (
	enqueue verb = iota
	dequeue
)

// queueState is the items, each ended by a line break, which no value holds.
type queueState string

var queue = model{name: "queue", kinds: []string{"enqueue", "dequeue"}, initial: queueState(""), anyState: queueState(""), shortest: shortestPiece,
	read: readQueue, prune: pruneQueue, suspects: queueSuspects, apply: applyQueue, walker: walkQueue, hash: hashOf[queueState]}

// departures holds when the dequeue of each item began and ended, for items that are enqueued once.
type departures map[value][2]int64

func readQueue(s *step) (bool, error) {
	switch s.verb = dequeue; {
	case s.kind == "enqueue" && s.input == null:
		return false, s.errorf("this enqueue has no input; null stands for an empty queue")
	case s.kind == "enqueue":
		s.verb, s.gives, s.needs = enqueue, s.input, s.input
	case s.unsure:
		s.gives = everything
	case s.output == null:
		s.observes, s.settles = true, true
	default:
		s.gives, s.needs, s.observes = s.output, s.output, true
	}
	return true, nil
}

// pruneQueue lets an enqueue see that it is behind an item which leaves after it. Without that, every order of
// concurrent enqueues would be tried before the first dequeue could refute it.
func pruneQueue(steps []step) []step {
	steps = slices.Clone(steps)
	enqueued, leaves, firstUnsure := map[value]int{}, departures{}, int64(never)
	for _, s := range steps {
		switch {
		case s.verb == enqueue:
			enqueued[s.input]++
		case s.unsure:
			firstUnsure = min(firstUnsure, s.invoke)
		default:
			leaves[s.output] = [2]int64{s.invoke, s.complete}
		}
	}
	for item, times := range enqueued {
		if _, dequeued := leaves[item]; times > 1 {
			leaves[item] = [2]int64{-never, never}
		} else if !dequeued {
			leaves[item] = [2]int64{firstUnsure, never}
		}
	}
	for i := range steps {
		steps[i].a = leaves
	}
	return steps
}

// queueSuspects looks for an item that came from nowhere or out twice, and for one that was overtaken or overlooked.
// It returns all that concerns those items. Refuting a long queue as a whole can take exponential time.
func queueSuspects(all []step) []step {
	if len(all) == 0 {
		return nil
	}
	about := func(a, b value, empty *op) []step {
		return slices.DeleteFunc(slices.Clone(all), func(s step) bool { return s.gives != a && s.gives != b && s.gives != everything && s.op != empty })
	}
	leaves, balance := pruneQueue(all)[0].a.(departures), map[value]int{}
	var enqueued []*op
	for _, s := range all {
		if s.verb == enqueue {
			if balance[s.input]++; !s.unsure {
				enqueued = append(enqueued, s.op)
			}
		}
	}
	enqueued = sorted(enqueued, byComplete)
	// lingering is the item that leaves last, of those that are certainly in before the step begins.
	var lingering value
	for _, s := range all {
		for ; len(enqueued) > 0 && enqueued[0].complete < s.invoke; enqueued = enqueued[1:] {
			if item := enqueued[0].input; lingering == "" || leaves[item][0] > leaves[lingering][0] {
				lingering = item
			}
		}
		switch {
		case s.verb == dequeue && !s.unsure && s.output != null:
			if balance[s.output]--; balance[s.output] < 0 {
				return about(s.output, s.output, nil)
			}
		case lingering == "":
		case s.verb == enqueue && leaves[s.input][1] < leaves[lingering][0]:
			return about(lingering, s.input, nil)
		case s.verb == dequeue && !s.unsure && s.complete < leaves[lingering][0]:
			return about(lingering, lingering, s.op)
		}
	}
	return nil
}

func applyQueue(state any, s *step) (bool, any) {
	items := string(state.(queueState))
	if s.verb == enqueue {
		leaves := s.a.(departures)
		if gone := leaves[s.input][1]; gone != never {
			for ahead := range strings.Lines(items) {
				if gone < leaves[value(ahead[:len(ahead)-1])][0] {
					return false, state
				}
			}
		}
		return true, queueState(items + string(s.input) + "\n")
	}
	head, rest, _ := strings.Cut(items, "\n")
	return s.unsure || value(head) == s.output || head == "" && s.output == null, queueState(rest)
}
