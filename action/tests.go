package action

import (
	"bytes"
	"context"
	"errors"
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
func (in inputs) wraps() bool { return in.mode == modeTrace && in.run != "" && in.from == "" }

// ownVariables are those that action.yml sets, or that the runner sets for it. Any other INPUT_* belongs to the job.
var ownVariables = regexp.MustCompile(`^(?i:INPUT_(?:MODE|MODEL|MODEL[-_]URL|MODEL[-_]KEY|GITHUB[-_]TOKEN|RUN|SHELL|FROM|PLAN|BUDGET|LEG|WORKING[-_]DIRECTORY)|DTPLAN_JOB_STATUS|DTPLAN_MODEL_KEY|GITHUB_ACTION_PATH)=`)

// testEnv is the environment that a plain "run" step would have had.
func (s *step) testEnv() []string {
	return slices.DeleteFunc(slices.Clone(s.environ), ownVariables.MatchString)
}

var (
	plainWords = regexp.MustCompile(`^[\w./-]+(?: +[\w@%+=:,./-]+)*$`)
	// plainShell has no option that matters to one command. A login shell, for one, changes PATH.
	plainShell = regexp.MustCompile(`^\w+(?: (?:--noprofile|--norc|-[eu]*o pipefail|-[eu]+))*$`)
)

// testCommand leaves out the shell where it can, since a runner then knows the flags even with no call recorded.
func (s *step) testCommand() []string {
	if s.run == "" {
		return nil
	}
	if words := strings.Fields(s.run); plainWords.MatchString(s.run) && plainShell.MatchString(strings.Join(s.shell, " ")) && s.isProgram(words[0]) {
		return words
	}
	if !s.wraps() {
		return proc.Shell(s.run)
	}
	return s.script()
}

func (s *step) script() []string { return append(slices.Clone(s.shell), "-c", s.run) }

// isProgram reports whether a command's first word runs the same without a shell. A shell has a "time" of its own, and
// itself runs a text file that has no "#!" line.
func (s *step) isProgram(word string) bool {
	path, err := proc.LookPath(word, s.directory, s.environ)
	if err != nil || word == "time" {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 80))
	return bytes.HasPrefix(start, []byte("#!")) || bytes.IndexByte(start, 0) >= 0
}

// runPlainly runs tests that dtplan failed to start in its own way, and returns their status.
func (s *step) runPlainly(ctx context.Context) int {
	output := s.relay()
	defer output.Close()
	ran, err := proc.Run(ctx, proc.Command{Args: s.script(), Dir: s.directory, Env: s.testEnv(),
		Stdout: output.stream(), Stderr: output.stream(), Keep: 1, Spare: true})
	if err != nil {
		return max(ran.Status, 1)
	}
	return ran.Status
}

// readLogs reads the files that "from" names. Together they may be as large as one log. A file that cannot be used is
// left out with a warning, and whole is then false.
func (s *step) readLogs() (logs []trace.Log, whole bool, err error) {
	left, matched := int64(trace.MaxLog), 0
	for line := range strings.Lines(s.from) {
		pattern := strings.TrimSpace(line)
		if pattern == "" {
			continue
		}
		paths, err := matchFiles(s.directory, pattern)
		if err != nil {
			return nil, false, fmt.Errorf("input from: %q: %w", pattern, err)
		}
		if len(paths) == 0 {
			s.log(fmt.Sprintf("input from: no file matches %q in %s", pattern, s.directory))
		}
		for _, path := range paths {
			matched++
			log := trace.Log{Name: filepath.Base(path)}
			if log.Data, err = readAtMost(path, left); err == nil {
				_, err = trace.Read(log)
			}
			if err != nil {
				s.warn("input from: a file was left out: " + err.Error())
				continue
			}
			left, logs = left-int64(len(log.Data)), append(logs, log)
		}
	}
	switch {
	case matched == 0:
		err = fmt.Errorf(`input from: no file matches %q. Save the tests' output, as with "go test ./... 2>&1 | tee test.log" and "shell: bash"`, s.from)
	case len(logs) == 0:
		err = errors.New("input from: none of the files could be read")
	}
	return logs, len(logs) == matched, err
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
