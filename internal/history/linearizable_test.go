package history

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// execute is every model, written as plainly as can be: it does o to a state of items, and returns the true output.
func execute(model string, state []value, o *op) ([]value, value) {
	last := null
	if len(state) > 0 {
		last = state[len(state)-1]
	}
	switch pair, _ := o.input.list(); model + " " + o.kind {
	case "log append":
		return append(slices.Clip(state), o.input), value(strconv.Itoa(len(state)))
	case "log read":
		return state, value(strings.ReplaceAll(fmt.Sprint(state), " ", ","))
	case "queue enqueue":
		return append(slices.Clip(state), o.input), null
	case "queue dequeue":
		if len(state) == 0 {
			return nil, null
		}
		return state[1:], state[0]
	case "counter add":
		return append(slices.Clip(state), "1"), value(strconv.Itoa(len(state) + 1))
	case "counter read":
		return state, value(strconv.Itoa(len(state)))
	case "lock acquire":
		return []value{"1"}, map[bool]value{true: null, false: no}[len(state) == 0]
	case "lock release":
		return nil, map[bool]value{true: null, false: no}[len(state) == 1]
	case "map append":
		return []value{encode(last.text() + o.input.text())}, null
	case "map delete":
		return nil, null
	case "map put", "cas-register write":
		return []value{o.input}, null
	case "cas-register cas":
		if last != pair[0] {
			return state, no
		}
		return pair[1:], null
	}
	return state, last
}

// bruteForce tries every order.
func bruteForce(model string, state []value, ops []*op) bool {
	if !slices.ContainsFunc(ops, func(o *op) bool { return o.outcome == ok }) {
		return true
	}
	for i, o := range ops {
		if o.outcome == failed || slices.ContainsFunc(ops, func(p *op) bool { return p.outcome == ok && p.complete < o.invoke }) {
			continue
		}
		next, output := execute(model, state, o)
		silent := o.output == null && (o.kind == "add" || model == "log" && o.kind == "append")
		if (o.outcome == unsure || silent || output == o.output) && bruteForce(model, next, slices.Delete(slices.Clone(ops), i, i+1)) {
			return true
		}
	}
	return false
}

var kindsOf = map[string][]string{"cas-register": {"read", "write", "cas"}, "map": {"get", "get", "put", "append", "delete"},
	"queue": {"enqueue", "dequeue"}, "log": {"append", "append", "read"}, "counter": {"add", "read"}, "lock": {"acquire", "release"}}

// simulate records a correct object. spread is how far a call reaches beyond its effect, and one in rare times out.
func simulate(random *rand.Rand, model string, size, values int, spread int64, rare int) []*op {
	var ops []*op
	var state []value
	for i := range size {
		at, some := int64(i)*10, func() value { return value(strconv.Itoa(random.IntN(values))) }
		o := &op{line: i + 1, kind: kindsOf[model][random.IntN(len(kindsOf[model]))], input: null, invoke: at - random.Int64N(spread), complete: at + random.Int64N(spread)}
		switch {
		case o.kind == "cas":
			o.input = "[" + some() + "," + some() + "]"
		case o.kind == "add":
			o.input = "1"
		case model == "map" && o.kind != "get" && o.kind != "delete":
			o.input = encode(string(some()))
		case slices.Contains([]string{"write", "append", "enqueue"}, o.kind):
			o.input = some()
		}
		before := state
		if state, o.output = execute(model, state, o); model == "lock" && o.output == no {
			o.outcome = failed
		} else if random.IntN(rare) == 0 {
			if o.outcome, o.output = unsure, null; random.IntN(2) == 0 {
				state = before
			}
		} else if (o.kind == "add" || o.kind == "append") && random.IntN(2) == 0 {
			o.output = null
		}
		ops = append(ops, o)
	}
	return ops
}

func TestVerdictsAgreeWithBruteForce(t *testing.T) {
	for _, m := range models[1:] {
		random, verdicts := rand.New(rand.NewPCG(8, 8)), map[bool]int{}
		m.shortest = 1
		for range 600 {
			ops := simulate(random, m.name, 2+random.IntN(6), 2+random.IntN(2)*20, 1+random.Int64N(25), 7)
			// Two operations change places in time, or one's effect goes unrecorded.
			if a, b := ops[random.IntN(len(ops))], ops[random.IntN(len(ops))]; random.IntN(4) > 0 {
				a.invoke, a.complete, b.invoke, b.complete = b.invoke, b.complete, a.invoke, a.complete
			} else {
				a.outcome = failed
			}
			slices.SortFunc(ops, byInvoke)
			steps, err := m.compile(ops)
			require.NoError(t, err)
			bad, reached, _ := m.firstIllegal(t.Context(), m.cut(steps))
			legal := bruteForce(m.name, nil, ops)
			require.Equal(t, legal, bad == nil, "%s\n%s", m.name, spell(ops))
			verdicts[legal]++

			s := &shrinker{model: &m, ctx: t.Context()}
			if bad != nil {
				small, _ := s.shrink(*bad, reached)
				require.True(t, s.illegal(small), "%s\n%s", m.name, spell(ops))
				continue
			}
			// No move of the shrinker may turn a good history into a bad one.
			whole, at := piece{m.initial, steps}, random.IntN(len(ops))
			require.False(t, s.illegal(whole.until(ops[at].complete).without(at/2, at/2+1)), "%s\n%s", m.name, spell(ops))
			require.False(t, m.windows && s.window(whole).start != m.initial, "%s\n%s", m.name, spell(ops))
		}
		assert.Greater(t, min(verdicts[true], verdicts[false]), 50, m.name)
	}
}

