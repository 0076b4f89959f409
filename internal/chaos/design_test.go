package chaos_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

func request() chaos.Request {
	return chaos.Request{Target: "checkout-svc", Hypothesis: "p99 < 500ms when payment slows", Attack: "latency", Magnitude: "+200ms",
		AbortIf: "p99 > 1000ms OR error_rate > +1pp"}
}

func design(t testing.TB, change func(*chaos.Request)) *report.Experiment {
	r := request()
	change(&r)
	e, err := chaos.Design(r)
	require.NoError(t, err)
	return e
}

func asIs(*chaos.Request) {}

var magnitudes = map[string]map[string]string{
	"latency": {"200 ms": "+200ms", "0.2s": "+200ms", "+0,2 S": "+200ms", "200ms +/- 50ms": "+200ms ± 50ms", "1m30s": "+90s",
		"1 min 30 s": "+90s", "1s 200ms": "+1.2s", "200ms with 50ms jitter": "+200ms ± 50ms", "200ms, jitter 50ms": "+200ms ± 50ms"},
	"error": {"5%": "5%", "5 % of requests": "5%", "0.05": "5%", "10% HTTP 503": "10% HTTP 503", "5xx": "100% HTTP 500"},
	"resource": {"CPU 80%": "cpu 80%", "80%": "cpu 80%", "512Mi": "memory 512MiB", "70% memory": "memory 70%", "disk 90%": "disk 90%",
		"1 Mbps": "bandwidth 125KB/s", "1 MBps": "bandwidth 1000KB/s", "1 Mb/s": "bandwidth 125KB/s", "memory 512M": "memory 512MB"},
	"network-partition":  {"full": "full", "100%": "full", "30% packet loss": "30% loss"},
	"dependency-failure": {"down": "down", "timeouts": "hang", "50%": "down 50%"},
	"time-skew":          {"+30s": "+30s", "5 minutes behind": "-5min", "−1h": "-60min", "-1m30s": "-90s"},
	"infrastructure":     {"1 pod": "1 pod", "kill 2 nodes": "2 instances", "5% of pods": "5% of pods", "one AZ": "1 zone"},
}

func TestMagnitudesAreReadAsTyped(t *testing.T) {
	require.Len(t, magnitudes, len(chaos.AttackNames()))
	for attack, cases := range magnitudes {
		for typed, want := range cases {
			e := design(t, func(r *chaos.Request) { r.Attack, r.Magnitude, r.Minutes = attack, typed, "1" })
			assert.Equal(t, want, e.Magnitude, typed)
			assert.Empty(t, e.Warnings, typed)
			assert.NotEmpty(t, e.Tool.Reason, typed)
		}
	}
}

func TestUnclearMagnitudesAreRefused(t *testing.T) {
	for typed, attack := range map[string]string{"200": "latency", "-5ms": "latency", "lots": "latency", "150%": "error", "5": "error",
		"gpu 50%": "resource", "0s": "time-skew", "1.5 pods": "infrastructure",
		"200ms 50ms": "latency", "200ms jitter": "latency", "200ms on writes": "latency", "<200ms": "latency", "1 mb/s": "resource", "memory 20% free": "resource",
		"disk 50% 10GB": "resource", "±30s": "time-skew", "-30s ahead": "time-skew", "one way": "network-partition", "4xx": "error",
		"all pods": "infrastructure", "1 pod per node": "infrastructure"} {
		_, err := chaos.ParseFault(attack, typed)
		assert.ErrorContains(t, err, "write one such as", typed)
	}
}

func FuzzParseFault(f *testing.F) {
	for attack, cases := range magnitudes {
		for typed := range cases {
			f.Add(attack, typed)
		}
	}
	f.Fuzz(func(t *testing.T, attack, typed string) {
		if fault, err := chaos.ParseFault(attack, typed); err == nil {
			again, err := chaos.ParseFault(attack, fault.String())
			require.NoError(t, err)
			require.Equal(t, fault.Kind, again.Kind)
		}
	})
}

func TestNoAbortCriteriaNoExperiment(t *testing.T) {
	for _, blank := range []string{"", " \t", "none", "N/A", "TBD", "-"} {
		r := request()
		r.AbortIf = blank
		_, err := chaos.Design(r)
		assert.ErrorAs(t, err, &chaos.Refusal{}, blank)
	}
}

