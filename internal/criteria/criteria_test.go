package criteria

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var typed = map[string]string{
	"p99 > 1000ms OR error_rate > +1pp":           "p99 > 1s OR error_rate > baseline + 1pp",
	"P99 Latency ≥ 200 ms or error rate>5 %":      "p99 >= 200ms OR error_rate > 5%",
	"p99>0.2s||p999>1,500ms":                      "p99 > 200ms OR p99.9 > 1.5s",
	"p50 > 0,2 s; availability ≤ 99.5%.":          "p50 > 200ms OR success_rate <= 99.5%",
	"a > 1 or b > 2 and c > 3":                    "a > 1 OR (b > 2 AND c > 3)",
	"(a > 1 or b > 2)&&c > 3":                     "(a > 1 OR b > 2) AND c > 3",
	"error_rate exceeds 0.05 for 30 seconds":      "error_rate > 5% for 30s",
	"orders drop by more than 10%":                "orders < 0.9x baseline",
	"throughput drops > 10%":                      "throughput < 0.9x baseline",
	"throughput drops below 100 rps":              "throughput < 100",
	"p99 > 2× the baseline":                       "p99 > 2x baseline",
	"p99 > +50%":                                  "p99 > 1.5x baseline",
	"p99 > 100ms above baseline":                  "p99 > baseline + 100ms",
	"success rate < baseline − 1pp":               "success_rate < baseline - 1pp",
	"error_rate > 1pp":                            "error_rate > baseline + 1pp",
	"on-call flips the kill-switch, or p99 > 1s":  "kill switch OR p99 > 1s",
	"queue depth is greater than or equal to 10k": "queue_depth >= 10000",
	"ready_pods is not at least 3":                "ready_pods < 3",
	"order_errors > 3 OR android_crashes > 1":     "order_errors > 3 OR android_crashes > 1",
}

func TestCriteriaAreReadAsTyped(t *testing.T) {
	for text, want := range typed {
		expr, err := Parse(text, Or)
		if assert.NoError(t, err, text) {
			assert.Equal(t, want, expr.String(), text)
		}
	}
}

func TestUnclearCriteriaAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"it looks bad":              "nothing here can be measured",
		"no kill switch":            "nothing here can be measured",
		"p99 > 1000":                "needs a unit",
		"error_rate > 5":            "needs % or pp",
		"error_rate > 1":            "needs % or pp",
		"p99 > 1 fortnight":         `unknown unit "fortnight"`,
		"p99 > 1s OR":               "a condition is missing",
		"(p99 > 1s":                 "not closed",
		"p99 > 1s)":                 "out of place",
		"p99 > 1s p50 > 1s":         "unknown unit",
		"> 5%":                      "nothing here can be measured",
		"kill switch and p99 > 1s":  "by itself",
		"p99 > 1s for ever":         `after "for"`,
		strings.Repeat("(", 100000): "over the limit",
	} {
		_, err := Parse(text, Or)
		assert.ErrorContains(t, err, want, text[:min(len(text), 40)])
	}
}

func TestTheMeasureIsFoundInASentence(t *testing.T) {
	for sentence, want := range map[string]string{
		"p99 < 500ms when payment slows":                                      "p99 < 500ms",
		"Checkout keeps p99 latency under 0.5 s while payment p50 is over 1s": "p99 < 500ms",
		"If latency is above 2s, error rate stays below 1% and p95 ≤ 1s.":     "error_rate < 1% AND p95 <= 1s",
		"the queue depth never exceeds 100 messages":                          "queue_depth <= 100",
		"orders still go through under load":                                  "",
	} {
		assert.Equal(t, want, Extract(sentence).String(), sentence)
	}
}

func TestLimitsAreExact(t *testing.T) {
	expr, err := Parse("error_rate > +1pp", Or)
	require.NoError(t, err)
	rate := func(failed int) Values { return FromRequests(Requests{Total: 100, Failed: failed}, Metrics(expr)) }
	assert.False(t, expr.Holds(rate(7), rate(6)))
	assert.True(t, expr.Holds(rate(8), rate(6)))
	assert.False(t, expr.Holds(Values{}, rate(6)))
	assert.Equal(t, Values{"p50": 2, "p99": 4, "latency": 2.5},
		FromRequests(Requests{Latencies: []float64{4, 1, 3, 2}, Total: 4}, []string{"p50", "p99", "latency", "other"}))
}

func TestNegationIsTheOpposite(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	expr, err := Parse("a > 1 OR (b <= +1 AND c != 2) OR kill switch", Or)
	require.NoError(t, err)
	draw := func() Values {
		return Values{"a": float64(random.IntN(4)), "b": float64(random.IntN(4)), "c": float64(random.IntN(4))}
	}
	for range 200 {
		now, baseline := draw(), draw()
		require.NotEqual(t, expr.Holds(now, baseline), expr.Negated().Holds(now, baseline), "%v %v", now, baseline)
	}
}

func FuzzParse(f *testing.F) {
	for text := range typed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Extract(text)
		expr, err := Parse(text, Or)
		if err != nil {
			return
		}
		if again, err := Parse(expr.String(), Or); err == nil {
			require.Len(t, again.Conditions(), len(expr.Conditions()))
		}
	})
}
