package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The generated project has about as many files and lines as etcd.
const (
	benchPackages = 120
	benchFiles    = 5
	benchTypes    = 12
)

const benchType = `
// Store%[1]d is safe for concurrent use.
type Store%[1]d struct {
	mu      sync.Mutex
	entries map[string][]byte
	changes chan string
	log     *os.File
}

// Put never blocks a reader.
func (s *Store%[1]d) Put(key string, value []byte) error {
	if _, err := s.log.Write(value); err != nil {
		return fmt.Errorf("writing %%s: %%w", key, err)
	}
	s.mu.Lock()
	s.entries[key] = value
	%[2]s
	return s.log.Sync()
}

func (s *Store%[1]d) Get(key string) ([]byte, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	value, found := s.entries[key]
	return value, found
}
`

const benchTest = `
func TestStore%[1]d(t *testing.T) {
	s := &Store%[1]d{entries: map[string][]byte{}, changes: make(chan string, 9)}
	for _, key := range []string{"a", "b", "c"} {
		if err := s.Put(key, []byte(key)); err != nil {
			t.Fatal(err)
		}
		if value, found := s.Get(key); !found || string(value) != key {
			t.Errorf("got %%q for %%q", value, key)
		}
	}
}
`

func benchGit(b *testing.B, dir string, args ...string) string {
	b.Helper()
	out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=b", "-c", "user.email=b@example.com"}, args...)...).Output()
	require.NoError(b, err, args)
	return string(out)
}

// generated makes a project, and commits that each bring a risk into that many packages, one file each.
func generated(b *testing.B, changes ...int) string {
	dir := b.TempDir()
	write := func(pkg, file int, steps string) {
		code := fmt.Sprintf("package p%d\n\nimport (\n\t\"fmt\"\n\t\"os\"\n\t\"sync\"\n)\n", pkg)
		tests := fmt.Sprintf("package p%d\n\nimport \"testing\"\n", pkg)
		for i := range benchTypes {
			code += fmt.Sprintf(benchType, file*100+i, steps)
			tests += fmt.Sprintf(benchTest, file*100+i)
			steps = "s.mu.Unlock()\n\ts.changes <- key"
		}
		name := filepath.Join(dir, fmt.Sprintf("p%d/f%d", pkg, file))
		require.NoError(b, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(b, os.WriteFile(name+".go", []byte(code), 0o666))
		require.NoError(b, os.WriteFile(name+"_test.go", []byte(tests), 0o666))
	}
	commit := func() {
		benchGit(b, dir, "add", "-A")
		benchGit(b, dir, "commit", "-qm", "change")
	}
	benchGit(b, dir, "init", "-q")
	require.NoError(b, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/large\n"), 0o666))
	for i := range benchPackages * benchFiles {
		write(i/benchFiles, i%benchFiles, "s.mu.Unlock()\n\ts.changes <- key")
	}
	commit()
	for file, packages := range changes {
		for pkg := range packages {
			write(pkg, file, "s.changes <- key\n\ts.mu.Unlock()")
		}
		commit()
	}
	benchGit(b, dir, "gc", "-q")
	return dir
}

// benchRepository is the repository that DTPLAN_BENCH_REPO names, or else a generated one.
func benchRepository(b *testing.B) string {
	if dir := os.Getenv("DTPLAN_BENCH_REPO"); dir != "" {
		return dir
	}
	return generated(b, 1, 2, 3)
}

func planCommit(b *testing.B, dir, commit string) cost {
	return measure(b, dir, "dtplan", "plan", "--base", commit+"^", "--head", commit, "--format", "json")
}

func isGoModule(b *testing.B, dir string) bool {
	return benchGit(b, dir, "ls-tree", "HEAD", "go.mod") != ""
}

// BenchmarkPlanChange compares each of the last 30 commits that touch source with git archive.
func BenchmarkPlanChange(b *testing.B) {
	dir, source := benchRepository(b), []string{"*.go", ":!*_test.go"}
	if !isGoModule(b, dir) {
		source = append(source, "*.py", "*.js", "*.ts", "*.rs", "*.java")
	}
	commits := strings.Fields(benchGit(b, dir, append([]string{"log", "--first-parent", "--min-parents=1", "-n30", "--format=%H", "--"}, source...)...))
	require.NotEmpty(b, commits, "%s has no change to source in its history", dir)
	var r ratios
	for b.Loop() {
		for _, commit := range commits {
			r.add(planCommit(b, dir, commit), measure(b, dir, "git", "archive", commit))
		}
	}
	r.report(b, "git-archive")
}

// BenchmarkPlanProject compares a project's plan with gofmt -l on the same files or, in another language, with git archive.
func BenchmarkPlanProject(b *testing.B) {
	checkout := b.TempDir()
	benchGit(b, ".", "clone", "-q", "--shared", benchRepository(b), checkout)
	// gofmt exits with 2, once it has read every file, if one does not parse. Many projects keep such files as test data.
	name, peer := "gofmt", []string{"sh", "-c", "gofmt -l . || [ $? = 2 ]"}
	if !isGoModule(b, checkout) {
		name, peer = "git-archive", []string{"git", "archive", "HEAD"}
	}
	var r ratios
	for b.Loop() {
		r.add(measure(b, checkout, "dtplan", "plan", "--project", "--format", "json"), measure(b, checkout, peer...))
	}
	r.report(b, name)
}

// BenchmarkPlanTenfold compares a change to 100 packages with one to 10.
func BenchmarkPlanTenfold(b *testing.B) {
	dir := generated(b, 10, 100)
	var r ratios
	for b.Loop() {
		r.add(planCommit(b, dir, "HEAD"), planCommit(b, dir, "HEAD^"))
	}
	r.report(b, "a-tenth")
}
