package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/anishathalye/porcupine"

	"github.com/org/dtplan-action/internal/report"
)

// Leaving out a write can make a good history look bad. So each move here keeps a legal piece legal, and whatever
// is illegal after them is illegal for a reason that the whole history has.

// The budgets count checks of the clock, which come every 256 steps of a search. Unlike time, they give the same
// answer on every machine.
const (
	trialBudget  = 4_000
	shrinkBudget = 40_000
)

type shrinker struct {
	*model
	ctx   context.Context
	spent int
}

// search gives up on a trial that is too hard, since a smaller history is a nicety.
func (s *shrinker) search(p piece) porcupine.CheckResult {
	limit := min(s.spent+trialBudget, shrinkBudget)
	if s.spent += len(p.steps) / 64; s.spent > shrinkBudget {
		return porcupine.Unknown
	}
	result, _ := s.model.search(p, func() bool {
		s.spent++
		return s.spent > limit || s.ctx.Err() != nil
	})
	return result
}

func (s *shrinker) illegal(p piece) bool { return s.search(p) == porcupine.Illegal }

// returns lists the moments at which the certain steps end, in order.
func (p piece) returns() []int64 {
	var moments []int64
	for _, step := range p.steps {
		if !step.unsure {
			moments = append(moments, step.complete)
		}
	}
	slices.Sort(moments)
	return moments
}

// around looks for a short illegal window where the search got stuck, and otherwise returns p. Refuting a long piece
// means trying every order of it, which shrinking would otherwise do several times over.
func (s *shrinker) around(p piece, reached int64) piece {
	const mostMoments, longestWindow = 8, 32
	returns := p.returns()
	first, _ := slices.BinarySearch(returns, reached)
	for n := 2; n <= longestWindow; n *= 2 {
		for _, moment := range returns[first:min(first+mostMoments, len(returns))] {
			if until := p.until(moment); n < len(until.steps) && s.illegal(s.last(until, n)) {
				return s.last(until, n)
			}
		}
	}
	return p
}

// shrink returns a small illegal piece, and the operation with whose return it stops making sense.
func (s *shrinker) shrink(p piece, reached int64) (piece, *op) {
	if result, stuck := s.walk(p); result == porcupine.Illegal {
		p.steps = p.steps[:stuck+1]
	}
	if s.windows {
		p = s.around(p, reached)
	}
	returns := p.returns()
	moment := returns[sort.Search(len(returns)-1, func(i int) bool { return s.illegal(p.until(returns[i])) })]
	p = p.until(moment)
	if s.windows {
		p = s.window(p)
	}
	p = s.thin(p)
	last := slices.MaxFunc(p.steps, func(a, b step) int {
		rank := func(s step) (int64, int) {
			if s.unsure {
				return -never, 0
			}
			return s.complete, map[bool]int{true: 1}[s.observes]
		}
		x, i := rank(a)
		y, k := rank(b)
		return cmp.Or(cmp.Compare(x, y), i-k)
	})
	return p, last.op
}

// keep returns the steps that are certain and, as unsure ones, the changes that are open.
func (p piece) keep(fate func(step) (certain, open bool)) piece {
	kept := piece{start: p.start}
	for _, s := range p.steps {
		if certain, open := fate(s); certain {
			kept.steps = append(kept.steps, s)
		} else if open && s.gives != "" {
			s.unsure = true
			kept.steps = append(kept.steps, s)
		}
	}
	return kept
}

// until is the history as it stood at a moment.
func (p piece) until(moment int64) piece {
	return p.keep(func(s step) (bool, bool) { return s.end() <= moment, s.invoke <= moment })
}

// last drops all but n steps and those still open, and lets the rest begin in any state.
func (s *shrinker) last(p piece, n int) piece {
	moment := p.steps[len(p.steps)-n].invoke
	rest := p.keep(func(s step) (bool, bool) { return s.invoke >= moment, s.end() >= moment })
	rest.start = s.anyState
	return rest
}

