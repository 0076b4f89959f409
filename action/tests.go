package action

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/textfile"
	"github.com/org/dtplan-action/internal/trace"
)

// wraps reports whether the step runs the tests itself, and so answers for their status.
func (in inputs) wraps() bool { return in.run != "" && in.from == "" }

// ownVariables are those that action.yml sets. Any other INPUT_* belongs to the job.
var ownVariables = regexp.MustCompile(`^(?i:INPUT_(?:MODE|GITHUB[-_]TOKEN|RUN|FROM|BUDGET|LEG|WORKING[-_]DIRECTORY)|DTPLAN_JOB_STATUS)=`)

// testEnv is the environment that a plain "run" step would have had.
func (s *step) testEnv() []string {
	return slices.DeleteFunc(slices.Clone(s.environ), ownVariables.MatchString)
}

var plainWords = regexp.MustCompile(`^[\w./-]+(?: +[\w@%+=:,./-]+)*$`)

// testCommand leaves out the shell where it can, since a runner then knows the flags even with no call recorded.
func (s *step) testCommand() []string {
	if s.run == "" {
		return nil
	}
	if words := strings.Fields(s.run); plainWords.MatchString(s.run) {
		if _, err := proc.LookPath(words[0], s.directory, s.environ); err == nil {
			return words
		}
	}
	if !s.wraps() {
		return proc.Shell(s.run)
	}
	// As "shell: bash" does.
	return []string{"bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.run}
}

// runPlainly runs tests that the tracer failed to start, and returns their status.
func runPlainly(ctx context.Context, request trace.Request) int {
	ran, err := proc.Run(ctx, proc.Command{Args: request.Command, Dir: request.Dir, Env: request.Env,
		Stdout: request.Stdout, Stderr: request.Stderr, Keep: 1, Spare: true})
	if err != nil {
		return max(ran.Status, 1)
	}
	return ran.Status
}

// readLogs reads the files that "from" names. Together they may be as large as one log.
func (s *step) readLogs(ctx context.Context) ([]trace.Log, error) {
	var logs []trace.Log
	left := int64(trace.MaxLog)
	for line := range strings.Lines(s.from) {
		pattern := strings.TrimSpace(line)
		if pattern == "" {
			continue
		}
		paths, err := matchFiles(s.directory, pattern)
		if err != nil {
			return nil, fmt.Errorf("input from: %q: %w", pattern, err)
		}
		if len(paths) == 0 {
			s.log(fmt.Sprintf("input from: no file matches %q in %s", pattern, s.directory))
		}
		for _, path := range paths {
			data, err := readAtMost(path, left)
			if err != nil {
				return nil, fmt.Errorf("input from: %w", err)
			}
			left -= int64(len(data))
			logs = append(logs, trace.Log{Name: filepath.Base(path), Data: data})
		}
	}
	if len(logs) == 0 {
		return nil, fmt.Errorf(`input from: no file matches %q. Save the tests' output, as with "go test ./... 2>&1 | tee test.log" and "shell: bash"`, s.from)
	}
	return logs, ctx.Err()
}

// matchFiles takes the pattern for a plain name first, since names may hold brackets.
func matchFiles(dir, pattern string) ([]string, error) {
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(dir, pattern)
	}
	if info, err := os.Stat(pattern); err == nil && info.Mode().IsRegular() {
		return []string{pattern}, nil
	}
	return doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, fmt.Errorf("%s: %w: the files may have %s in all", path, textfile.ErrTooLarge, textfile.Size(trace.MaxLog))
	}
	return io.ReadAll(io.LimitReader(file, limit))
}
