package history

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lines turns "WHO INVOKE COMPLETE TYPE INPUT OUTPUT [timeout|error]; ..." into a history. WHO is process, node and tenant.
func lines(short string) []byte {
	var out []byte
	for line := range strings.SplitSeq(strings.ReplaceAll(short, "_", "null"), ";") {
		f := append(strings.Fields(line), "other")
		out = fmt.Appendf(out, `{"process":%q,"node":%[1]q,"tenant":%[1]q,"invoke":%s,"complete":%s,"type":%q,"input":%s,"output":%s,%q:true}`+"\n", f[0], f[1], f[2], f[3], f[4], f[5], f[6])
	}
	return out
}

var cases = []struct{ checker, history, want string }{
	{"linearizable", "a 1 2 write 1 _ timeout; b 5 6 read _ _; b 7 8 read _ 1.0", "valid"},
	{"linearizable", "a 1 2 write 1 _ error; b 7 8 read _ 1", "invalid: `read → 1` by process `b` cannot be explained; `null` would fit"},
	{"linearizable", "a 1 2 write 1 _ timeout", "unknown"},
	{"linearizable", "a 1 2 cas 1 _", "line 1: this cas's input is 1, not [old, new]"},
	{"no-lost-ack", "a 1 2 add 1 _; a 3 6 add 2 _; c 1 2 add 3 _ timeout; b 5 7 read _ [1]; b 8 9 read _ [2,1]", "valid"},
	{"no-lost-ack", "a 1 2 add 1 _; b 3 4 read _ [1]; a 5 6 add 2 _; b 7 8 read _ _ timeout", "unknown: No read began after 1 acknowledgement"},
	{"no-lost-ack", `a 1 2 add 1 _; b 3 4 read _ ["1"]`, `line 2: this read lists "1"`},
	{"no-lost-ack", "a 1 2 add 1 _; a 1 2 put 2 _; b 3 4 read _ [1]", "unknown: The checker does not know the type `put`"},
	{"linearizable", "a 1 2 write 1 _; a 3 4 read _ _ timeout", "unknown: Nothing could be judged"},
	{"linearizable", "a 1 2 write _ _; a 3 4 read _ _", "unknown: Every `input` and `output` is null"},
	{"linearizable", "a 1 _ write 1 _; a 3 _ read _ 2", "unknown: No operation has a `complete`"},
	{"linearizable", "a 7 7 write 1 _; a 7 7 write 2 _; a 7 7 read _ 1", "unknown: The clock is too coarse"},
	{"linearizable", "a 1 1 write 1 _; a 2 2 write 2 _; a 3 3 read _ 2", "valid"},
	{"linearizable", "a 1 2 cas [_,1] 0", "line 1: this cas's output is 0"},
	{"exactly-once", "a 1 2 send 1 _; b 3 4 apply 1 _; b 5 6 apply 1 _ timeout", "unknown: The `apply` of `1` on line 3 did not finish"},
	{"at-least-once", "a 1 2 send 1 _; a 1 2 send 2 _; a 1 2 send 3 _ timeout; b 3 4 apply 2 _; b 5 6 apply 1 _; b 7 8 apply 1 _", "valid"},
	{"at-least-once", "a 1 2 enqueue 1 _; a 3 4 enqueue 2 _; b 5 6 dequeue _ 2; b 7 8 dequeue _ 2; b 9 10 dequeue _ _", "invalid: `1` was acknowledged, and never delivered. Lost in all: 1 of 2"},
	{"at-least-once", "a 1 2 enqueue 1 _; b 5 6 dequeue _ _ timeout", "unknown: `1` was not seen to arrive"},
	{"at-least-once", `a 1 2 enqueue 1 _; b 5 6 dequeue _ {"id":1}`, "line 1: this enqueue has 1, where"},
	{"monotonic-reads", "a 1 2 read _ _; a 3 4 read _ _", "unknown"},
	{"convergence", "c 1 2 put 1 _; a 5 6 read _ 1; b 7 8 read _ 1; c 7 8 read _ _ error", "unknown: Node `c` was not read"},
	{"convergence", "a 1 2 put 1 _; a 5 6 read _ _; b 7 8 read _ _", "unknown: The `output` of every read is null"},
	{"ledger", "a 1 2 read _ _; a 3 4 read _ {}", "unknown"},
	{"lease", "a 1000 2000 acquire 30 _; b 3000 4000 acquire 30 _", "unknown: 2 of 2 leases had run out"},
	{"lease", "a 1 2 acquire _ _; b 3 4 acquire _ _ timeout", "unknown"},
	{"tenant-isolation", `a 1 2 write 1 _; b 1 2 write 2 _; b 3 4 read _ 2; b 5 6 read _ {"rows":[1]}`, "unknown: The read on line 4"},
	{"fairness", "a 0 10 get _ _; b 0 10 get _ _; b 9 _ get _ _", "unknown: Too many calls"},
	{"slo", "a 0 9000 get _ _", "unknown: Read as nanoseconds, the slowest call took"},
	{"slo", "a 1790000000000000 1790000009000000 get _ _", "unknown: The times look like microseconds"},
	{"no-lost-ack", "a 1 2 add 1 _; a 3 4 add 2 _; b 5 7 read _ [1,1]", "invalid: `2` was acknowledged"},
	{"no-lost-ack", "b 1 2 read _ []; a 3 4 add 1 _", "unknown"},
	{"exactly-once", "a 1 2 send 1 _; a 3 4 send 1 _; b 2 2 apply 1 _; a 5 6 send 2 _ timeout; a 7 8 send 3 _ timeout; b 9 9 apply 3 _", "valid"},
	{"exactly-once", "a 1 2 send 1 _; b 2 2 apply 1 _; b 3 3 apply 1 _", "invalid: `1` was applied 2 times"},
	{"exactly-once", "a 1 2 send 1 _", "invalid: `1` was acknowledged, and never applied"},
	{"exactly-once", "a 1 2 send 1 _ error; b 2 2 apply 1 _", "invalid: `1` was applied, though"},
	{"monotonic-reads", "a 1 2 read _ 9; b 3 4 read _ 1; a 5 6 read _ 10", "valid"},
	{"monotonic-reads", "a 1 2 read _ 9007199254740993; a 2 6 read _ 9007199254740992", "invalid: Process `a` read version"},
	{"read-your-writes", "a 1 2 write 1 _; a 3 4 write 2 _ timeout; a 5 6 read _ 1; b 7 8 read _ _", "valid"},
	{"read-your-writes", "a 1 2 write 1 _; a 5 6 read _ _", "invalid: Process `a` read version `null` after it had written"},
	{"prefix-order", `a 1 2 read _ [1,"x,y"]; b 3 4 read _ [1]`, "valid"},
	{"prefix-order", "a 1 2 read _ [1,2]; b 3 4 read _ [1,23]", "invalid: Two reads disagree at offset 1"},
	{"convergence", `a 1 2 put 1 _; b 3 4 read _ _; a 5 6 read _ {"x":1,"y":2}; b 7 8 read _ {"y":2,"x":1}`, "valid"},
	{"convergence", "a 1 2 put 1 _; a 5 6 read _ 1; b 7 8 read _ _", "invalid: After the last write, node `a` has `1`"},
	{"convergence", "a 1 2 put 1 _ timeout; a 5 6 read _ _; b 7 8 read _ 1", "unknown"},
	{"convergence", "a 1 2 put 1 _ timeout; b 3 4 read _ 1; a 5 6 read _ _; b 7 8 read _ 1", "invalid"},
	{"convergence", "c 0 0 read _ _; a 1 2 put 1 _; a 5 6 read _ 1; b 7 8 read _ 1", "unknown: Node `c` was not read"},
	{"ledger", `a 1 2 read _ [0.1,0.2]; a 3 4 read _ {"x":"0.3","y":0}`, "valid"},
	{"ledger", "a 1 2 read _ [5,5]; a 3 4 read _ [5,4.5]", "invalid: The balances add up to 9.5, not 10"},
	{"ledger", "a 1 2 read _ [5,5]", "unknown"},
	{"lease", "a 1 2 acquire 10 _; b 3 4 acquire 10 false; a 5 6 use _ _; b 10 12 acquire 10 _; b 13 20 release _ _; a 14 15 acquire _ _", "valid"},
	{"lease", "a 1 2 acquire 10 _; a 5 6 renew 10 _; b 12 13 acquire 10 _", "invalid: Process `b` was granted the lease while process `a`"},
	{"lease", "a 1 2 acquire 10 _; b 12 13 acquire 10 _; a 14 15 use _ _", "invalid: Process `a` used the lease after"},
	{"lease", "a 1 2 acquire 10 _; b 12 13 acquire 10 _; a 12 30 use _ _; a 31 32 use _ false", "valid"},
	{"lease", "a 1 2 acquire _ _; a 3 4 release _ _ timeout; b 12 13 acquire _ _", "valid"},
	{"tenant-isolation", "a 1 2 write 1 _; b 1 2 write 2 _; b 3 4 read _ [2]", "valid"},
	{"tenant-isolation", "a 1 2 write 1 _; b 1 2 write 2 _; b 3 4 read _ [2,1]", "invalid: Tenant `b` read `1`, which tenant `a` wrote"},
	{"tenant-isolation", "a 1 2 write 1 _; b 3 4 read _ []", "unknown: No tenant ever read"},
	{"fairness", "a 0 10 get _ _; a 0 1 get _ _ error; b 0 30 get _ _", "valid"},
	{"fairness", "a 0 10 get _ _; b 0 31 get _ _", "invalid: Tenant `b` has a p95"},
	{"fairness", "a 0 10 get _ _; b 0 1 get _ _ error", "invalid: Tenant `b` was starved"},
	{"slo", "a 0 499000000 get _ _", "valid"},
	{"slo", "a 0 500000000 get _ _", "invalid: Against `p99 < 500ms AND error_rate < 1%`, p99 was 500ms"},
	{"slo", "a 0 1 get _ _; a 2 3 get _ _ timeout", "invalid"},
	{"transactions", `a 0 1 txn [["w","x",1]] _`, "unknown"},
}

