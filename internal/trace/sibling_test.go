package trace

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

func TestSubtestsWithOneCauseAreTracedOnce(t *testing.T) {
	// The last subtest fails on the same line for a reason of its own.
	const odd = "table/10"
	s := simulate(3, func(before []string, c runner.Conditions) bool {
		if c.Tests[len(before)] == odd {
			return c.Zone == "Asia/Kolkata"
		}
		return c.Random != nil && c.Random.Value == 17
	})
	s.abilities, s.symptoms = []runner.Ability{runner.CanSeed, runner.CanZone}, nil
	s.patches, s.patched = []runner.Patch{{Summary: "seed it", Files: map[string][]byte{"a_test.x": []byte("seed\n")}}}, never
	for i := range 11 {
		test := fmt.Sprint("table/", i)
		s.tests, s.others = append(s.tests, test), append(s.others, test)
		s.symptoms = append(s.symptoms, runner.Symptom{Package: "pkg", Test: test, Within: "table", Failure: simulatedFailure})
	}
	trace, err := Run(t.Context(), s.request(t.TempDir()))
	require.NoError(t, err)
	require.Len(t, trace.Results, 11)
	assert.Equal(t, s.others[1:10], trace.Results[0].Also)
	for _, result := range trace.Results[1:10] {
		assert.Equal(t, []string{"table/0", report.CauseSeed}, []string{result.SameAs, result.Cause})
		assert.True(t, result.Proven && result.ReproChecked && result.Fix.Verified)
		assert.LessOrEqual(t, result.Runs, 18)
	}
	assert.Equal(t, report.CauseTimezone, trace.Results[10].Cause)
}
