// Package scaffold writes first tests for a function: it calls the function, and records what it does today.
package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Request names a function to write tests for.
type Request struct {
	File, Function string
	// Env is the environment of everything that is run.
	Env []string
	// Limit bounds one call of the function.
	Limit time.Duration
	// Force replaces a test file that is there.
	Force bool
	// Impure runs the project's code unconfined, so that it can change files and use the network.
	Impure bool
	// Log gets progress.
	Log io.Writer
}

// language is what differs between languages. Each function may add to the job's scratch folder.
type language struct {
	edge func(context.Context, *job) (edgeWriter, error)
	api  func(context.Context, *job) (apiWriter, error)
}

var languages = map[syntax.Language]language{
	syntax.Go:         {newGoEdge, newGoAPI},
	syntax.Python:     {newPythonEdge, newPythonAPI},
	syntax.TypeScript: {newScriptEdge, newScriptAPI},
}

// job is a request with its function found.
type job struct {
	Request
	// style is "edge" or "api".
	style string
	// path is the source file's absolute path.
	path     string
	source   string
	function *syntax.Func
	scratch  string
	// wrapper goes before a command to confine it. It is empty for an Impure request.
	wrapper []string
}

// testFile is where a test goes, and how it is run.
type testFile struct {
	path string
	// dir is where the command runs, with env added to its environment.
	dir       string
	env, args []string
	// shown, if set, is how people type as many of the first args.
	shown []string
	// contained are further arguments, which keep the runner's own caches and reports out of the project.
	contained []string
}

// toolLimit bounds a compiler or a test runner, which may have a whole project to build first.
const toolLimit = 10 * time.Minute

func start(ctx context.Context, r Request, style string) (*job, error) {
	j := &job{Request: r, style: style}
	err := j.find(ctx)
	if err != nil {
		return nil, err
	}
	if j.scratch, err = os.MkdirTemp("", "dtplan-scaffold-"); err != nil {
		return nil, err
	}
	if err = j.prepareConfinement(); err != nil {
		j.close()
	}
	return j, err
}

func (j *job) close() { _ = os.RemoveAll(j.scratch) }

func (j *job) language() language { return languages[j.function.File.Language] }

func (j *job) logf(format string, args ...any) { fmt.Fprintf(j.Log, format+"\n", args...) }

// where starts a message about the function.
func (j *job) where() string {
	return fmt.Sprintf("%s:%d: %s", j.File, j.function.Line, j.function.FullName())
}

// vacant is asked before anything is run, so that a refusal comes at once.
func (j *job) vacant(file testFile) error {
	if _, err := os.Lstat(file.path); j.Force || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fmt.Errorf("%s is already there; add --force to replace it", relative(file.path))
}

func (j *job) command(dir string, env []string, args ...string) proc.Command {
	return proc.Command{Args: args, Dir: dir, Env: slices.Concat(j.Env, []string{"NO_COLOR=1"}, env), Limit: toolLimit}
}

// mustRun runs a step that has to succeed. Its error quotes the end of the output.
func mustRun(ctx context.Context, failure string, command proc.Command) error {
	result, err := proc.Run(ctx, command)
	if err == nil && result.Status != 0 {
		err = fmt.Errorf("%s:\n%s", failure, lastLines(result.Output))
	}
	return err
}

// deliver writes the test and runs it as its owner would.
func (j *job) deliver(ctx context.Context, file testFile, text string, doc *report.Scaffold) error {
	doc.Kind, doc.Schema, doc.Style = "scaffold", report.Schema, j.style
	doc.Function, doc.Source = j.function.FullName(), report.Place{File: relative(j.path), Line: j.function.Line}
	doc.Path, doc.Command = relative(file.path), file.shellLine()
	if err := os.WriteFile(file.path, []byte(text), 0o666); err != nil {
		return err
	}
	j.logf("running %s", doc.Path)
	if err := os.WriteFile(j.log(), nil, 0o600); err != nil {
		return err
	}
	result, err := proc.Run(ctx, j.testCommand(file))
	if err != nil {
		return err
	}
	if result.Status != 0 {
		doc.Problem, doc.Output = strings.TrimSpace(doc.Problem+" The file does not pass as written."), lastLines(result.Output)+j.blockedNote()
	}
	doc.Passes = doc.Problem == ""
	return nil
}

func (j *job) testCommand(file testFile) proc.Command {
	command := j.command(file.dir, file.env, slices.Concat(file.args, file.contained)...)
	if j.Impure || j.function.File.Language != syntax.Go {
		return j.confined(command)
	}
	// The go command needs its cache, and runs none of the project's code itself.
	command.Args = append(command.Args, "-exec", `"`+strings.Join(j.wrapper, `" "`)+`"`)
	return command
}

func (f testFile) shellLine() string {
	args := slices.Concat(f.shown, f.args[len(f.shown):])
	if inside, err := filepath.Rel(f.dir, args[0]); err == nil && filepath.IsLocal(inside) {
		args[0] = inside
	}
	line := proc.Join(args)
	for _, entry := range f.env {
		name, value, _ := strings.Cut(entry, "=")
		line = name + "=" + proc.Quote(value) + " " + line
	}
	if dir := relative(f.dir); dir != "." {
		return "cd " + proc.Quote(dir) + " && " + line
	}
	return line
}
