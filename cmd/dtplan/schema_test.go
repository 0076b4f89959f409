package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/report"
)

// documents lists what --format json prints, by its "kind".
var documents = map[string]any{
	"plan": report.Plan{}, "plan-history": report.PlanHistory{}, "trace": report.Trace{}, "check": report.Check{},
	"scaffold": report.Scaffold{}, "explain": report.Explanation{}, "experiment": report.Experiment{}, "blast": report.Blast{},
	"chaos-review": report.ChaosReview{}, "chaos-run": report.ChaosRun{}, "postmortem": report.Postmortem{},
	"confirm": report.Confirm{},
}

func schemaPath(kind string) string { return "../../schemas/" + kind + ".json" }

func TestSchemas(t *testing.T) {
	// Later versions add fields, which a reader with this schema must accept.
	reflector := jsonschema.Reflector{AllowAdditionalProperties: true, ExpandedStruct: true, Anonymous: true}
	require.NoError(t, reflector.AddGoComments("github.com/org/dtplan-action/cmd/dtplan", "../../internal/report"))
	for kind, document := range documents {
		schema := reflector.Reflect(document)
		schema.Properties.Value("kind").Const, schema.Properties.Value("schema").Const = kind, report.Schema
		want, err := json.MarshalIndent(schema, "", "  ")
		require.NoError(t, err)
		want = append(want, '\n')
		if *update {
			require.NoError(t, os.WriteFile(schemaPath(kind), want, 0o666))
		}
		got, err := os.ReadFile(schemaPath(kind))
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), "run: go test ./cmd/dtplan -run TestSchemas -update")
	}
}

// requireSchema checks a printed document against the published schema of its kind.
func requireSchema(t *testing.T, text []byte) {
	t.Helper()
	document, err := validator.UnmarshalJSON(bytes.NewReader(text))
	require.NoError(t, err)
	schema, err := validator.NewCompiler().Compile(schemaPath(document.(map[string]any)["kind"].(string)))
	require.NoError(t, err)
	require.NoError(t, schema.Validate(document))
}

func TestPrintedDocumentsFitTheirSchemas(t *testing.T) {
	for _, line := range []string{
		"plan --diff examples/hub/avoid-copy.diff",
		"plan --project -C examples/hub",
		"explain relock",
		"confirm --diff examples/hub/avoid-copy.diff --budget 1ns",
		"chaos blast --traffic-share 0.5 --user-pop 100 --duration-min 30",
		"chaos design --target shop --hypothesis p99<500ms --attack latency --magnitude 200ms --abort-if p99>1s",
	} {
		out, _ := dtplanIn(t, exampleRepository(t), append(strings.Fields(line), "--format", "json")...)
		requireSchema(t, out)
	}
}
