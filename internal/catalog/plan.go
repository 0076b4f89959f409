package catalog

import (
	"cmp"
	"slices"
	"sync"
)

// Category is a kind of claim.
type Category struct {
	Name, Summary string
	// Promises are phrases that make a sentence a claim. Terms do so after a word such as is, and Topics beside one such as never.
	Promises, Terms, Topics []string
	// Together holds further ways to make a claim. Each needs one phrase from every one of its lists.
	Together [][][]string
	// Pitfalls names the ways in which such a claim fails, the most usual first.
	Pitfalls []string
	// Gravity ranks claims, from 1 to 5.
	Gravity int
}

// Pitfall is a known way in which stateful systems fail.
type Pitfall struct {
	Name, Surface, Summary, Provoke string
	// When ends the sentence "The promise must hold when".
	When string
	// Promises are phrases of the claims that it breaks, Tests those of the tests that are aimed at it, and Keepers those
	// of the functions that guard against it.
	Promises, Tests, Keepers []string
	// Brings names the pitfalls that threaten every claim that this one does.
	Brings []string
	// Comments marks a pitfall that ordinary tests miss, so that a new promise with no test of it is worth a comment.
	Comments bool
	// Family is the nearest kind of scenario, and Variant picks its skeleton for a promise.
	Family, Variant string
	// Experiment holds what differs from the family's.
	Experiment `yaml:",inline"`
}

// Outline is the variant of a rule or a pitfall that no stock skeleton tests.
const Outline = "outline"

// Experiment is how a scenario is carried out. {function}, {peer} and {store} stand for the names at hand.
type Experiment struct {
	// Trigger is what a test must do to meet the risk at all.
	Trigger                                   string
	Workload, Faults, Landed, Oracle, Observe string
	// Attack is the kind of chaos experiment that brings about the fault, or "none".
	Attack string
	// Model is what a history is checked against, and Checker holds flags of dtplan check.
	Model, Checker string
	Needs          []string
}

// ExperimentFor returns a family's experiment, with what a pitfall of that family does otherwise.
func ExperimentFor(family, pitfall string) Experiment {
	usual, p := FamilyNamed(family).Experiment, PitfallNamed(pitfall)
	if p.Family != family {
		return usual
	}
	e := Experiment{
		Trigger: cmp.Or(p.Trigger, usual.Trigger), Workload: cmp.Or(p.Workload, usual.Workload), Faults: cmp.Or(p.Faults, usual.Faults),
		Landed: cmp.Or(p.Landed, usual.Landed), Oracle: cmp.Or(p.Oracle, usual.Oracle), Observe: cmp.Or(p.Observe, usual.Observe),
		Attack: cmp.Or(p.Attack, usual.Attack), Model: cmp.Or(p.Model, usual.Model), Checker: cmp.Or(p.Checker, usual.Checker), Needs: p.Needs,
	}
	if e.Needs == nil {
		e.Needs = usual.Needs
	}
	return e
}

// System is a store or a broker that code can depend on.
type System struct {
	Name string
	// Kind is database, key-value store, broker, coordination service or object store.
	Kind string
	// Clients holds the names under which manifests and imports know its client libraries.
	Clients []string
	// Embedded marks one that runs inside the process.
	Embedded bool
}

// Technique is a way of testing.
type Technique struct {
	Name, Title, Summary, Why, Tools string
}

// Oracle is a way of judging a run.
type Oracle struct {
	Name, Summary string
	// Checker is the checker of dtplan check that applies it, if there is one.
	Checker string
}

// Cause is a reason for which a test is flaky.
type Cause struct {
	Name, Summary, Remedy string
}

// What a test must do to meet a risk at all.
const (
	ByConcurrency = "concurrency"
	ByFault       = "fault"
	ByInput       = "input"
)

// Family is a kind of scenario.
type Family struct {
	Name, Summary       string
	Experiment          `yaml:",inline"`
	Oracles, Techniques []string
}

// The lists, as written.
var (
	Categories = sync.OnceValue(func() []Category { return load[Category]("categories.yaml") })
	Pitfalls   = sync.OnceValue(func() []Pitfall { return load[Pitfall]("pitfalls.yaml") })
	Techniques = sync.OnceValue(func() []Technique { return load[Technique]("techniques.yaml") })
	Oracles    = sync.OnceValue(func() []Oracle { return load[Oracle]("oracles.yaml") })
	Causes     = sync.OnceValue(func() []Cause { return load[Cause]("causes.yaml") })
	Families   = sync.OnceValue(func() []Family { return load[Family]("families.yaml") })
	Systems    = sync.OnceValue(func() []System { return load[System]("systems.yaml") })
)

// CategoryNamed returns a category, or the zero value.
func CategoryNamed(name string) Category {
	return first(Categories(), func(c Category) bool { return c.Name == name })
}

// PitfallNamed returns a pitfall, or the zero value.
func PitfallNamed(name string) Pitfall {
	return first(Pitfalls(), func(p Pitfall) bool { return p.Name == name })
}

// TechniqueNamed returns a technique, or the zero value.
func TechniqueNamed(name string) Technique {
	return first(Techniques(), func(t Technique) bool { return t.Name == name })
}

// FamilyNamed returns a family, or the zero value.
func FamilyNamed(name string) Family {
	return first(Families(), func(f Family) bool { return f.Name == name })
}

func first[T any](list []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(list, match); i >= 0 {
		found = list[i]
	}
	return found
}
