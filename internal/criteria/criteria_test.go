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
	"free_memory < 500M or disk < 2 G":            "free_memory < 500000000 OR disk < 2000000000",
	"a < 1 MBps or b < 1 Mb/s or c < 8kbps":       "a < 1000KB/s OR b < 125KB/s OR c < 1KB/s",
	"p99 > 2m for 5m":                             "p99 > 2min for 5min",
	"p99 cannot exceed 1s":                        "p99 <= 1s",
	"p99 within 10% of the baseline":              "p99 <= 1.1x baseline",
	"orders drop at least 10%":                    "orders < 0.9x baseline",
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
		"it looks bad":                  "nothing here can be measured",
		"no kill switch":                "nothing here can be measured",
		"p99 > 1000":                    "needs a unit",
		"error_rate > 5":                "needs % or pp",
		"error_rate > 1":                "needs % or pp",
		"p99 > 1 fortnight":             `unknown unit "fortnight"`,
		"cpu > 500m":                    "could be minutes",
		"egress < 1 mb/s":               "bits or bytes",
		"p99 > 5M":                      "needs a unit",
		"orders drop over 10%":          "a level or a change",
		"errors rise less than 1%":      "a level or a change",
		"orders within 10% of baseline": "on which side",
		"p99 > 1s OR":                   "a condition is missing",
		"(p99 > 1s":                     "not closed",
		"p99 > 1s)":                     "out of place",
		"p99 > 1s p50 > 1s":             "unknown unit",
		"> 5%":                          "nothing here can be measured",
		"kill switch and p99 > 1s":      "by itself",
		"p99 > 1s for ever":             `after "for"`,
		strings.Repeat("(", 100000):     "over the limit",
	} {
		_, err := Parse(text, Or)
		assert.ErrorContains(t, err, want, text[:min(len(text), 40)])
	}
}

func TestTheMeasureIsFoundInASentence(t *testing.T) {
	// After the bar comes what is promised without a measure.
	for sentence, want := range map[string]string{
		"p99 < 500ms when payment slows":                                       "p99 < 500ms|",
		"Checkout keeps p99 latency under 0.5 s while payment p50 is over 1s":  "p99 < 500ms|",
		"If latency is above 2s, error rate stays below 1% and p95 ≤ 1s.":      "error_rate < 1% AND p95 <= 1s|",
		"the queue depth never exceeds 100 messages":                           "queue_depth <= 100|",
		"no more than 1% of requests fail when the database drops connections": "error_rate <= 1%|",
		"at least 99% of calls succeed":                                        "success_rate >= 99%|",
		"The checkout service p99 holds under 1s under load":                   "p99 < 1s|",
		"p99 < 1s or error_rate < 1%":                                          "p99 < 1s OR error_rate < 1%|",
		"replication latency stays under 5s":                                   "replication_latency < 5s|",
		"No order is lost, even when a node dies: lost_orders == 0":            "lost_orders == 0|",
		"no order is lost (lost == 0) and p99 < 1s":                            "lost == 0 AND p99 < 1s|",
		"orders still go through under load":                                   "|orders still go through",
		"no order is lost":                                                     "|no order is lost",
		"no order is lost when the database is slow (latency > 1s)":            "|no order is lost",
		"p99 < 1s and no order is lost":                                        "p99 < 1s|no order is lost",
		"p99 < 1s when payment slows, and no order is lost":                    "p99 < 1s|and no order is lost",
		"p99 < 1s with no lost orders":                                         "p99 < 1s|with no lost orders",
		"p99 < 1s for premium users":                                           "|p99 < 1s for premium users",
		"p99 < 1s or we shed load":                                             "|p99 < 1s or we shed load",
		"p99 < 1s unless the cache is cold":                                    "|p99 < 1s unless the cache is cold",
		"backlog < 5 thousands":                                                "|backlog < 5 thousands",
		"no order takes more than 5s":                                          "|no order takes more than 5s",
	} {
		claim := Extract(sentence, "checkout-svc")
		assert.Equal(t, want, claim.String()+"|"+claim.Unread, sentence)
	}
}

func TestAReadingIsInTheTermsOfItsLimit(t *testing.T) {
	read := func(criterion, text string) (Quantity, error) {
		expr, err := Parse(criterion, Or)
		require.NoError(t, err)
		return ParseReading("x", text, expr.Conditions())
	}
	for _, c := range [][2]string{{"x > 500MB", "900M"}, {"x > 500M", "900MB"}, {"x > 1s", "900000000"}, {"x > 2x baseline", "900MB"}} {
		q, err := read(c[0], c[1])
		assert.NoError(t, err, c)
		assert.Equal(t, 9e8, q.Value, c)
	}
	for _, c := range [][2]string{{"x > 500MB", "900m"}, {"x > 80", "85%"}, {"x < 10%", "5"}, {"x > 500", "900ms"}, {"x > 1s", "3%"}, {"x > 0", "250m"}} {
		_, err := read(c[0], c[1])
		assert.ErrorContains(t, err, "cannot be compared", c)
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
		Extract(text, "checkout")
		expr, err := Parse(text, Or)
		if err != nil {
			return
		}
		if again, err := Parse(expr.String(), Or); err == nil {
			require.Len(t, again.Conditions(), len(expr.Conditions()))
		}
	})
}
