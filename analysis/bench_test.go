package analysis

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// longFiles are files of many like parts, all of which a change edits. A # stands for the part's number.
var longFiles = []struct{ name, file, start, before, after, end string }{
	{"go-functions", "a.go", goType, "func (s *S) F#() { s.mu.Lock(); s.n++; s.mu.Unlock(); s.c <- # }", "func (s *S) F#() { s.mu.Lock(); s.n++; s.c <- #; s.mu.Unlock() }", ""},
	{"go-statements", "a.go", goType + "func (s *S) F() {", "if s.n > # { s.mu.Lock(); s.n = 0; s.mu.Unlock() }", "if s.n > # { s.mu.Lock(); s.n = 1; s.mu.Unlock() }", "}"},
	{"python", "a.py", "class S:", "    def f#(self):\n        with self.lock:\n            self.n += 1", "    def f#(self):\n        with self.lock:\n            self.n += 2", ""},
	{"typescript", "a.ts", "class S {", "async f#() { await this.db.save(0); this.n = #; }", "async f#() { await this.db.save(1); this.n = #; }", "}"},
	{"rust", "a.rs", "impl S {", "fn f#(&self) { let g = self.m.lock().unwrap(); self.tx.send(0); }", "fn f#(&self) { let g = self.m.lock().unwrap(); self.tx.send(1); }", "}"},
	{"java", "A.java", "class A { int n;", "synchronized void f#() { n += 1; }", "synchronized void f#() { n += 2; }", "}"},
	{"sql", "migrations/1_a.sql", "", "", "ALTER TABLE t# ADD c# int NOT NULL;", ""},
	{"protobuf", "a.proto", `syntax = "proto3";`, "message M# { int32 a = 1; }", "message M# { int32 a = 2; }", ""},
	{"yaml", "a.yaml", "", "s#_timeout: 60s", "s#_timeout: 1s", ""},
}

const goType = "package a\nimport \"sync\"\ntype S struct { mu sync.Mutex; c chan int; n int }\n"

// BenchmarkLongFile compares a change to 2,000 parts of one file with a change to 200.
func BenchmarkLongFile(b *testing.B) {
	for _, c := range longFiles {
		side := func(part string, parts int) files {
			var text strings.Builder
			for i := range parts {
				text.WriteString(strings.ReplaceAll(part, "#", fmt.Sprint(i)) + "\n")
			}
			return files{c.file: c.start + "\n" + text.String() + c.end}
		}
		b.Run(c.name, func(b *testing.B) {
			took := func(parts int) time.Duration {
				r, start := request(side(c.before, parts), side(c.after, parts)), time.Now()
				p, err := Plan(b.Context(), r)
				require.NoError(b, err)
				require.Empty(b, p.Skipped)
				return time.Since(start)
			}
			// The first plan also loads the catalog.
			took(1)
			var small, large time.Duration
			for b.Loop() {
				small, large = small+took(200), large+took(2000)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(large.Seconds()/small.Seconds(), "wall-ratio")
		})
	}
}
