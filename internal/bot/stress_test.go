package bot

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
)

func (w *world) stress(findings ...report.StressFinding) {
	c := report.NewConfirm()
	c.Head, c.Stress = w.pull.Head, &report.Stress{Findings: findings}
	saved, err := report.Marshal(c)
	require.NoError(w.t, err)
	run := w.pull.Run("success")
	run.Upload("dtplan-confirm-test-1", files{"confirm.json": string(saved)})
	w.complete(run)
}

func TestWhatStressFindsStartsACommentAndLastsAsLongAsItsHead(t *testing.T) {
	w := guessed(t, nil, "unlikely rule")
	w.stress()
	require.Empty(t, w.said())

	race := report.StressFinding{Kind: report.StressRace, Test: "TestAdd", Place: report.Place{File: "hub.go", Line: 1}, Repro: "go test -race"}
	flake := report.StressFinding{Kind: report.StressFlake, Test: "TestNew", Summary: "<b>early</b>", Place: report.Place{File: "hub.go", Line: 2}, Fix: fixed().Fix}
	outside, unknown := race, race
	outside.Test, outside.Place.File, unknown.Kind = "TestOutside", "../hub.go", "forged"
	w.stress(unknown, flake)
	require.Empty(t, w.said())
	w.stress(outside, race)
	w.stress(race, flake)
	assert.Regexp(t, "(?s)1 data race and 1 new flaky test found\n.*`TestAdd`.*hub.go#L1.*go test -race.*`TestNew` is flaky.*```diff", w.inView())
	assert.NotRegexp(t, "TestOutside|<b>", w.only())

	before := w.only()
	w.stress()
	w.planPush()
	assert.Equal(t, before, w.only())

	w.push(files{"other.go": "quiet\n"})
	w.planPush()
	assert.NotRegexp(t, "TestAdd|are gone", w.only())
}
