package export

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/chaos"
)

var update = flag.Bool("update", false, "rewrite the expected exports")

const (
	abortURL = "http://guard.test/abort"
	alarm    = "arn:aws:cloudwatch:eu-west-1:123456789012:alarm:checkout-abort"
)

func everything(to string) Options {
	return Options{To: to, AbortURL: abortURL, Port: 8080, Toxiproxy: "http://toxiproxy.test:8474", Proxy: "payment", Replicas: 40,
		AlarmARN: alarm, RoleARN: "arn:aws:iam::123456789012:role/fis", Cluster: "shop"}
}

func approved(t *testing.T, change func(*chaos.Request)) *chaos.Spec {
	r := chaos.Request{Target: "checkout", Hypothesis: "p99 < 500ms", Attack: "latency", Magnitude: "200ms", AbortIf: "p99 > 1s OR error_rate > +1pp"}
	change(&r)
	e, err := chaos.Design(r)
	require.NoError(t, err)
	spec, err := chaos.Approve(e)
	require.NoError(t, err)
	return spec
}

var faults = []string{"latency 200ms", "error 5%", "error 100%", "error 503", "resource cpu 80%", "resource memory 512Mi", "resource memory 70%",
	"resource disk 90%", "resource 100KB/s", "network-partition full", "network-partition 30%", "dependency-failure down", "time-skew -30s",
	"infrastructure 1 pod", "infrastructure 2 pods", "infrastructure 5% of instances", "infrastructure 1 zone"}

func exportFault(t *testing.T, fault, to string) (*Result, error) {
	return Export(approved(t, func(r *chaos.Request) {
		if r.Attack, r.Magnitude, _ = strings.Cut(fault, " "); r.Attack == chaos.DependencyFailure {
			r.Dependency = "payment"
		}
	}), everything(to))
}

// at follows a path such as "spec.templates.0.name".
func at(document any, path string) string {
	for step := range strings.SplitSeq(path, ".") {
		switch node := document.(type) {
		case []any:
			document = node[step[0]-'0']
		case map[string]any:
			document = node[step]
		}
	}
	return fmt.Sprint(document)
}

func TestTheAbortRuleIsInEveryExport(t *testing.T) {
	const probe, node = "spec.experiments.0.spec.probe.1.", "graph.nodes.concurrentNode.branches.0.nodes.0."
	wanted := map[string]map[string]string{
		"chaos-mesh": {"spec.templates.2.templateType": "Parallel", "spec.templates.2.children": "[abort-rule fault]", "spec.templates.3.name": "abort-rule",
			"spec.templates.3.abortWithStatusCheck": "true", "spec.templates.3.statusCheck.mode": "Continuous",
			"spec.templates.3.statusCheck.http.url": abortURL, "spec.templates.4.deadline": "900s"},
		"litmus": {probe + "mode": "Continuous", probe + "runProperties.stopOnFailure": "true", probe + "httpProbe/inputs.url": abortURL},
		"chaos-toolkit": {"controls.0.provider.module": "chaosaddons.controls.safeguards", "controls.0.provider.arguments.probes.0.provider.url": abortURL,
			"runtime.rollbacks.strategy": "always", "method.0.pauses.after": "900"},
		"aws-fis": {"stopConditions.0.source": "aws:cloudwatch:alarm", "stopConditions.0.value": alarm},
		"gremlin": {node + "type": "ContinuousStatusCheck", node + "endpointConfiguration.url": abortURL},
	}
	for _, to := range Names() {
		require.NotEmpty(t, wanted[to])
		// Each line is an export or a refusal. The exports are the ones that were put to their makers' schemas.
		var lines strings.Builder
		for _, fault := range faults {
			result, err := exportFault(t, fault, to)
			if err != nil {
				require.ErrorAs(t, err, &chaos.Refusal{})
				fmt.Fprintf(&lines, "%s\t%s\n", fault, strings.Join(strings.Fields(err.Error()), " "))
				continue
			}
			var document any
			require.NoError(t, yaml.Unmarshal(result.Text, &document))
			for path, want := range wanted[to] {
				assert.Equal(t, want, at(document, path), "%s to %s: %s", fault, to, path)
			}
			compact, err := json.Marshal(document)
			require.NoError(t, err)
			fmt.Fprintf(&lines, "%s\t%s\n", fault, compact)
		}
		golden := "testdata/" + to + ".tsv"
		if *update {
			require.NoError(t, os.WriteFile(golden, []byte(lines.String()), 0o644))
		}
		want, err := os.ReadFile(golden)
		require.NoError(t, err)
		assert.Equal(t, string(want), lines.String())

		_, err = Export(approved(t, func(*chaos.Request) {}), Options{To: to})
		assert.ErrorAs(t, err, &chaos.Refusal{}, "%s with nothing to watch the abort rule", to)
	}
}