func verdictOn(text []byte, checker string) string {
	h, err := Read(text)
	if err != nil {
		return err.Error()
	}
	result, err := Check(context.Background(), h, Options{Checker: checker, Timeout: 1e10, SLO: map[string]string{"slo": "p99 < 500ms and error rate < 1%"}[checker]})
	if err != nil {
		return err.Error()
	}
	return result.Verdict + ": " + result.Reason
}

func startsWith(t *testing.T, want, got string, about any) {
	t.Helper()
	assert.Equal(t, want, got[:min(len(got), len(want))], "%s\n%s", about, got)
}

func TestCheckers(t *testing.T) {
	tried := map[string]bool{}
	for _, c := range cases {
		tried[c.checker] = true
		startsWith(t, c.want, verdictOn(lines(c.history), c.checker), c.history)
		if c.want == "valid" {
			declared := append(lines(c.history), `{"fault":"partition","landed":true}`...)
			startsWith(t, "unknown: No violation was found, but", verdictOn(declared, c.checker), c.history)
			startsWith(t, "valid", verdictOn(append(declared, `{"fault":"partition","landed":true,"evidence":"3 dropped"}`...), c.checker), c.history)
		}
		startsWith(t, "unknown: The history has no client", verdictOn(nil, c.checker), c.checker)
	}
	assert.Len(t, tried, len(checkers))
}

