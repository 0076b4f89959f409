package experiment

import "math"

// Tally counts runs.
type Tally struct{ Failed, Runs int }

// Add counts one run.
func (t *Tally) Add(failed bool) {
	t.Runs++
	if failed {
		t.Failed++
	}
}

// Rate is the share of the runs that failed.
func (t Tally) Rate() float64 {
	if t.Runs == 0 {
		return 0
	}
	return float64(t.Failed) / float64(t.Runs)
}

// Always reports whether there were runs, and all failed.
func (t Tally) Always() bool { return t.Runs > 0 && t.Failed == t.Runs }

// Mixed reports whether some runs failed and some did not.
func (t Tally) Mixed() bool { return t.Failed > 0 && t.Failed < t.Runs }

// Fisher returns the chance that the treated arm would get at least its share of the failures if the arms were alike.
func Fisher(treated, control Tally) float64 {
	failures, p := treated.Failed+control.Failed, 0.0
	for k := treated.Failed; k <= min(treated.Runs, failures); k++ {
		p += math.Exp(logChoose(treated.Runs, k) + logChoose(control.Runs, failures-k) -
			logChoose(treated.Runs+control.Runs, failures))
	}
	return min(p, 1)
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}

// RunsToSee returns how many runs show, 95 times in 100, something that happens at this rate.
func RunsToSee(rate float64) int {
	if rate >= 1 {
		return 1
	}
	return int(math.Ceil(math.Log(0.05) / math.Log1p(-max(rate, 0.005))))
}

// ExcludedRate returns the failure rate that so many clean runs rule out with 95% confidence.
func ExcludedRate(runs int) float64 {
	return 1 - math.Pow(0.05, 1/float64(runs))
}