func TestAnExportIsNeverWiderThanItsPlan(t *testing.T) {
	for want, change := range map[string]func(*chaos.Request, *Options){
		"rounding up would widen it":    func(r *chaos.Request, o *Options) { r.Share, o.Replicas = "0.5%", 0 },
		"1 of 3 instances is more":      func(_ *chaos.Request, o *Options) { o.Replicas = 3 },
		"counts whole seconds":          func(r *chaos.Request, _ *Options) { r.Minutes = "500ms" },
		"every port of the dependency":  func(r *chaos.Request, _ *Options) { r.Dependency = "db:5432" },
		"which dependency fails":        func(r *chaos.Request, _ *Options) { r.Attack, r.Magnitude = "dependency-failure", "down" },
		"is no label value":             func(r *chaos.Request, _ *Options) { r.Target = "a,b: c" },
		"gives the tool nothing":        func(r *chaos.Request, o *Options) { r.AbortIf, o.AbortURL = "kill switch", "" },
		"give --metric 'backlog=QUERY'": func(r *chaos.Request, o *Options) { r.AbortIf, o.AbortURL, o.Prometheus = "backlog > 9", "", "p.test" },
		`no metric "p98"; did you mean`: func(_ *chaos.Request, o *Options) { o.Metrics = []string{"p98=up"} },
	} {
		o := everything("Chaos Mesh")
		_, err := Export(approved(t, func(r *chaos.Request) { change(r, &o) }), o)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnExportTakesThePlannedPods(t *testing.T) {
	exported := func(spec *chaos.Spec, to string, replicas int) string {
		o := everything(to)
		o.Replicas = replicas
		result, err := Export(spec, o)
		require.NoError(t, err, "%s with %d replicas", to, replicas)
		return strings.Join(strings.Fields(string(result.Text)), " ")
	}
	for _, percent := range []int{5, 10, 33} {
		spec := approved(t, func(r *chaos.Request) { r.Share = fmt.Sprint(percent, "%") })
		for _, replicas := range []int{20, 21, 30, 47, 99, 100, 250} {
			want := percent * replicas / 100
			assert.Contains(t, exported(spec, "aws-fis", replicas), fmt.Sprintf("COUNT(%d)", want))
			assert.Contains(t, exported(spec, "gremlin", replicas), fmt.Sprintf(`"count": %d,`, want))
			assert.Regexp(t, fmt.Sprintf(`mode: fixed .*value: "%d"`, want), exported(spec, "chaos-mesh", replicas))
			_, setting, _ := strings.Cut(exported(spec, "litmus", replicas), "PODS_AFFECTED_PERC value: ")
			var given int
			_, err := fmt.Sscanf(setting, `"%d"`, &given)
			require.NoError(t, err)
			assert.Equal(t, want, given*replicas/100, "Litmus rounds %d%% of %d down", given, replicas)
		}
	}
	brief := approved(t, func(r *chaos.Request) {
		r.Attack, r.Magnitude, r.Share, r.Minutes = "infrastructure", "2 pods", "10%", "30s"
	})
	assert.Contains(t, exported(brief, "aws-fis", 30), `"duration": "PT1M"`)
	assert.Contains(t, exported(brief, "litmus", 30), `PODS_AFFECTED_PERC value: "7"`)

	for dependency, want := range map[string][2]string{
		"10.0.0.0/24": {"DESTINATION_IPS", "- 10.0.0.0/24 "}, "10.0.0.7": {"DESTINATION_IPS", "- 10.0.0.7 "},
		"db": {"DESTINATION_HOSTS", "- db.default.svc "}, "db.example.com": {"DESTINATION_HOSTS", "- db.example.com "},
	} {
		spec := approved(t, func(r *chaos.Request) { r.Dependency = dependency })
		assert.Contains(t, exported(spec, "litmus", 20), want[0]+" value: "+dependency)
		assert.Contains(t, exported(spec, "chaos-mesh", 20), want[1])
	}
}
