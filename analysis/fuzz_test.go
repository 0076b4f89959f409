package analysis

import (
	"strings"
	"testing"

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

// FuzzPlan takes each language through everything that reads a tree: rules, claims, coverage, hygiene and skeletons.
func FuzzPlan(f *testing.F) {
	for i, c := range longFiles {
		whole := func(part string) string { return c.start + "\n" + strings.ReplaceAll(part, "#", "1") + "\n" + c.end }
		f.Add(uint8(i), whole(c.before), whole(c.after))
	}
	f.Add(uint8(0), safeHub, riskyHub+"// dtplan:ignore send-under-lock one reader\n")
	f.Fuzz(func(t *testing.T, which uint8, before, after string) {
		file := longFiles[int(which)%len(longFiles)].file
		sides := func(text string) files {
			return files{file: text, "tests/" + strings.Replace(file, ".go", "_test.go", 1): text}
		}
		for _, h := range plan(t, request(sides(before), sides(after))).Hypotheses {
			require.NotEmpty(t, h.Evidence)
			require.NotEmpty(t, h.Claims)
		}
	})
}