var files = map[string]string{
	"; a comment\n[{:type :invoke :f :write :value 1 :process 0} #jepsen.history.Op{:type :info, :process :nemesis, :f :start, :value {[1] #{2/3 \"\n\"}}}" +
		"{:type :ok :f :write :value 1 :process 0} {:type :invoke :f :read :process 1} {:type :ok :f :read :value 1N :process 1}]": "valid",
	`[{"type":"invoke","f":"write","value":[7,1],"process":0},{"type":"ok","f":"write","value":[7,1],"process":0},
	  {"type":"invoke","f":"read","value":[7,null],"process":0},{"type":"ok","f":"read","value":[7,null],"process":0}]`: "invalid: `read → null` by process `0` on key `7`",
	"0\t:invoke\t:write\t3\n0\t:info\t:write\t:timed-out\n1\t:invoke\t:read\tnil\n1\t:ok\t:read\t3\n":                  "valid",
	`{"type":"Read","invoke":"2026-03-01T12:00:00Z","complete":"2026-03-01 13:00:01.5+01:00","output":1,"error":null}`: "invalid",
	`{"type":"read","invoke":1.25,"complete":1.5}`:                                                                     "line 1: the times have fractions",
	`{"type":"read","invoke":5,"complete":4}`:                                                                          "line 1: it completes at 4, before",
	"{\"fault\":\"x\"}\n\n{\"type\":\"read\",\"inv":                                                                    "line 3: the file ends within",
	"{\"fault\":\"x\"}\n}":            "after line 1: the brackets",
	`{"type":"read"}`:                 `line 1: an operation needs "type" and "invoke"`,
	"{:type :ok :f :read :process 1}": "line 1: process 1 completes a call",
	"id,type\n1,read":                 "it starts with",
	strings.Repeat("[", 1000):         "line 1: values are nested",
}

func TestFormats(t *testing.T) {
	for text, want := range files {
		startsWith(t, want, verdictOn([]byte(text), "linearizable"), text)
	}
}

