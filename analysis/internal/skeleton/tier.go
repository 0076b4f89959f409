package skeleton

import "time"

// Tier is a budget for one scenario. The document and the skeleton both take their numbers from here.
type Tier struct {
	Name string
	// Operations and Faults are for each seed.
	Operations, Faults int
	Seeds              int
	// Duration is the time after which one seed's run counts as stuck.
	Duration time.Duration
}

// Tiers lists the budgets; each number is greater than the one above it. DTPLAN_TIER picks one.
var Tiers = []Tier{
	{Name: "smoke", Operations: 100, Faults: 5, Seeds: 3, Duration: 20 * time.Second},
	{Name: "hardening", Operations: 1000, Faults: 25, Seeds: 10, Duration: time.Minute},
	{Name: "release", Operations: 5000, Faults: 100, Seeds: 30, Duration: 5 * time.Minute},
}
