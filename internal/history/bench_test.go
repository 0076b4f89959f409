//go:build unix

package history

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"
)

// cpu is the processor time that work takes, in seconds. Other programs disturb it less than the wall clock.
func cpu(b *testing.B, work func()) float64 {
	used := func() float64 {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
	}
	runtime.GC()
	start := used()
	work()
	return used() - start
}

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
// DTPLAN_BENCH_HISTORIES may hold a pattern of cas-register histories to use instead of generated ones.
func BenchmarkAgainstPorcupine(b *testing.B) {
	var histories []*History
	paths, err := filepath.Glob(os.Getenv("DTPLAN_BENCH_HISTORIES"))
	require.NoError(b, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(b, err)
		h, err := Read(text)
		require.NoError(b, err)
		histories = append(histories, h)
	}
	for seed := uint64(0); len(paths) == 0 && seed < 20; seed++ {
		histories = append(histories, &History{ops: sorted(simulate(rand.New(rand.NewPCG(seed, 0)), "cas-register", 2000, 5, 60, 1000), byInvoke)})
	}
	searches, legal := make([]func() bool, len(histories)), make([]bool, len(histories))
	for i, h := range histories {
		searches[i] = bare(h.ops)
	}
	var theirs, ours float64
	// Each side is timed over all the histories, as a single one may take less than the clock can tell.
	for b.Loop() {
		theirs += cpu(b, func() {
			for i, search := range searches {
				legal[i] = search()
			}
		})
		ours += cpu(b, func() {
			for i, h := range histories {
				result, err := Check(b.Context(), h, Options{Checker: "linearizable", Model: "cas-register"})
				require.NoError(b, err)
				require.Equal(b, legal[i], result.Verdict != "invalid")
			}
		})
	}
	b.ReportMetric(ours/theirs, "x-porcupine")
}

// BenchmarkScaling reports the cost of an operation, reading included, among a million as a multiple of that among 100,000.
func BenchmarkScaling(b *testing.B) {
	for checker, pair := range map[string]string{
		"no-lost-ack": "add # _; read _ [#]", "exactly-once": "send # _; apply # _", "monotonic-reads": "read _ #; read _ #",
		"read-your-writes": "write # _; read _ #", "prefix-order": "read _ [1]; read _ [1,2]", "convergence": "read _ 1; read _ 1",
		"ledger": "transfer # _; read _ [#,-#]", "lease": "acquire _ _; release _ _", "tenant-isolation": "write # _; read _ #",
		"fairness": "get _ _; put # _", "slo": "get _ _; put # _",
	} {
		b.Run(checker, func(b *testing.B) {
			cost := func(size int) float64 {
				var text []byte
				for i := range size {
					line := lines(fmt.Sprint("p", i/2%8, " ", 3*i, " ", 3*i+2, " ", strings.ReplaceAll(strings.Split(pair, ";")[i%2], "#", fmt.Sprint(i/2))))
					// Each read of one key would have to list every value so far.
					if checker == "no-lost-ack" {
						line = fmt.Appendf(nil, `{"key":%d,%s`, i/2, line[1:])
					}
					text = append(text, line...)
				}
				return cpu(b, func() { require.Regexp(b, "^valid", verdictOn(text, checker)) }) / float64(size)
			}
			for b.Loop() {
				small, large := cost(100_000), cost(1_000_000)
				b.ReportMetric(large/small, "x-per-op")
				b.ReportMetric(large*1e6, "cpu-s/million")
			}
		})
	}
}