func TestReviewFindsWhatIsUnsafe(t *testing.T) {
	require.Equal(t, report.CheckMet, chaos.Review(design(t, asIs)).Status)
	for want, edit := range map[string]func(*report.Experiment){
		"no abort criteria":        func(e *report.Experiment) { e.AbortIf = "" },
		"can never be true":        func(e *report.Experiment) { e.AbortIf = "error_rate > 100%" },
		"turn the comparison":      func(e *report.Experiment) { e.AbortIf = "p99 < 500ms" },
		"cannot be true within":    func(e *report.Experiment) { e.AbortIf = "p99 > 1s for 20min" },
		"there is no blast radius": func(e *report.Experiment) { e.Radius = nil },
		"there is no rollback":     func(e *report.Experiment) { e.Rollback = "TODO" },
		"more than the radius":     func(e *report.Experiment) { e.Attack, e.Magnitude = "infrastructure", "50% of pods" },
		// The stored risk still says GREEN.
		"which is RED": func(e *report.Experiment) { e.Radius.TrafficShare, e.Radius.DurationMin = 1, 600 },
	} {
		e := design(t, asIs)
		edit(e)
		_, err := chaos.Approve(e)
		assert.ErrorContains(t, err, want)
	}
}

func TestToolSuitsTheStack(t *testing.T) {
	for stack, want := range map[string]string{"": "Do it yourself", "Kubernetes": "Chaos Mesh", "openshift": "Litmus", "AWS EKS": "AWS FIS",
		"on-prem VMs": "Gremlin", "python, CI": "Chaos Toolkit"} {
		assert.Equal(t, want, design(t, func(r *chaos.Request) { r.Stack = stack }).Tool.Name, stack)
	}
}

func TestRiskChangesAtOneAndTenPercent(t *testing.T) {
	for minutes, want := range map[string]string{"0.999": "GREEN", "1": "YELLOW", "10": "YELLOW", "10.001": "RED"} {
		b, err := chaos.Blast(chaos.Radius{Share: "1", Minutes: minutes, Baseline: "1", Impact: "0", Budget: "100"})
		require.NoError(t, err)
		assert.Equal(t, want, b.Risk, minutes)
	}
}

func TestTheLimitsOfferedAreTheLargestThatPass(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	blast := func(share, minutes float64) *report.Blast {
		b, err := chaos.Blast(chaos.Radius{Share: number(min(share, 1)), Minutes: number(minutes), Impact: "0.5"})
		require.NoError(t, err)
		return b
	}
	for range 100 {
		b := blast(float64(1+random.IntN(100))/100, float64(1+random.IntN(300)))
		for _, limit := range b.Limits {
			require.Equal(t, limit.Risk, blast(limit.TrafficShare, b.DurationMin).Risk)
			require.Equal(t, limit.Risk, blast(b.TrafficShare, limit.DurationMin).Risk)
			require.NotEqual(t, limit.Risk, blast(b.TrafficShare, limit.DurationMin*1.02).Risk)
		}
	}
}

func TestAPlanReadsBackFromEveryFormat(t *testing.T) {
	for _, e := range []*report.Experiment{design(t, asIs), design(t, func(r *chaos.Request) {
		r.Target, r.Dependency, r.Owner, r.GameDay = "a_b*c", "db.internal", "@pay-team <x>", true
		r.Hypothesis, r.Rollback = "1. Owner: error_rate < 1% [always] & more", "# kubectl delete x | tee *_y_*"
		r.Radius = chaos.Radius{Share: "12.5%", Users: "2M", Minutes: "100s", Baseline: "0.9999", Impact: "0", Budget: "500"}
	})} {
		encoded, err := report.Marshal(e)
		require.NoError(t, err)
		saved := []string{string(encoded), render.ExperimentMarkdown(e), render.ExperimentComment(e)}
		if e.Owner == "" {
			saved = append(saved, render.ExperimentText(e, render.Style{}), render.ExperimentText(e, render.Style{Color: true}))
		}
		for _, text := range saved {
			got, err := chaos.ReadPlan([]byte(text))
			require.NoError(t, err, text)
			stated := func(e *report.Experiment) []any {
				return []any{e.Name, e.Target, e.Dependency, e.Owner, e.Hypothesis, e.SteadyState, e.Attack, e.Magnitude, e.AbortIf, e.Rollback,
					e.Radius.TrafficShare, e.Radius.AffectedUsers, e.Radius.BudgetPercent, e.Radius.WorstCasePercent}
			}
			assert.Equal(t, stated(e), stated(got), text)
			assert.ElementsMatch(t, e.Defaults, got.Defaults)
		}
	}
}