// window drops as much of the piece's start as it can.
func (s *shrinker) window(p piece) piece {
	last := func(n int) piece { return s.last(p, n) }
	for low, n := 0, 1; low < len(p.steps); low, n = n, min(2*n, len(p.steps)) {
		if s.illegal(last(n)) {
			return last(low + 1 + sort.Search(n-low-1, func(i int) bool { return s.illegal(last(low + 1 + i)) }))
		}
	}
	return p
}

// thin leaves out ever smaller runs of steps.
func (s *shrinker) thin(p piece) piece {
	for size := (len(p.steps) + 1) / 2; size > 0; size /= 2 {
		for from := 0; from < len(p.steps) && s.spent < shrinkBudget; {
			s.spent += len(p.steps) / 64
			if rest := p.without(from, from+size); s.illegal(rest) {
				p = rest
			} else {
				from += size
			}
		}
	}
	return p
}

// without leaves out a run of steps, and every step that may depend on one that is left out.
func (p piece) without(from, to int) piece {
	needing := map[value][]int{}
	for i, s := range p.steps {
		needing[s.needs] = append(needing[s.needs], i)
	}
	gone := make([]bool, len(p.steps))
	var work []int
	for i := from; i < min(to, len(p.steps)); i++ {
		work = append(work, i)
	}
	for len(work) > 0 {
		i := work[len(work)-1]
		work, gone[i] = work[:len(work)-1], true
		switch gives := p.steps[i].gives; {
		case gives == everything, p.steps[i].unsure && p.steps[i].kind == "dequeue":
			return piece{start: p.start}
		case gives != "":
			work = append(append(work, needing[gives]...), needing[everything]...)
			delete(needing, gives)
			delete(needing, everything)
		}
	}
	rest := piece{start: p.start}
	for i, s := range p.steps {
		if !gone[i] {
			rest.steps = append(rest.steps, s)
		}
	}
	return rest
}

// explain shrinks an illegal piece and puts it in words.
func (m *model) explain(ctx context.Context, j *job, bad piece, reached int64) {
	s := &shrinker{model: m, ctx: ctx}
	p, culprit := s.shrink(bad, reached)
	var others []*op
	for _, step := range p.steps {
		others = append(others, step.op)
	}
	start := ""
	if m.windows && p.start == m.anyState {
		start = ", whatever it held before them"
	}
	why := fmt.Sprintf("No order of these %d operations fits both their times and a %s%s.", len(others), m.name, start)
	if len(others) == 1 {
		why = fmt.Sprintf("Nothing that began before it returned can have put the %s in a state that allows it.", m.name)
	}
	_ = j.accuse(culprit, others, "%s by %s%s cannot be explained%s. %s", report.Code(culprit.call()), culprit.who(), onKey(culprit), s.instead(p, culprit), why)
}

// instead says what a read of a register could have returned.
func (s *shrinker) instead(p piece, culprit *op) string {
	i := slices.IndexFunc(p.steps, func(s step) bool { return s.op == culprit })
	if _, isRegister := p.start.(value); !isRegister || p.steps[i].verb != regRead || len(p.steps) > mostShown {
		return ""
	}
	candidates := map[value]bool{p.start.(value): true}
	for _, step := range p.steps {
		candidates[step.gives] = true
	}
	if candidates[everything] {
		return ""
	}
	var possible []string
	for _, v := range slices.Sorted(maps.Keys(candidates)) {
		if v == "" || v == anyValue {
			continue
		}
		trial := piece{p.start, slices.Clone(p.steps)}
		if trial.steps[i].a, trial.steps[i].needs = v, v; s.search(trial) == porcupine.Ok {
			possible = append(possible, v.code())
		}
	}
	if len(possible) == 0 {
		return ""
	}
	return "; " + strings.Join(possible, " or ") + " would fit"
}
