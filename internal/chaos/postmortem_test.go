package chaos_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// saved reads a file that schema 1 wrote. Those files must always open, so they are never regenerated.
func saved(t testing.TB, name string) []byte {
	text, err := os.ReadFile("testdata/schema1/" + name)
	require.NoError(t, err)
	return text
}

func writeUp(t *testing.T, plan *report.Experiment, log string) *report.Postmortem {
	p, err := chaos.Postmortem(chaos.Account{Plan: plan, Log: []byte(log), ReachedCustomers: "no"})
	require.NoError(t, err)
	return p
}

func TestSavedExperimentsStillOpen(t *testing.T) {
	for _, name := range []string{"plan.json", "plan.md"} {
		plan, err := chaos.ReadPlan(saved(t, name))
		require.NoError(t, err)
		_, err = chaos.Approve(plan)
		require.NoError(t, err)
		p := writeUp(t, plan, string(saved(t, "result.jsonl")))
		assert.Equal(t, []any{"aborted", "no", 0.01, 2}, []any{p.Outcome, p.Held, p.BudgetPercent, len(p.Charts)})
	}
	for _, name := range []string{"postmortem.json", "postmortem.md"} {
		review, err := chaos.ReviewFolder(fstest.MapFS{name: {Data: saved(t, name)}, "plan.md": {Data: saved(t, "plan.md")}}, ".", time.Time{})
		require.NoError(t, err)
		assert.Equal(t, "met met unknown not-met met", statuses(review))
	}
}

func TestTheLogOfAKilledRun(t *testing.T) {
	plan, err := chaos.ReadPlan(saved(t, "plan.json"))
	require.NoError(t, err)
	log := saved(t, "result.jsonl")
	p := writeUp(t, plan, string(log[:bytes.Index(log, []byte(`"phase":"fault"`))]))
	assert.Equal(t, []string{"cut short", "unknown"}, []string{p.Outcome, p.Held})
	assert.Contains(t, p.FollowUps[0].Text, "the log shows no rollback")

	_, err = chaos.Postmortem(chaos.Account{Plan: design(t, asIs), Log: log})
	assert.ErrorContains(t, err, "give the plan that was run")
	_, err = chaos.Postmortem(chaos.Account{Plan: plan, Log: append([]byte("Tuesday's run\n"), log...)})
	assert.ErrorContains(t, err, "something else before or around it")
	_, err = chaos.Postmortem(chaos.Account{Plan: plan, Log: bytes.Replace(log, []byte(`"fault"`), []byte(`"during"`), 1)})
	assert.ErrorContains(t, err, `after line 7: readings belong to`)
}

func TestNotesGiveAVerdictOnlyWhereTheyArePlain(t *testing.T) {
	for notes, want := range map[string]string{
		"14:00 p99 90ms\n14:01 injected\n14:05 p99 was 310 ms\n14:16 rolled back, p99 900ms": "yes",
		"14:01 injected\n14:05 P99 spiked to 1.4s, rolled back":                              "no",
		"injected\np99=0.7s\nThe hypothesis held.":                                           "no",
		"It went fine. Hypothesis: confirmed":                                                "unknown",
		"injected +200ms\np99 went from 100ms to 300ms\nThe hypothesis held.":                "yes",
		"injected\np99 300ms -> 900ms":                                                       "no",
		"injected\np99 300ms, later p99 900ms":                                               "no",
		"injected\np99 300ms (max 900ms)":                                                    "unknown",
		"injected\np99 300ms\nand now 2s":                                                    "unknown",
		"injected\np99 300ms\np99 doubled":                                                   "unknown",
		"injected\np99 rose 300ms":                                                           "unknown",
		"injected\np99 300ms above normal":                                                   "unknown",
		"injected\nwe expected p99 300ms":                                                    "unknown",
		"injected\np99 300ms\nwe cannot say the hypothesis held":                             "unknown",
		"injected\nwe cannot say the hypothesis failed":                                      "unknown",
		"The hypothesis did not hold":                                                        "no",
		"Not sure if the hypothesis held":                                                    "unknown",
		"never injected\np99 900ms":                                                          "unknown",
		"injected\np99 900":                                                                  "unknown",
		"injected, abort at p99 > 1s":                                                        "unknown",
		"injected\np99 300ms\naborted by on-call":                                            "unknown",
	} {
		assert.Equal(t, want, writeUp(t, design(t, asIs), notes).Held, notes)
	}
}

