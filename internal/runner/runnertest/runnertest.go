// Package runnertest traces small projects, kept as text archives, with the real test frameworks.
//
// An archive's comment may hold these lines. Its file "want" is the result, and the others are the project.
//
//	run: SHELL    is run first, and its output is the log to start from
//	test: NAME    is --test
//	command: ...  is the command, split at spaces
//	env: A=B      is added to the environment
//	without: ...  lists abilities to take from the runners, where trying them is slow and another archive's subject
package runnertest

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/all"
	"github.com/org/dtplan-action/internal/trace"
)

var update = flag.Bool("update", false, "rewrite the expected results in the archives")

// The budget only bounds a hang, so that a loaded machine gets the same result.
const budget = 20 * time.Minute

// Project is an archive on disk.
type Project struct {
	Dir string
	Env []string

	path    string
	archive *txtar.Archive
}

// Unpack writes an archive's project into a new directory.
func Unpack(t *testing.T, path string) *Project {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	p := &Project{Dir: filepath.Join(dir, "project"), Env: os.Environ(), path: path, archive: archive}
	for _, file := range archive.Files {
		if name := filepath.Join(p.Dir, file.Name); file.Name != "want" {
			require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
			require.NoError(t, os.WriteFile(name, file.Data, 0o644))
		}
	}
	return p
}

// Each runs a parallel subtest for each archive that matches the pattern.
func Each(t *testing.T, pattern string, test func(*testing.T, *Project)) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			test(t, Unpack(t, path))
		})
	}
}

// Settings returns the values of one kind of line in the archive's comment.
func (p *Project) Settings(name string) []string {
	var values []string
	for line := range strings.Lines(string(p.archive.Comment)) {
		if value, ok := strings.CutPrefix(line, name+": "); ok {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

// Shell runs a line in the project and returns its output, whatever its status.
func (p *Project) Shell(t *testing.T, line string) []byte {
	t.Helper()
	ran, err := proc.Run(t.Context(), proc.Command{Args: proc.Shell(line), Dir: p.Dir, Env: slices.Concat(p.Env, p.Settings("env"))})
	require.NoError(t, err)
	return ran.Output
}

// InCopy returns a target as the engine would give it to a runner.
func InCopy(t *testing.T, target runner.Target) runner.Target {
	t.Helper()
	target.Scratch = t.TempDir()
	files, err := scratch.New(t.Context(), target.Scratch, scratch.Source{Root: target.Root, Env: target.Env})
	require.NoError(t, err)
	t.Cleanup(files.Close)
	return target.In(files)
}

// Open opens the project as a suite, for tests that set the conditions themselves.
func (p *Project) Open(t *testing.T, r runner.Runner, pkg string, patch map[string][]byte) runner.Suite {
	t.Helper()
	target := InCopy(t, runner.Target{Root: p.Dir, Dir: p.Dir, Package: pkg, Patch: patch,
		Command: strings.Fields(strings.Join(p.Settings("command"), "")), Env: slices.Concat(p.Env, p.Settings("env"))})
	if len(patch) > 0 && !r.Overlays {
		var err error
		target, err = target.Patched(t.Context())
		require.NoError(t, err)
		t.Cleanup(target.Files.Close)
	}
	suite, err := r.Open(t.Context(), target)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, suite.Close()) })
	return suite
}

// Trace traces the project, checks that its files are as they were, and compares the result with "want".
func (p *Project) Trace(t *testing.T) {
	t.Helper()
	request := trace.Request{Dir: p.Dir, Env: slices.Concat(p.Env, p.Settings("env")), Budget: budget,
		Test: strings.Join(p.Settings("test"), ""), Command: strings.Fields(strings.Join(p.Settings("command"), ""))}
	for _, line := range p.Settings("run") {
		request.Logs = append(request.Logs, trace.Log{Name: "log", Data: p.Shell(t, line)})
	}
	for _, r := range all.Runners {
		r.Abilities = slices.DeleteFunc(slices.Clone(r.Abilities), func(a runner.Ability) bool {
			return slices.Contains(strings.Fields(strings.Join(p.Settings("without"), " ")), string(a))
		})
		request.Runners = append(request.Runners, r)
	}
	before := p.files(t)
	traced, err := trace.Run(t.Context(), request)
	require.NoError(t, err)
	after := p.files(t)
	if len(request.Logs) == 0 && request.Test == "" {
		// The wrapped command leaves its caches, as it does without dtplan.
		maps.DeleteFunc(after, func(path, _ string) bool { _, was := before[path]; return !was && cached.MatchString(path) })
	}
	require.Equal(t, before, after, "a trace must leave the project alone")
	p.Want(t, summary(traced))
}

var cached = regexp.MustCompile(`(?:^|/)(?:target|node_modules|\.pytest_cache)(?:/|$)`)

func (p *Project) files(t *testing.T) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(p.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(p.Dir, path))
		files[path] = string(data)
		return err
	}))
	return files
}

// Want compares text with the archive's file "want", in which "…" stands for any text within a line.
func (p *Project) Want(t *testing.T, got string) {
	t.Helper()
	got = strings.ReplaceAll(got, p.Dir, "$DIR")
	i := slices.IndexFunc(p.archive.Files, func(f txtar.File) bool { return f.Name == "want" })
	if i < 0 {
		i, p.archive.Files = len(p.archive.Files), append(p.archive.Files, txtar.File{Name: "want"})
	}
	want := string(p.archive.Files[i].Data)
	switch {
	case regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + "$").MatchString(got):
	case *update:
		p.archive.Files[i].Data = []byte(got)
		require.NoError(t, os.WriteFile(p.path, txtar.Format(p.archive), 0o644))
	default:
		require.Equal(t, want, got)
	}
}

func summary(traced *report.Trace) string {
	var out strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&out, "%s: %s\n", label, value)
		}
	}
	for _, note := range traced.Notes {
		line("note", note)
	}
	for _, r := range traced.Results {
		line(r.Verdict, strings.TrimSpace(r.Package+" "+r.Test))
		line("cause", r.Cause)
		line("summary", r.Summary)
		line("same as", r.SameAs)
		if r.Root != nil {
			line("root", fmt.Sprintf("%s:%d", r.Root.File, r.Root.Line))
		}
		if r.Proven {
			line("repro", r.Repro)
			for _, note := range r.Notes {
				line("note", note)
			}
		}
		if r.Fix != nil {
			line("blocker", r.Fix.Blocker)
			if r.Fix.Verified {
				line("verified", r.Fix.Summary)
				out.WriteString(r.Fix.Patch)
			}
		}
	}
	return out.String()
}
