package live

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/chaos/toxitest"
	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

func runFor(t *testing.T, attack, magnitude, abortIf string, o Options, publish func(report.ChaosEvent)) *report.ChaosRun {
	o.Probe, o.Requests, o.Interval, o.Timeout, o.Wait = "http://{proxy}/", 3, 10*time.Millisecond, time.Minute, time.Minute
	spec := approved(t, chaos.Request{Hypothesis: "error_rate < 1%", Attack: attack, Magnitude: magnitude, AbortIf: abortIf,
		Radius: chaos.Radius{Share: "1", Minutes: "4"}})
	r, err := New(spec, o)
	require.NoError(t, err)
	defer r.Close()
	// The time is up once the fault has been seen, however slow the machine is.
	ctx, timeUp := context.WithCancelCause(t.Context())
	defer timeUp(nil)
	return r.Run(ctx, r.Header(), func(e report.ChaosEvent) {
		if publish(e); e.Event == report.EventLanded && attack == "latency" {
			timeUp(errTimeUp)
		}
	})
}

func TestTheFaultIsGoneAfterAnAbort(t *testing.T) {
	server := toxitest.Start(t)
	for _, o := range []Options{{Upstream: toxitest.Service(t)}, {Toxiproxy: server.URL, Proxy: "payment"}} {
		for attack, magnitude := range map[string]string{"error": "100%", "dependency-failure": "down"} {
			run := runFor(t, attack, magnitude, "error_rate > +1pp", o, func(report.ChaosEvent) {})
			assert.Equal(t, "aborted", run.Outcome)
			assert.Contains(t, run.Reason, "error_rate was 100%")
			assert.True(t, happened(run, report.EventLanded))
			assert.True(t, happened(run, report.EventRecovered), "requests through the proxy succeed again")
			assert.Empty(t, server.Toxics())
		}
	}
}

func TestLatencyIsSeenToLand(t *testing.T) {
	run := runFor(t, "latency", "80ms", "p50 > 50s", Options{Upstream: toxitest.Service(t)}, func(report.ChaosEvent) {})
	require.True(t, happened(run, report.EventLanded))
	for _, e := range run.Events {
		if e.Phase == report.PhaseFault {
			assert.GreaterOrEqual(t, e.Values["p50"], 0.08)
			return
		}
	}
	t.Fatal("no reading under the fault")
}

func TestAPartitionHoldsCallsUntilItIsRemoved(t *testing.T) {
	proxy, err := newEmbedded("", toxitest.Service(t))
	require.NoError(t, err)
	address, _, err := proxy.prepare(t.Context())
	require.NoError(t, err)
	defer proxy.close()
	toxic := chaos.Fault{Attack: chaos.NetworkPartition, Rate: 1}.Toxic(1)
	toxic.Name = "partition"
	require.NoError(t, proxy.inject(t.Context(), toxic))

	target := &url.URL{Scheme: "http", Host: address}
	short, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, _, err = call(short, http.MethodGet, target, nil, nil)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.NoError(t, proxy.remove(t.Context()))
	_, _, err = call(t.Context(), http.MethodGet, target, nil, nil)
	assert.NoError(t, err)
}

func TestOnlyOurOwnToxicsAreSweptUp(t *testing.T) {
	server := toxitest.Start(t)
	for _, name := range []string{"theirs", toxicName("killed", time.Now().Add(time.Hour))} {
		_, err := server.Proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"name":%q,"type":"latency"}`, name)))
		require.NoError(t, err)
	}
	for _, c := range []struct {
		proxy string
		left  int
	}{{"paymnet", 2}, {"payment", 1}} {
		s, err := newServer(server.URL, c.proxy)
		require.NoError(t, err)
		_, _, err = s.prepare(t.Context())
		assert.Equal(t, c.left == 1, err == nil, err)
		assert.Len(t, server.Toxics(), c.left)
	}
	assert.Equal(t, []string{"theirs"}, server.Toxics())
}

func TestEvidenceFromReadings(t *testing.T) {
	x := &run{Runner: &Runner{proxy: &server{}, spec: &chaos.Spec{Fault: chaos.Fault{Attack: chaos.Latency, Delay: 200 * time.Millisecond}}},
		before: []criteria.Values{{"p99": 0.1}, {"p99": 0.3}}, baseline: criteria.Values{"p99": 0.2}}
	assert.Empty(t, x.evidence(criteria.Values{"p99": 0.35, "error_rate": 0.5}))
	assert.Equal(t, "p99 went from 200ms to 450ms", x.evidence(criteria.Values{"p99": 0.45}))
}

var prometheusAnswers = map[string]string{
	`{"data":{"result":[{"value":[1,"0.25"]}]}}`:                "map[m:0.25]",
	`{"data":{"result":[1,"3"]}}`:                               "map[m:3]",
	`{"data":{"result":[]}}`:                                    "0 series",
	`{"data":{"result":[{"value":[1,"1"]},{"value":[1,"2"]}]}}`: "2 series",
	`{"data":{"result":[{"value":[1,"NaN"]}]}}`:                 "not a number",
	`<html>`: "not a Prometheus result",
}

func TestSources(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.FormValue("query")) }))
	defer echo.Close()
	server, err := url.Parse(echo.URL)
	require.NoError(t, err)
	for answer, want := range prometheusAnswers {
		assert.Contains(t, fmt.Sprint(prometheus(server, "m", answer)(t.Context(), "")), want)
	}
	for line, want := range map[string]string{"echo noise; echo 250 ms": "map[m:0.25]", "echo $DTPLAN_PROXY": "map[m:7]", "echo 1; exit 3": "status 3", "true": "not a number"} {
		assert.Contains(t, fmt.Sprint(command("m", line, nil)(t.Context(), "7")), want)
	}
}

func FuzzReadPrometheus(f *testing.F) {
	for answer := range prometheusAnswers {
		f.Add([]byte(answer))
	}
	f.Fuzz(func(t *testing.T, answer []byte) {
		value, _ := readPrometheus(http.StatusOK, answer)
		require.Zero(t, value*0)
	})
}