func TestDataUnderAnotherNameIsRefused(t *testing.T) {
	for _, c := range cases {
		if c.want != "valid" && !strings.HasPrefix(c.want, "invalid") || strings.Contains(c.history, "error") {
			continue
		}
		checker, err := Options{Checker: c.checker}.checker()
		require.NoError(t, err)
		for field, kinds := range map[string][]string{`"input"`: checker.inputs, `"output"`: checker.outputs} {
			if slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(c.history, " "+kind+" ") }) {
				renamed := bytes.ReplaceAll(lines(c.history), []byte(field), []byte(`"payload"`))
				assert.Regexp(t, `^line \d+: this \w+ has no `+field, verdictOn(renamed, c.checker), c.history)
			}
		}
	}
	const add, read = `{"invoke":1,"complete":2,"type":"add","input":1`, `{"invoke":3,"complete":4,"type":"read"`
	for text, want := range map[string]string{
		add + "}" + read + `,"seen":[]}`:                                   `line 1: this read has no "output", which the checker needs; if that is its "seen"`,
		add + "}" + read + `,"output":[1]}` + read + `,"result":[]}`:       `line 1: this read has "result" and no "output"`,
		add + "}" + read + `,"output":[1],"took":5}` + read + `,"took":5}`: "invalid",
		add + `,"status":503}` + read + `,"output":[]}`:                    `line 1: this add counts as a success, though its "status"`,
		add + `,"error":0}` + read + `,"output":[]}`:                       "invalid",
		add + `,"error":"<nil>"}` + read + `,"output":[]}`:                 "invalid",
		add + `,"error":14}` + read + `,"output":[]}`:                      "unknown",
	} {
		startsWith(t, want, verdictOn([]byte(text), "no-lost-ack"), text)
	}
	startsWith(t, `line 1: this read counts as a success, though its "ok"`, verdictOn([]byte(read+`,"ok":false}`), "slo"), "slo")
}

func TestACallWithoutAnAnswerHasNoLatency(t *testing.T) {
	h, err := Read(lines("a 0 1000000 get _ _; a 2000000 _ get _ _"))
	require.NoError(t, err)
	for objective, want := range map[string]string{"p50 < 500ms": "valid", "p99 < 500ms": "unknown", "latency < 500ms": "unknown"} {
		result, err := Check(t.Context(), h, Options{Checker: "slo", SLO: objective})
		require.NoError(t, err)
		assert.Equal(t, want, result.Verdict, objective)
	}
}

func TestAFaultMayCarryTimes(t *testing.T) {
	h, err := Read([]byte(`{"invoke":1,"complete":2,"fault":"pause","landed":true,"evidence":"b took over"}`))
	require.NoError(t, err)
	assert.Empty(t, h.ops)
	assert.True(t, h.faults[0].Landed)
}

func TestForElle(t *testing.T) {
	h, err := Read(lines(`a 1 2 txn [["append","x",1]] _ timeout; a 2 4 txn [["r","x",_]] [["r","x",[1]]]; a 5 6 txn [["append","x",2]] _ error`))
	require.NoError(t, err)
	edn, model, err := ForElle(h)
	require.NoError(t, err)
	assert.Equal(t, "list-append", model)
	assert.Equal(t, `{:index 0, :time 0, :type :invoke, :process 0, :f :txn, :value [[:append "x" 1]]}
{:index 1, :time 1, :type :invoke, :process 1, :f :txn, :value [[:r "x" nil]]}
{:index 2, :time 1, :type :info, :process 0, :f :txn, :value [[:append "x" 1]]}
{:index 3, :time 3, :type :ok, :process 1, :f :txn, :value [[:r "x" [1]]]}
{:index 4, :time 4, :type :invoke, :process 1, :f :txn, :value [[:append "x" 2]]}
{:index 5, :time 5, :type :fail, :process 1, :f :txn, :value [[:append "x" 2]]}
`, string(edn))
	back, err := Read(edn)
	require.NoError(t, err)
	assert.Equal(t, h.ops[1].output, back.ops[1].output)
}

func FuzzCheck(f *testing.F) {
	for text := range files {
		f.Add([]byte(text))
	}
	for _, c := range cases {
		f.Add(lines(c.history))
	}
	f.Fuzz(func(_ *testing.T, text []byte) {
		h, err := Read(text)
		if err != nil {
			return
		}
		_, _, _ = ForElle(h)
		for _, checker := range Checkers() {
			_, _ = Check(context.Background(), h, Options{Checker: checker, Timeout: 1e9, SLO: map[string]string{"slo": "p99 < 1s"}[checker]})
		}
	})
}