func TestTheWalkAgreesWithTheSearch(t *testing.T) {
	for _, m := range models[1:] {
		random, results := rand.New(rand.NewPCG(9, 9)), map[porcupine.CheckResult]int{}
		for i := range 400 {
			// Half of the histories have no overlap and no time-out.
			spread, rare := int64(5), int(1e9)
			if i%2 == 1 {
				spread, rare = 5+random.Int64N(5), 12
			}
			ops := simulate(random, m.name, 2+random.IntN(14), 2+random.IntN(2)*20, spread, rare)
			a, b := ops[random.IntN(len(ops))], ops[random.IntN(len(ops))]
			a.invoke, a.complete, b.invoke, b.complete = b.invoke, b.complete, a.invoke, a.complete
			steps, err := m.compile(sorted(ops, byInvoke))
			require.NoError(t, err)
			pieces := []piece{{m.initial, steps}}
			// In a window of a log, the search also knows which entries were appended before it.
			if m.name != log.name {
				pieces = append(pieces, piece{m.anyState, steps[len(steps)/2:]})
			}
			for _, p := range pieces {
				walked, stuck := m.walk(p)
				if results[walked]++; walked == porcupine.Unknown {
					require.Equal(t, 1, i%2, "%s\n%s", m.name, spell(ops))
					continue
				}
				search := func(steps []step) porcupine.CheckResult {
					result, _ := m.searchOrders(piece{p.start, steps}, func() bool { return false })
					return result
				}
				require.Equal(t, search(p.steps), walked, "%s\n%s", m.name, spell(ops))
				if walked == porcupine.Illegal {
					require.Equal(t, porcupine.Ok, search(p.steps[:stuck]), "%s\n%s", m.name, spell(ops))
					require.Equal(t, porcupine.Illegal, search(p.steps[:stuck+1]), "%s\n%s", m.name, spell(ops))
				}
			}
		}
		assert.Greater(t, min(results[porcupine.Ok], results[porcupine.Illegal]), 50, m.name)
	}
}

// inARow is a model's hardest history without concurrency: the state only grows, and shows at the very end.
func inARow(model string, size int) []*op {
	var ops []*op
	do := func(kind string, input, output value) {
		at := int64(len(ops)) * 10
		ops = append(ops, &op{line: len(ops) + 1, kind: kind, input: input, output: output, invoke: at, complete: at + 5})
	}
	numbers := make([]string, size)
	for i := range size {
		numbers[i] = strconv.Itoa(i)
		switch model {
		case "counter":
			do("add", "1", null)
		case "queue":
			do("enqueue", value(numbers[i]), null)
		case "log":
			do("append", value(numbers[i]), null)
		case "map":
			do("append", value(`"`+numbers[i]+`"`), null)
		}
	}
	switch model {
	case "counter":
		do("read", null, value(strconv.Itoa(size)))
	case "queue":
		for _, n := range numbers {
			do("dequeue", null, value(n))
		}
	case "log":
		do("read", null, value("["+strings.Join(numbers, ",")+"]"))
	case "map":
		do("get", null, encode(strings.Join(numbers, "")))
	}
	return ops
}

var growingModels = []string{"counter", "log", "map", "queue"}

func TestAHistoryWithoutConcurrencyNeedsNoSearch(t *testing.T) {
	// Any search gives up at once in a context that has ended.
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, model := range growingModels {
		ops := inARow(model, 2000)
		result, err := Check(ended, &History{ops: ops}, Options{Checker: "linearizable", Model: model})
		require.NoError(t, err)
		assert.Equal(t, "valid", result.Verdict, model)

		shorter := inARow(model, 1999)
		ops[len(ops)-1].output = shorter[len(shorter)-1].output
		result, err = Check(ended, &History{ops: ops}, Options{Checker: "linearizable", Model: model})
		require.NoError(t, err)
		require.Equal(t, "invalid", result.Verdict, model)
		assert.Equal(t, len(ops), result.Violation[len(result.Violation)-1].Line, model)
	}
}

func spell(ops []*op) string {
	var out strings.Builder
	for _, o := range ops {
		fmt.Fprintln(&out, o.invoke, o.complete, o.call(), o.outcome)
	}
	return out.String()
}

func check(t testing.TB, ops []*op, o Options) (verdict, reason string, shown int) {
	result, err := Check(context.Background(), &History{ops: sorted(ops, byInvoke)}, o)
	require.NoError(t, err)
	return result.Verdict, result.Reason, len(result.Violation)
}

func TestALongViolationShrinksToAFewOperations(t *testing.T) {
	for model, kind := range map[string]string{"cas-register": "read", "queue": "dequeue", "log": "read", "counter": "read"} {
		ops := simulate(rand.New(rand.NewPCG(1, 1)), model, 300, 1e9, 20, 1e9)
		verdict, reason, _ := check(t, ops, Options{Checker: "linearizable", Model: model})
		require.Equal(t, "valid", verdict, reason)
		reads := filter(succeeded(ops, kind), func(o *op) bool { return o.output != null })
		reads[len(reads)-5].output = reads[5].output
		verdict, _, shown := check(t, ops, Options{Checker: "linearizable", Model: model})
		assert.Equal(t, "invalid", verdict, model)
		assert.LessOrEqual(t, shown, 8, model)
	}
}

func TestRunningOutOfTimeIsUnknown(t *testing.T) {
	ops := []*op{{kind: "get", input: null, output: `"none"`, invoke: 2, complete: 3}}
	for i := range 40 {
		ops = append(ops, &op{kind: "append", input: encode(strconv.Itoa(i)), output: null, complete: 1})
	}
	verdict, reason, _ := check(t, ops, Options{Checker: "linearizable", Timeout: 10 * time.Millisecond})
	assert.Equal(t, "unknown", verdict)
	assert.Contains(t, reason, "ran out of time")
}