func TestALogsVerdictIsOnlyAsGoodAsItsReadings(t *testing.T) {
	const log = `{"kind":"chaos-run","schema":1,"experiment":"checkout-svc-latency"}
		{"event":"sample","phase":"fault","values":{"p99":0.3}} {"event":"landed"} {"event":"end","outcome":"held"}`
	for hypothesis, want := range map[string]string{"p99 < 500ms": "held yes", "p99 < 200ms": "refuted no", "no order is lost": "inconclusive unknown",
		"p99 < 500ms and lost == 0": "inconclusive unknown", "p99 < 200ms or lost == 0": "inconclusive unknown"} {
		p := writeUp(t, design(t, func(r *chaos.Request) { r.Hypothesis = hypothesis }), log)
		assert.Equal(t, want, p.Outcome+" "+p.Held, hypothesis)
	}
}

func TestALongChartKeepsItsSpike(t *testing.T) {
	p := writeUp(t, design(t, asIs), "injected\n"+strings.Repeat("p99 100ms\n", 333)+"p99 4s\n"+strings.Repeat("p99 100ms\n", 333))
	assert.LessOrEqual(t, len(p.Charts[0].Points), 30)
	assert.Contains(t, render.PostmortemText(p, render.Style{}), "█ 4s")
}

func TestBlame(t *testing.T) {
	for line, want := range map[string]string{
		"This was the fault of the night shift": "fault of", "Ops SHOULD HAVE KNOWN": "SHOULD HAVE KNOWN", "a stupid default": "stupid",
		"they should’ve noticed": "should've noticed", "it was Ops's fault": "was Ops's fault", "plain human error": "human error",
		"they  should\thave \u00a0known": "should have known",
		"the fault landed":               "", "the default of 5s": "", "a blameless review": "", "the breaker should have opened": "", "lazy loading": "",
	} {
		got := ""
		for _, b := range writeUp(t, design(t, asIs), line).Blame {
			got = b.Phrase
		}
		assert.Equal(t, want, got, line)
	}
}

func statuses(review *report.ChaosReview) string {
	var all []string
	for _, check := range review.Checks {
		all = append(all, check.Status)
	}
	return strings.Join(all, " ")
}

func TestFolderMeasures(t *testing.T) {
	now := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		want  string
		spoil func(*report.Postmortem)
	}{
		{"met met met met met", func(*report.Postmortem) {}},
		{"not-met met met met met", func(p *report.Postmortem) { p.Experiment.AbortIf = "" }},
		{"met not-met met met met", func(p *report.Postmortem) { p.BudgetPercent = 10.5 }},
		{"met met not-met met met", func(p *report.Postmortem) { p.Date = "2026-04-22" }},
		{"met met met not-met met", func(p *report.Postmortem) { p.FollowUps[0].Shipped = false }},
		{"met met met met not-met", func(p *report.Postmortem) { p.ReachedCustomers = "yes" }},
		{"met met met met unknown", func(p *report.Postmortem) { p.ReachedCustomers = "unknown" }},
		{"met met not-met met met", func(p *report.Postmortem) { p.ReachedCustomers, p.Date = "yes", "2026-03-01" }},
	} {
		folder := fstest.MapFS{"README.md": {Data: []byte("Our experiments.")}, "plan.md": {Data: []byte(render.ExperimentMarkdown(design(t, asIs)))}}
		for i, date := range []string{"2026-05-01", "2026-05-10", "2026-05-20"} {
			p := writeUp(t, design(t, asIs), date+" hypothesis held")
			if p.FollowUps[0].Shipped = true; i == 0 {
				c.spoil(p)
			}
			folder[fmt.Sprintf("runs/%d.md", i)] = &fstest.MapFile{Data: []byte(render.PostmortemMarkdown(p))}
		}
		review, err := chaos.ReviewFolder(folder, ".", now)
		require.NoError(t, err)
		assert.Equal(t, c.want, statuses(review), review.Checks)
	}
}

func FuzzSavedFiles(f *testing.F) {
	for _, name := range []string{"plan.md", "plan.json", "postmortem.md", "result.jsonl"} {
		f.Add(saved(f, name))
	}
	f.Add([]byte("# Test plan\n### S1 · x\n- **Family:** `lost-reply`\n14:00 injected, p99 2s"))
	plan, err := chaos.ReadPlan(saved(f, "plan.json"))
	require.NoError(f, err)
	f.Fuzz(func(_ *testing.T, text []byte) {
		if e, err := chaos.ReadPlan(text); err == nil {
			render.ChaosReviewMarkdown(chaos.Review(e))
		}
		if p, err := chaos.Postmortem(chaos.Account{Plan: plan, Log: text}); err == nil {
			render.PostmortemMarkdown(p)
		}
		_, _ = chaos.ReadTestPlan(text)
		_, _ = chaos.ReviewFolder(fstest.MapFS{"a.md": {Data: text}}, ".", time.Time{})
	})
}
