package experiment

import "time"

// DefaultBudget is how long an engine takes at most, unless it is told otherwise.
const DefaultBudget = 3 * time.Minute

const (
	// FirstLook is the fewest runs of each arm that can prove a difference.
	FirstLook = 5
	// The arms are compared after 5, 10, 20... runs each. Every look is another chance of a fluke, so those after the
	// first must clear a higher bar, which keeps the whole proof under 0.01.
	firstBar, laterBar = 0.01, 0.001
	largestArm         = 640
)

// Comparison counts the runs of two arms.
type Comparison struct {
	Treated, Control Tally
	// Wary holds the first look to the later ones' bar.
	Wary bool
	// P is the chance of such counts if the arms were alike.
	P float64
}

// Prove calls round, which runs each arm once, until the treated arm is shown to fail more often or that is hopeless.
// rate is how often the treated arm is expected to fail.
func Prove(rate float64, round func(*Comparison) (more bool)) (c Comparison, proven bool) {
	for rounds, look, bar := 0, FirstLook, firstBar; look <= largestArm; look, bar = 2*look, laterBar {
		for ; rounds < look; rounds++ {
			if !round(&c) {
				return c, false
			}
		}
		if c.Wary {
			bar = laterBar
		}
		if c.P = Fisher(c.Treated, c.Control); c.P < bar {
			return c, true
		}
		// After this many failures were due, the arms should have begun to part.
		due := float64(look) * rate
		if due >= 5 && c.P > 0.5 || due >= 10 && c.P > 0.2 || due >= 20 && c.P > 0.02 || due >= 40 {
			break
		}
	}
	return c, false
}
