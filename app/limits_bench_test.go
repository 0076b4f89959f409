package app

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/githubtest"
)

// largestInputs each give a server as much as it takes, or more. At scale 10, each is ten times as large as at 1.
var largestInputs = []struct {
	name string
	give func(b *testing.B, server *replica, pull *githubtest.Pull, scale int)
}{
	{"webhook", func(b *testing.B, server *replica, pull *githubtest.Pull, scale int) {
		server.send("pull_request", fmt.Appendf(nil, `{"padding": "%s", %s`, strings.Repeat("x", scale*2_500_000), pull.Event("opened")[1:]))
	}},
	{"webhook-refused", func(b *testing.B, server *replica, _ *githubtest.Pull, scale int) {
		// The server may hang up before the sender has read its answer.
		require.Contains(b, []int{0, http.StatusRequestEntityTooLarge}, server.deliver("push", bytes.Repeat([]byte("x"), scale*27<<20)))
	}},
	{"log", func(b *testing.B, server *replica, pull *githubtest.Pull, scale int) {
		const line = "2026-03-04T14:32:09.5024381Z level=debug msg=\"a line of a talkative test\"\n"
		log := strings.Repeat(line, scale*6_400_000/len(line)) + failedLog("TestOrder", "no")
		server.send("workflow_job", pull.Run("").Job("test", "failure", log).Event())
		require.Contains(b, server.only(pull, "trace"), "TestOrder")
	}},
	{"reports", func(b *testing.B, server *replica, pull *githubtest.Pull, scale int) {
		run := pull.Run("failure")
		for leg := range 25 * scale {
			var results []string
			for i := range 40 {
				results = append(results, fmt.Sprintf(`{"test": "Test%d_%d", "verdict": "flaky", "summary": %q}`, leg, i, strings.Repeat("long ", 300)))
			}
			text := fmt.Sprintf(`{"kind": "trace", "schema": 1, "job": {"name": "leg %d"}, "results": [%s]}`, leg, strings.Join(results, ","))
			run.Upload(fmt.Sprint("dtplan-", leg), files{"trace.json": text})
		}
		server.send("workflow_run", run.Event())
		require.Contains(b, server.only(pull, "trace"), "Test0_0")
	}},
	{"report-refused", func(b *testing.B, server *replica, pull *githubtest.Pull, scale int) {
		run := pull.Run("failure")
		run.Upload("dtplan", files{"trace.json": `{"kind": "trace", "schema": 1, "results": [` + strings.Repeat("0,", scale*400_000) + "0]}"})
		server.send("workflow_run", run.Event())
		require.Contains(b, server.log(), "a list may have")
	}},
}

// BenchmarkLimits compares the server's CPU time for the largest inputs that a fork or GitHub can hand it with that for
// a tenth of each. Each goes to a fresh server.
func BenchmarkLimits(b *testing.B) {
	program := buildProgram(b)
	for _, input := range largestInputs {
		b.Run(input.name, func(b *testing.B) {
			took := map[int]float64{}
			for b.Loop() {
				for _, scale := range []int{1, 10} {
					w := newWorld(b, githubtest.NewUnchecked(b), scratchDatabase(b))
					server := startProgram(w, program)
					server.settle()
					before := server.metric("process_cpu_seconds_total")
					input.give(b, server, openRisky(w.repo, githubtest.Pull{Author: "guest", HeadRepo: "guest/hub"}), scale)
					took[scale] += server.metric("process_cpu_seconds_total") - before
					// The last to be reported, the larger input's, is kept.
					reportMemory(b, server)
				}
			}
			b.ReportMetric(took[10]/took[1], "x-a-tenth")
		})
	}
}
