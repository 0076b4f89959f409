package catalog

import (
	"slices"
	"sync"
)

// Category is a kind of claim.
type Category struct {
	Name, Summary string
	// Promises are phrases that make a sentence a claim. Terms do so after a word such as is, and Topics beside one such as never.
	Promises, Terms, Topics []string
	// Trigger is what a test of such a claim must do, and Tests holds the phrases of its name.
	Trigger string
	Tests   []string
	// Surface is the one whose stock experiment suits it.
	Surface string
	// Gravity ranks gaps, from 1 to 5.
	Gravity int
}

// Pitfall is a known way in which stateful systems fail.
type Pitfall struct {
	Name, Summary, Provoke string
	// Promises are phrases of the claims that it breaks, and Tests those of the tests that are aimed at it.
	Promises, Tests []string
	// Trigger, if set, outranks that of a finding's family.
	Trigger string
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
	Name, Summary, Trigger                    string
	Workload, Faults, Landed, Oracle, Observe string
	// Checker holds flags of dtplan check.
	Model, Checker             string
	Oracles, Techniques, Needs []string
}

// The lists, as written.
var (
	Categories = sync.OnceValue(func() []Category { return load[Category]("categories.yaml") })
	Pitfalls   = sync.OnceValue(func() []Pitfall { return load[Pitfall]("pitfalls.yaml") })
	Techniques = sync.OnceValue(func() []Technique { return load[Technique]("techniques.yaml") })
	Oracles    = sync.OnceValue(func() []Oracle { return load[Oracle]("oracles.yaml") })
	Causes     = sync.OnceValue(func() []Cause { return load[Cause]("causes.yaml") })
	Families   = sync.OnceValue(func() []Family { return load[Family]("families.yaml") })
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
