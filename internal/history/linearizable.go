package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anishathalye/porcupine"
)

var linearizable = checker{name: "linearizable", aliases: []string{"linearizability", "linearisable"}, flags: []string{"model", "initial"},
	inputs: []string{"write", "put", "append", "add", "enqueue", "cas"}, outputs: []string{"read", "get", "dequeue"}, ordered: true,
	needs: "an operation that succeeded and shows the state, such as a read", run: checkLinearizable}

const (
	// shortestPiece keeps the cost of starting a search small beside the search.
	shortestPiece = 256
	// mostMemory is what a search may add to the heap. Porcupine remembers every position that it has tried.
	mostMemory = 1 << 30
)

// piece is a run of one key's steps that can be judged alone.
type piece struct {
	start any
	steps []step
}

func checkLinearizable(j *job) error {
	m, err := chooseModel(j)
	if err != nil || len(j.ops) == 0 {
		return err
	}
	var pieces []piece
	observed := false
	for _, ops := range byKey(j.ops) {
		steps, err := m.compile(ops)
		if err != nil {
			return err
		}
		observed = observed || slices.ContainsFunc(steps, func(s step) bool { return !s.unsure && s.observes })
		pieces = append(pieces, m.cut(steps)...)
	}
	if observed {
		j.judged = len(j.ops)
	}
	if observed && m.name != lock.name && !slices.ContainsFunc(j.ops, func(o *op) bool { return o.input != null || o.output != null }) {
		j.undecided("Every `input` and `output` is null, so no order could have been wrong.")
	}
	ctx, stop := limited(j.ctx, j.Timeout)
	defer stop()
	bad, reached, finished := m.firstIllegal(ctx, pieces)
	switch {
	case bad != nil:
		m.explain(ctx, j, *bad, reached)
	case !finished:
		j.undecided("The search did not finish: %v. Fewer concurrent calls and time-outs on each key make it easier.", context.Cause(ctx))
	}
	j.kept = fmt.Sprintf("The operations can be put in an order that fits both their times and a %s.", m.name)
	return nil
}

// chooseModel falls back on the first model that has all of the history's types.
func chooseModel(j *job) (*model, error) {
	i := slices.IndexFunc(models, func(m model) bool {
		if j.Model != "" {
			return m.name == plainName(j.Model)
		}
		return !slices.ContainsFunc(j.ops, func(o *op) bool { return !slices.Contains(m.kinds, o.kind) })
	})
	if i < 0 {
		var kinds []string
		for _, ops := range groups(j.ops, func(o *op) string { return o.kind }) {
			kinds = append(kinds, ops[0].kind)
		}
		return nil, fmt.Errorf("no model has all of this history's types, %.40q; give --model to see which does not fit: %s",
			kinds[:min(len(kinds), 10)], strings.Join(Models(), ", "))
	}
	m := models[i]
	if j.Model = m.name; j.Initial == "" {
		return &m, nil
	}
	initial := encode(j.Initial)
	if json.Valid([]byte(j.Initial)) {
		initial = canonical([]byte(strings.TrimSpace(j.Initial)))
	}
	_, holdsValue := m.initial.(value)
	if n, whole := initial.whole(); whole && m.name == counter.name {
		m.initial = n
	} else if holdsValue {
		m.initial = initial
	} else {
		return nil, fmt.Errorf("--initial %s cannot start a %s; it is a value for a register or a map, or a whole number for a counter", initial.short(), m.name)
	}
	return &m, nil
}

