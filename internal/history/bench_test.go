//go:build unix

package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/testtool"
)

// bare is a cas-register as a user of Porcupine would write it, on numbers that are already parsed.
func bare(ops []*op) func() bool {
	type call struct {
		kind          byte
		a, b          int
		unsure, wrong bool
	}
	numbers := map[value]int{null: 0}
	number := func(v value) int {
		if _, seen := numbers[v]; !seen {
			numbers[v] = len(numbers)
		}
		return numbers[v]
	}
	var history []porcupine.Operation
	for _, o := range filter(ops, func(o *op) bool { return o.outcome == ok || o.outcome == unsure && o.kind != "read" }) {
		c := call{kind: o.kind[0], a: number(o.output), b: number(o.input), unsure: o.outcome == unsure, wrong: o.output == no}
		if pair, _ := o.input.list(); o.kind == "cas" {
			c.a, c.b = number(pair[0]), number(pair[1])
		}
		history = append(history, porcupine.Operation{Input: c, Call: o.invoke, Return: o.end()})
	}
	model := porcupine.Model{Init: func() any { return 0 }, Step: func(state, input, _ any) (bool, any) {
		switch c := input.(call); {
		case c.kind == 'r':
			return state.(int) == c.a, state
		case c.kind == 'w':
			return true, c.b
		case state.(int) == c.a:
			return !c.wrong, c.b
		default:
			return c.wrong || c.unsure, state
		}
	}}
	return func() bool { return porcupine.CheckOperations(model, history) }
}

// BenchmarkAgainstPorcupine reports the whole check, shrinking included, as a multiple of Porcupine's verdict alone.
// DTPLAN_BENCH_HISTORIES may hold an absolute pattern of further cas-register histories.
func BenchmarkAgainstPorcupine(b *testing.B) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/anishathalye/porcupine").Output()
	require.NoError(b, err)
	etcd := filepath.Join(strings.TrimSpace(string(module)), "test_data/jepsen/etcd_*.log")
	b.Run("etcd", func(b *testing.B) { againstPorcupine(b, historiesAt(b, etcd)) })
	b.Run("generated", func(b *testing.B) { againstPorcupine(b, generatedHistories()) })
	if pattern := os.Getenv("DTPLAN_BENCH_HISTORIES"); pattern != "" {
		b.Run("yours", func(b *testing.B) { againstPorcupine(b, historiesAt(b, pattern)) })
	}
}

func historiesAt(b *testing.B, pattern string) (histories []*History) {
	paths, err := filepath.Glob(pattern)
	require.NoError(b, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(b, err)
		// One of Porcupine's files is empty.
		if len(text) > 0 {
			h, err := Read(text)
			require.NoError(b, err, path)
			histories = append(histories, h)
		}
	}
	require.NotEmpty(b, histories, "no history matches %s; give an absolute path", pattern)
	return histories
}

func generatedHistories() (histories []*History) {
	for seed := range uint64(20) {
		histories = append(histories, &History{ops: sorted(simulate(rand.New(rand.NewPCG(seed, 0)), "cas-register", 2000, 5, 60, 1000), byInvoke)})
	}
	return histories
}

func againstPorcupine(b *testing.B, histories []*History) {
	searches, legal := make([]func() bool, len(histories)), make([]bool, len(histories))
	for i, h := range histories {
		searches[i] = bare(h.ops)
	}
	var theirs, ours float64
	// Each side is timed over all the histories, as a single one may take less than the clock can tell.
	for b.Loop() {
		theirs += testtool.CPU(b, func() {
			for i, search := range searches {
				legal[i] = search()
			}
		})
		ours += testtool.CPU(b, func() {
			for i, h := range histories {
				result, err := Check(b.Context(), h, Options{Checker: "linearizable", Model: "cas-register"})
				require.NoError(b, err)
				require.Equal(b, legal[i], result.Verdict != "invalid")
			}
		})
	}
	b.ReportMetric(ours/theirs, "x-porcupine")
}

// BenchmarkScaling reports the cost of an operation, reading included, among a million as a multiple of that among 100,000,
// and of what encoding/json takes to decode its line.
func BenchmarkScaling(b *testing.B) {
	pairs := map[string]string{
		"no-lost-ack": "add # _; read _ [#]", "exactly-once": "send # _; apply # _", "at-least-once": "send # _; apply # _", "monotonic-reads": "read _ #; read _ #",
		"read-your-writes": "write # _; read _ #", "prefix-order": "read _ [1]; read _ [1,2]", "convergence": "read _ 1; read _ 1",
		"ledger": "transfer # _; read _ [#,-#]", "lease": "acquire _ _; release _ _", "tenant-isolation": "write # _; read _ #",
		"fairness": "get _ _; put # _", "slo": "get _ _; put # _",
	}
	for _, checker := range slices.Sorted(maps.Keys(pairs)) {
		b.Run(checker, func(b *testing.B) {
			generate := func(size int) (text []byte) {
				for i := range size {
					line := lines(fmt.Sprint("p", i/2%8, " ", 3_000_000*i, " ", 3_000_000*i+2_000_000, " ", strings.ReplaceAll(strings.Split(pairs[checker], ";")[i%2], "#", fmt.Sprint(i/2))))
					// Each read of one key would have to list every value so far.
					if checker == "no-lost-ack" {
						line = fmt.Appendf(nil, `{"key":%d,%s`, i/2, line[1:])
					}
					text = append(text, line...)
				}
				return text
			}
			check := func(text []byte) float64 {
				return testtool.CPU(b, func() { require.Regexp(b, "^valid", verdictOn(text, checker)) })
			}
			for b.Loop() {
				small, large := generate(100_000), check(generate(1_000_000))/10
				b.ReportMetric(large/check(small), "x-per-op-in-a-tenth")
				b.ReportMetric(large/testtool.CPU(b, func() { decodeLines(b, small) }), "x-encoding/json")
			}
		})
	}
}

// BenchmarkWithoutConcurrency reports the cost of an operation among 400,000 in a row as a multiple of that among 40,000.
// Linear time gives 1, and quadratic time 10.
func BenchmarkWithoutConcurrency(b *testing.B) {
	for _, model := range growingModels {
		b.Run(model, func(b *testing.B) {
			cost := func(size, times int) float64 {
				h := &History{ops: inARow(model, size)}
				return testtool.MeanCPU(b, times, func() {
					result, err := Check(b.Context(), h, Options{Checker: "linearizable", Model: model})
					require.NoError(b, err)
					require.Equal(b, "valid", result.Verdict)
				}) / float64(size)
			}
			for b.Loop() {
				b.ReportMetric(cost(400_000, 3)/cost(40_000, 30), "x-per-op-in-a-tenth")
			}
		})
	}
}

func decodeLines(b *testing.B, text []byte) {
	for line := range bytes.Lines(text) {
		var fields map[string]any
		if err := json.Unmarshal(line, &fields); err != nil {
			b.Fatal(err)
		}
	}
}
