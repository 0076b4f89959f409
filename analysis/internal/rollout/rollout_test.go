package rollout

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis/internal/changetest"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
)

var update = flag.Bool("update", false, "rewrite what the fixtures expect")

func outcome(t testing.TB, c *changetest.Change) string {
	findings, skipped := Check(c.Open(t))
	var out strings.Builder
	for _, f := range findings {
		out.WriteString(changetest.Told(t, f))
	}
	for _, s := range skipped {
		fmt.Fprintf(&out, "skipped %s: %s\n", s.File, s.Reason)
	}
	return out.String()
}

func TestFixtures(t *testing.T) {
	for _, c := range changetest.Load(t, "testdata") {
		t.Run(c.Name, func(t *testing.T) {
			got := outcome(t, c)
			c.Expect(t, got, *update)
			require.Equal(t, strings.HasSuffix(c.Name, "-miss"), got == "")
			require.Equal(t, got, outcome(t, c.SavedOnWindows()))
			require.Empty(t, strings.Split(outcome(t, c.Undone()), "skipped")[0], "a change that changes nothing")
		})
	}
}

func TestEveryRuleHasAHit(t *testing.T) {
	var hit []string
	for _, c := range changetest.Load(t, "testdata") {
		hit = append(hit, strings.Fields(c.Want)...)
	}
	rules, err := os.ReadFile(filepath.Join("..", "..", "..", "catalog", "rules", "rollout.yaml"))
	require.NoError(t, err)
	for line := range strings.Lines(string(rules)) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "- name: "); ok {
			require.True(t, slices.Contains(hit, name), name)
		}
	}
}

func TestAColumnOfAnotherTableIsNoUse(t *testing.T) {
	base := fstest.MapFS{"store.go": {Data: []byte("package a\nconst a = `SELECT serial FROM orders`\nconst b = `SELECT name FROM users`\n")}}
	head := fstest.MapFS{
		"store.go":           {Data: []byte("package a\nconst a = `SELECT key FROM orders`\nconst b = `SELECT name FROM users`\n")},
		"migrations/2_a.sql": {Data: []byte("ALTER TABLE orders DROP serial;\nALTER TABLE users DROP serial;\n")},
	}
	paths := []string{"migrations/2_a.sql", "store.go"}
	before, after := source.OpenPair(t.Context(), base, head, paths)
	findings, _ := Check(before, after, paths)
	confidence := map[string]report.Confidence{}
	for _, f := range findings {
		confidence[f.Subjects[0]] = f.Entry.Level
	}
	require.Equal(t, map[string]report.Confidence{"orders.serial": report.High, "users.serial": report.Low}, confidence)
}

func fuzzFile(f *testing.F, file string, seeds ...string) {
	for i, seed := range seeds {
		f.Add(seed, seeds[(i+1)%len(seeds)])
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		outcome(t, changetest.Of(file, before, after))
	})
}

func FuzzSQL(f *testing.F) {
	fuzzFile(f, "migrations/1_a.sql", "ALTER TABLE {{.S}}.a ADD b int NOT NULL, DROP `c`; -- +goose Down\n",
		`DO $$ BEGIN ALTER TABLE [a] RENAME "b" TO c; END $$; CREATE UNIQUE INDEX ON a (b); SELECT 'it\'s' /* x */`)
}

func FuzzProto(f *testing.F) {
	fuzzFile(f, "a.proto", "message A { optional int32 a = 1; map<string, A> m = 2; reserved 3; }",
		"message A { oneof o { string a = 1; } optional group G = 3 {} } enum E { Z = 0; } service S { rpc M(A) returns (stream A); }")
}

func FuzzYAMLSettings(f *testing.F) {
	fuzzFile(f, "a.yaml", "a: {timeout: 5s, acks: all}\nl: [--retries=1, {name: x, value: 2}]", "a: &a {timeout: 1s, acks: 0}\nb: *a\n---\n{{ end }}")
}

func FuzzLineSettings(f *testing.F) {
	fuzzFile(f, "a.conf", "[a]\nb {\n replicas = 3 # c\n}\ns = '''\n'''", "[a]\nb {\n replicas: 1;\n}\n}\nappendfsync no")
}
