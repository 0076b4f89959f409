package history

import (
	"hash/maphash"
	"slices"
	"strings"
)

// model is the sequential behaviour of an object. Its states are comparable.
type model struct {
	name  string
	kinds []string
	// anyState stands for a state that is not known. A step that settles the state takes it to the true one.
	initial, anyState any
	// windows is whether every step can start from anyState.
	windows bool
	// read fills in a step, and returns false for an operation that neither changes nor shows anything.
	read func(*step) (matters bool, err error)
	// relate adds what can be learnt from all of a key's steps together.
	relate func([]step)
	// prune prepares the steps of one search so that it is shorter and has the same answer. It leaves its argument as it is.
	prune func([]step) []step
	// suspects picks a few steps that are likely to be illegal, and can be only if all the steps are.
	suspects func([]step) []step
	// apply says whether a step fits a state, and gives the next. An unsure step that cannot take effect may be refused.
	apply func(state any, s *step) (bool, any)
	hash  func(state any) uint64
	// walker stands in for apply along a single order, where copying the state at each step would take quadratic time.
	walker func(start any) walker
	// shortest is the least length of a piece.
	shortest int
}

var models = []model{register, casRegister, counter, lock, queue, log, mapModel}

// Models lists the models of the checker linearizable.
func Models() []string {
	var names []string
	for _, m := range models {
		names = append(names, m.name)
	}
	return names
}

// step is an operation in a model's terms.
type step struct {
	*op
	verb verb
	// a and b are its arguments, ready to be compared with a state or to become one.
	a, b any
	// unsure is also set on a step that succeeded, when shrinking leaves its result out of account.
	unsure bool
	// observes marks a step whose result depends on the state, and settles one that leaves only one state possible.
	observes, settles bool
	// A step that gives something changes the state. If it is left out, so must be each step that needs that.
	gives, needs value
}

type verb uint8

// everything is what a step needs if its result may depend on any change, or gives if any result may depend on it.
const everything value = "*"

func (s *step) end() int64 {
	if s.unsure {
		return never
	}
	return s.complete
}

// compile turns one key's operations into steps. What failed, and what only read and got no answer, is left out.
func (m *model) compile(ops []*op) ([]step, error) {
	steps := make([]step, 0, howMany(ops, func(o *op) bool { return o.outcome != failed }))
	for _, o := range ops {
		if o.outcome == failed {
			continue
		}
		if !slices.Contains(m.kinds, o.kind) {
			return nil, o.errorf("a %s has no operation %.40q; its types are %s", m.name, o.kind, strings.Join(m.kinds, ", "))
		}
		// The step is read in place, since one of its own would be allocated.
		steps = append(steps, step{op: o, unsure: o.outcome == unsure})
		s := &steps[len(steps)-1]
		matters, err := m.read(s)
		if err != nil {
			return nil, err
		}
		if !matters || s.unsure && s.gives == "" {
			steps = steps[:len(steps)-1]
		}
	}
	if m.relate != nil {
		m.relate(steps)
	}
	return steps, nil
}

var seed = maphash.MakeSeed()

func hashOf[T comparable](state any) uint64 { return maphash.Comparable(seed, state.(T)) }
