package trace

import "math"

// tally counts runs.
type tally struct{ failed, runs int }

func (t *tally) add(failed bool) {
	t.runs++
	if failed {
		t.failed++
	}
}

func (t tally) rate() float64 {
	if t.runs == 0 {
		return 0
	}
	return float64(t.failed) / float64(t.runs)
}

func (t tally) always() bool { return t.runs > 0 && t.failed == t.runs }
func (t tally) mixed() bool  { return t.failed > 0 && t.failed < t.runs }

// fisher returns the chance that the treated arm would get at least its share of the failures if the arms were alike.
func fisher(treated, control tally) float64 {
	failures, p := treated.failed+control.failed, 0.0
	for k := treated.failed; k <= min(treated.runs, failures); k++ {
		p += math.Exp(logChoose(treated.runs, k) + logChoose(control.runs, failures-k) -
			logChoose(treated.runs+control.runs, failures))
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

// runsToSee returns how many runs show, 95 times in 100, something that happens at this rate.
func runsToSee(rate float64) int {
	if rate >= 1 {
		return 1
	}
	return int(math.Ceil(math.Log(0.05) / math.Log1p(-max(rate, 0.005))))
}

// excludedRate returns the failure rate that so many clean runs rule out with 95% confidence.
func excludedRate(runs int) float64 {
	return 1 - math.Pow(0.05, 1/float64(runs))
}
