package export

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/chaos/toxitest"
	"github.com/org/dtplan-action/internal/testtool"
)

func startPrometheus(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), nil, 0o600))
	// This version logs the address that it was given, not the port that it got.
	address := fmt.Sprint("127.0.0.1:", testtool.Port(t))
	cmd := exec.CommandContext(t.Context(), testtool.Installed(t, "prometheus/bin/prometheus"), "--web.listen-address="+address)
	cmd.Dir = dir
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	var seen []string
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if seen = append(seen, lines.Text()); strings.Contains(lines.Text(), "ready to receive") {
			go io.Copy(io.Discard, log) //nolint:errcheck // It ends when Prometheus does.
			return "http://" + address
		}
	}
	t.Fatalf("Prometheus did not start:\n%s", strings.Join(seen, "\n"))
	return ""
}

func TestPrometheusEvaluatesTheAbortRule(t *testing.T) {
	t.Parallel()
	server := startPrometheus(t)
	const now = 1_000_000
	// step is a metric that changed some seconds ago.
	step := func(from, to float64, ago int) string {
		return fmt.Sprintf("vector(%v + %v * (time() > bool %d))", from, to-from, now-ago)
	}
	for _, c := range []struct {
		abortIf, p99, errorRate string
		aborts                  bool
	}{
		{"p99 > 1s OR error_rate > +1pp", "vector(0.9)", step(0.05, 0.055, 800), false},
		{"p99 > 1s OR error_rate > +1pp", "vector(1.1)", "vector(0.05)", true},
		{"p99 > 1s OR error_rate > +1pp", "vector(0.9)", step(0.05, 0.061, 890), true},
		{"p99 > 1s AND error_rate > 5%", "vector(2)", "vector(0.01)", false},
		{"p99 > 1s AND error_rate > 5%", `label_replace(vector(2), "a", "b", "", "")`, "vector(0.06)", true},
		{"p99 > 2x baseline OR kill switch", step(0.1, 0.19, 60), "", false},
		{"p99 > 2x baseline OR kill switch", step(0.1, 0.21, 60), "", true},
		{"p99 > 1s for 30s", step(0, 2, 10), "", false},
		{"p99 > 1s for 30s", step(0, 2, 40), "", true},
		{"p99 > 1s", "vector(0) / 0", "", true},
		{"p99 > 1s OR error_rate > +1pp OR latency > 1s OR success_rate < 99%", "", "", true},
	} {
		o := Options{To: "chaos-mesh", Prometheus: server}
		for metric, query := range map[string]string{"p99": c.p99, "error_rate": c.errorRate} {
			if query != "" {
				o.Metrics = append(o.Metrics, metric+"="+query)
			}
		}
		result, err := Export(approved(t, func(r *chaos.Request) { r.AbortIf = c.abortIf }), o)
		require.NoError(t, err)
		var workflow any
		require.NoError(t, yaml.Unmarshal(result.Text, &workflow))
		response, err := http.Get(fmt.Sprintf("%s&time=%d", at(workflow, "spec.templates.3.statusCheck.http.url"), now))
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		response.Body.Close()
		assert.Equal(t, map[bool]int{false: 200, true: 422}[c.aborts], response.StatusCode, "%v: %s", c, body)
		assert.Equal(t, c.aborts, bytes.Contains(body, []byte("abort_criteria")), "%v: %s", c, body)
	}
}

func TestChaosToolkitAbortsAndRollsBack(t *testing.T) {
	t.Parallel()
	server := toxitest.Start(t)
	var injected atomic.Bool
	guard := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if len(server.Toxics()) > 0 {
			injected.Store(true)
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer guard.Close()
	result, err := Export(approved(t, func(*chaos.Request) {}), Options{To: "chaos-toolkit", AbortURL: guard.URL, Toxiproxy: server.URL, Proxy: "payment"})
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "experiment.json"), result.Text, 0o600))

	cmd := exec.CommandContext(t.Context(), testtool.Installed(t, "chaos/bin/chaos"), "--no-version-check", "run", "experiment.json")
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
	output, _ := cmd.CombinedOutput() // An interrupted run exits 1.
	assert.Regexp(t, regexp.MustCompile(`(?s)Experiment looks valid.*Safeguard 'Abort if p99 > 1s.*triggered.*Rollback: remove`), string(output))
	assert.True(t, injected.Load())
	assert.Empty(t, server.Toxics())
}

func TestBotocoreAcceptsTheTemplates(t *testing.T) {
	t.Parallel()
	var templates []string
	for _, fault := range faults {
		if result, err := exportFault(t, fault, "aws-fis"); err == nil {
			templates = append(templates, string(result.Text))
		}
	}
	// The last is spoilt, to show that the validator can say no.
	templates = append(templates, strings.Replace(templates[0], "stopConditions", "stopCondition", 1))
	cmd := exec.Command(testtool.Installed(t, "chaos/bin/python"), "-c", `
import json, sys
from botocore import loaders, model, validate
service = model.ServiceModel(loaders.Loader().load_service_model("fis", "service-2"))
shape = service.operation_model("CreateExperimentTemplate").input_shape
for template in json.load(sys.stdin):
    print(validate.ParamValidator().validate(template, shape).has_errors())`)
	cmd.Stdin = strings.NewReader("[" + strings.Join(templates, ",") + "]")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, strings.Repeat("False\n", len(templates)-1)+"True\n", string(output))
}