func TestAPlanWrittenByHand(t *testing.T) {
	e, err := chaos.ReadPlan([]byte(`# Slow database
**Target:** orders
**Attack**: Latency
* Magnitude: 50 ms

### HYPOTHESIS
Orders keep p95 under 300 ms
while the database is slow.
### Steady-state
p95 < 300ms
### Blast radius
Traffic share: 0.1
Duration: 10 minutes
### Abort criteria
- p95 > 1s
- kill switch
### Rollback
Remove the toxic.
`))
	require.NoError(t, err)
	spec, err := chaos.Approve(e)
	require.NoError(t, err)
	assert.Equal(t, "orders-latency: p95 > 1s OR kill switch, 10m0s", spec.Name+": "+spec.Abort.String()+", "+spec.Duration.String())
}

func TestFromComment(t *testing.T) {
	plan := &report.Plan{
		Claims:     []report.Claim{{ID: "C1", Text: "A charge is made once."}},
		Hypotheses: []report.Hypothesis{{ID: "H1", Title: "A retry charges twice", Evidence: []report.Evidence{{File: "billing/charge.go"}}}},
		Scenarios:  []report.Scenario{{ID: "S2", Family: "lost-reply", Claims: []string{"C1"}, Hypotheses: []string{"H1"}}},
	}
	const comment = `s2 —abort-if “duplicates > 0”`
	require.True(t, chaos.WantsPlan(comment))
	e, err := chaos.FromComment(comment, plan)
	require.NoError(t, err)
	assert.Equal(t, []string{"billing", "error", "duplicates > 0", "duplicates <= 0"}, []string{e.Target, e.Attack, e.AbortIf, e.SteadyState})
	assert.Regexp(t, "^A charge is made once, even when .*: duplicates == 0$", e.Hypothesis)
	assert.Empty(t, e.Warnings)

	for comment, want := range map[string]string{"S2": "no abort criteria", "S9": "choose one of: S2", "": "for example: /chaos-experiment S1",
		`S2 --abortif "p99 > 1s"`: `"--abort-if"`, `S2 --abort-if p99 > 1s`: "double quotes", `S2 --owner "x`: "not closed"} {
		_, err := chaos.FromComment(comment, plan)
		assert.ErrorContains(t, err, want, comment)
	}
}

func TestAScenarioTargetsTheSystem(t *testing.T) {
	for file, want := range map[string]string{"services/billing/internal/store/db.go": "billing", "orders/src/index.ts": "orders", "src/ledger.py": "ledger",
		"src/main/java/com/acme/stock/Store.java": "stock", "tests/helpers.py": "", "pay/pay_test.go": "", "main.go": ""} {
		var r chaos.Request
		require.NoError(t, r.StartFrom(&report.Plan{
			Hypotheses: []report.Hypothesis{{ID: "H1", Evidence: []report.Evidence{{File: file}}}},
			Scenarios:  []report.Scenario{{ID: "S1", Family: "lost-reply", Hypotheses: []string{"H1"}, TargetFile: "checks/test_retry.py"}},
		}, "S1"))
		assert.Equal(t, want, r.Target, file)
	}
}

func TestTheRadiusFollowsTheAttack(t *testing.T) {
	whole := func(attack, magnitude, impact string) *report.Experiment {
		return design(t, func(r *chaos.Request) {
			r.Attack, r.Magnitude, r.Radius = attack, magnitude, chaos.Radius{Share: "100%", Minutes: "8", Impact: impact}
		})
	}
	for _, c := range [][3]string{{"network-partition", "full", "RED"}, {"network-partition", "30%", "YELLOW"}, {"dependency-failure", "hang", "RED"},
		{"error", "1%", "GREEN"}, {"error", "503", "RED"}, {"latency", "200ms", "GREEN"}, {"latency", "30s", "RED"}, {"resource", "cpu 80%", "GREEN"},
		{"resource", "disk 100%", "RED"}, {"time-skew", "-1h", "RED"}, {"infrastructure", "1 zone", "RED"}, {"infrastructure", "10% of pods", "YELLOW"}} {
		assert.Equal(t, c[2], whole(c[0], c[1], "").Radius.Risk, c)
	}
	hopeful := whole("network-partition", "full", "0.99")
	assert.Equal(t, "GREEN", hopeful.Radius.Risk)
	assert.Contains(t, hopeful.Warnings[0], "only if the target hides the fault")

	// A plan that was saved with the availability of a milder attack, or with none.
	text := strings.NewReplacer("Attack: latency", "Attack: partition", "+200ms", "full").Replace(render.ExperimentMarkdown(whole("latency", "200ms", "")))
	for _, text := range []string{text, strings.Replace(text, "Expected availability", "Remark", 1)} {
		e, err := chaos.ReadPlan([]byte(text))
		require.NoError(t, err)
		_, err = chaos.Approve(e)
		assert.ErrorContains(t, err, "which is RED")
	}
}