// limited ends the context when the time or the memory has run out.
func limited(parent context.Context, timeout time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	heap := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	go func() {
		var timeUp <-chan time.Time
		if timeout > 0 {
			timeUp = time.After(timeout)
		}
		for ticks, limit := time.Tick(50*time.Millisecond), uint64(0); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-timeUp:
				cancel(fmt.Errorf("it ran out of time after %s (--timeout)", timeout))
			case <-ticks:
				if limit == 0 {
					// The live heap is known only as of the last collection, and the history may have doubled it since.
					limit = 2*heap() + mostMemory
				} else if heap() > limit {
					cancel(errors.New("it needs over 1 GiB of memory"))
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// cut splits steps at those that overlap no other and settle the state, since Porcupine's memory is quadratic.
// Such a step ends one piece and starts the next.
func (m *model) cut(steps []step) []piece {
	var pieces []piece
	if m.suspects != nil {
		if result, _ := m.walk(piece{m.initial, steps}); result == porcupine.Ok {
			return nil
		}
		pieces = append(pieces, piece{m.initial, m.suspects(steps)})
	}
	start, from, busyUntil := m.initial, 0, int64(-never)
	for i, s := range steps {
		alone := busyUntil < s.invoke && i+1 < len(steps) && s.end() < steps[i+1].invoke
		if alone && s.settles && i-from >= m.shortest {
			pieces = append(pieces, piece{start, steps[from : i+1]})
			start, from = m.anyState, i
		}
		busyUntil = max(busyUntil, s.end())
	}
	return append(pieces, piece{start, steps[from:]})
}

// firstIllegal searches the pieces side by side. Those before an illegal one are always finished, so the answer is stable.
// It also returns how far the search of that piece got.
func (m *model) firstIllegal(ctx context.Context, pieces []piece) (bad *piece, reached int64, finished bool) {
	reaches := make([]int64, len(pieces))
	var next atomic.Int64
	var first, unfinished atomic.Int64
	first.Store(int64(len(pieces)))
	var workers sync.WaitGroup
	// With more workers than cores, one hard piece does not use up the time of the rest.
	for range min(len(pieces), max(8, runtime.GOMAXPROCS(0))) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < first.Load(); i = next.Add(1) - 1 {
				var result porcupine.CheckResult
				result, reaches[i] = m.search(pieces[i], func() bool { return first.Load() < i || ctx.Err() != nil })
				switch result {
				case porcupine.Unknown:
					unfinished.Add(1)
				case porcupine.Illegal:
					for was := first.Load(); i < was && !first.CompareAndSwap(was, i); {
						was = first.Load()
					}
				}
			}
		})
	}
	workers.Wait()
	if i := int(first.Load()); i < len(pieces) {
		return &pieces[i], reaches[i], true
	}
	return nil, 0, unfinished.Load() == 0
}

// over is an operation that follows every certain one, and the state that it leaves. An unsure step that would change
// nothing has to wait for it, and then stands for never having happened. Free to go anywhere, each would double the search.
type over struct{}

// search decides a piece, by the order of its calls if it can.
func (m *model) search(p piece, giveUp func() bool) (result porcupine.CheckResult, reached int64) {
	switch result, stuck := m.walk(p); result {
	case porcupine.Ok:
		return result, never
	case porcupine.Illegal:
		return result, p.steps[stuck].invoke
	}
	return m.searchOrders(p, giveUp)
}

// searchOrders asks Porcupine. That takes no context, so to give up, every step is refused until the search has unwound.
// reached is the latest call that any order got as far as.
func (m *model) searchOrders(p piece, giveUp func() bool) (result porcupine.CheckResult, reached int64) {
	steps := p.steps
	if m.prune != nil {
		steps = m.prune(steps)
	}
	operations, end := make([]porcupine.Operation, len(steps), len(steps)+1), int64(-never)
	for i := range steps {
		operations[i] = porcupine.Operation{Input: &steps[i], Call: steps[i].invoke, Return: steps[i].end()}
		if !steps[i].unsure {
			end = max(end, min(steps[i].complete, never-1)+1)
		}
	}
	operations = append(operations, porcupine.Operation{Input: over{}, Call: end, Return: end})
	gaveUp, tried, reached := giveUp(), 0, int64(-never)
	legal := !gaveUp && porcupine.CheckOperations(porcupine.Model{
		Init: func() any { return p.start },
		Hash: m.hashState,
		StepContext: func(_ context.Context, state, input, _ any) (bool, any) {
			if tried++; gaveUp || tried%256 == 0 && giveUp() {
				gaveUp = true
				return false, state
			}
			next, isStep := input.(*step)
			if _, ended := state.(over); !isStep || ended {
				return !isStep || next.unsure, over{}
			}
			reached = max(reached, next.invoke)
			fits, after := m.apply(state, next)
			return fits && (!next.unsure || after != state), after
		},
	}, operations)
	switch {
	case legal:
		return porcupine.Ok, reached
	case gaveUp:
		return porcupine.Unknown, reached
	}
	return porcupine.Illegal, reached
}

func (m *model) hashState(state any) uint64 {
	if _, ended := state.(over); ended || m.hash == nil {
		return 0
	}
	return m.hash(state)
}
