package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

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

// cost is what one run of a program took, with the programs that it started.
type cost struct {
	cpu, wall time.Duration
	megabytes float64
}

func measure(b *testing.B, dir string, argv ...string) cost {
	b.Helper()
	var stderr strings.Builder
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, io.Discard, &stderr
	start := time.Now()
	require.NoError(b, cmd.Run(), "%v: %s", argv, &stderr)
	return cost{cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), time.Since(start), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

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

// benchRepository is the Go repository that DTPLAN_BENCH_REPO names, or else a generated one.
func benchRepository(b *testing.B) string {
	if dir := os.Getenv("DTPLAN_BENCH_REPO"); dir != "" {
		return dir
	}
	return generated(b, 1, 2, 3)
}

func planCommit(b *testing.B, dir, commit string) cost {
	return measure(b, dir, "dtplan", "plan", "--base", commit+"^", "--head", commit, "--format", "json")
}

// ratios reports the median of ours over theirs, each pair having been taken back to back.
type ratios struct{ cpu, wall, megabytes []float64 }

func (r *ratios) add(ours, theirs cost) {
	r.cpu, r.wall = append(r.cpu, ours.cpu.Seconds()/theirs.cpu.Seconds()), append(r.wall, ours.wall.Seconds()/theirs.wall.Seconds())
	r.megabytes = append(r.megabytes, ours.megabytes)
}

func (r *ratios) report(b *testing.B) {
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(r.cpu), "cpu-ratio")
	b.ReportMetric(slices.Max(r.cpu), "worst-cpu-ratio")
	b.ReportMetric(median(r.wall), "wall-ratio")
	b.ReportMetric(slices.Max(r.megabytes), "peak-MB")
}

// BenchmarkPlanChange compares each of the last 30 commits that touch Go source with git archive.
func BenchmarkPlanChange(b *testing.B) {
	dir := benchRepository(b)
	commits := strings.Fields(benchGit(b, dir, "log", "--first-parent", "--min-parents=1", "-n30", "--format=%H", "--", "*.go", ":!*_test.go"))
	var r ratios
	for b.Loop() {
		for _, commit := range commits {
			r.add(planCommit(b, dir, commit), measure(b, dir, "git", "archive", commit))
		}
	}
	r.report(b)
}

// BenchmarkPlanProject compares a project's plan with gofmt -l on the same files.
func BenchmarkPlanProject(b *testing.B) {
	checkout := b.TempDir()
	benchGit(b, ".", "clone", "-q", "--shared", benchRepository(b), checkout)
	var r ratios
	for b.Loop() {
		r.add(measure(b, checkout, "dtplan", "plan", "--project", "--format", "json"), measure(b, checkout, "gofmt", "-l", "."))
	}
	r.report(b)
}

// BenchmarkPlanTenfold compares a change to 100 packages with one to 10.
func BenchmarkPlanTenfold(b *testing.B) {
	dir := generated(b, 10, 100)
	var r ratios
	for b.Loop() {
		r.add(planCommit(b, dir, "HEAD"), planCommit(b, dir, "HEAD^"))
	}
	r.report(b)
}
