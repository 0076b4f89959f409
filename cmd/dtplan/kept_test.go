package main

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// The file is what "dtplan plan --write" saved in the first release. It is never rewritten.
func TestAKeptPlanOpensWhole(t *testing.T) {
	const kept = "testdata/kept/plan-schema-1.json"
	text, err := os.ReadFile(kept)
	require.NoError(t, err)
	requireSchema(t, text)

	var plan report.Plan
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	require.NoError(t, decoder.Decode(&plan))
	assert.Contains(t, render.PlanDocument(&plan, render.Links{}), "A slow subscriber never blocks the other topics.")

	out, status := dtplanIn(t, ".", "chaos", "design", "--from", kept, "--abort-if", "error_rate > 1%")
	assert.Zero(t, status)
	assert.Contains(t, string(out), "A slow subscriber never blocks the other topics")
}
