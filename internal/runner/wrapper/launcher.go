package wrapper

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
)

// launchers start one program in an environment of theirs, and take no step beside that.
var launchers = []string{"uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "pixi run", "conda run", "mamba run",
	"micromamba run", "mise exec", "direnv exec", "dotenvx run", "dotenv", "env-cmd"}

var (
	launched = regexp.MustCompile(`^(?:python[\d.]*|pytest|py\.test|coverage|tox|node|npm|npx|pnpm|yarn|jest|vitest|go|gotestsum|cargo|make|sh|bash|.*\.sh)$`)
	// naming lists the options of launchers whose value may be spelled like such a program.
	naming = []string{"--with", "--python", "-p", "--group", "--extra", "--package", "-n", "--name", "-e"}
)

func isLauncher(args []string) bool {
	return slices.Contains(launchers, name(args[0])) || len(args) > 1 && slices.Contains(launchers, name(args[0])+" "+args[1])
}

// launcher asks for the environment, by having it start a line that notes that in place of the program.
func (r *reader) launcher(c runner.Call) {
	at := 1
	for at < len(c.Args) && (!launched.MatchString(name(c.Args[at])) || slices.Contains(naming, c.Args[at-1])) {
		at++
	}
	if at == len(c.Args) {
		return
	}
	own, inner := c.Args[:at], runner.Call{Args: c.Args[at:], Dir: c.Dir, Env: c.Env}
	if own[at-1] == "-m" {
		own, inner.Args = own[:at-1], append([]string{"python", "-m"}, inner.Args...)
	}
	dir, err := os.MkdirTemp(r.target.Scratch, "launcher")
	if err != nil {
		return
	}
	notes, files := filepath.Join(dir, "env"), r.target.Files
	ask := proc.Command{Args: slices.Concat(own, proc.Shell("env -0 >"+proc.Quote(notes))), Dir: c.Dir, Env: slices.Clone(c.Env), Limit: askingTime}
	switch {
	case name(own[0]) != "uv":
		// Most know a project's environment by the project's path.
		ask.Dir = files.Back(ask.Dir)
		for i := range ask.Env {
			ask.Env[i] = files.Back(ask.Env[i])
		}
	case r.hasEnvironment(c):
		// uv would install the copy into the user's environment.
		ask.Env = append(ask.Env, "UV_NO_SYNC=1")
	}
	_, _ = proc.Run(r.ctx, ask)
	if env := readEnv(notes); len(env) > 0 && files.Keep() == nil {
		inner.Env = files.Env(env)
	}
	r.command(inner)
}

func (r *reader) hasEnvironment(c runner.Call) bool {
	for dir := c.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".venv")); err == nil {
			return true
		}
	}
	return proc.Getenv(c.Env, "UV_PROJECT_ENVIRONMENT") != "" || slices.ContainsFunc(c.Args, func(arg string) bool {
		return arg == "--active" || strings.HasPrefix(arg, "--project") || strings.HasPrefix(arg, "--directory")
	})
}
