package wrapper

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
)

// askingTime bounds a program that is only asked about its settings.
const askingTime = time.Minute

// Under -n, make still runs $(shell ...), lines that start with + and lines that name $(MAKE). This shell answers the
// plain questions among those, and runs nothing else.
const askingShell = `#!/bin/sh
for line; do :; done
case $line in
*[';&|<>` + "`" + `$']* | *'
'*) ;;
pwd | nproc | uname* | 'which '* | 'command -v '* | 'dirname '* | 'realpath '* | 'go env GO'* | 'git rev-parse '*) exec /bin/sh -c "$line" ;;
esac
case $line in *'go list '*) echo ` + Unknown + ` ;; esac
`

// exported has make print the variables that its recipes get, which -n does not show.
const exported = "dtplan-variables: ;+@dtplan-variables"

func (r *reader) make(c runner.Call) {
	dir, err := os.MkdirTemp(r.target.Scratch, "make")
	if err != nil {
		return
	}
	defer os.RemoveAll(dir)
	shell, notes := filepath.Join(dir, "sh"), filepath.Join(dir, "env")
	if proc.WriteScript(shell, askingShell+`[ "$line" != dtplan-variables ] || env -0 >`+proc.Quote(notes)+"\n") != nil {
		return
	}
	ask := func(args ...string) string {
		var out strings.Builder
		_, _ = proc.Run(r.ctx, proc.Command{Args: slices.Concat(c.Args[:1], []string{"-n", "--no-print-directory"}, args, []string{"SHELL=" + shell}),
			Dir: c.Dir, Env: c.Env, Limit: askingTime, Stdout: &out, Keep: 1})
		return out.String()
	}
	recipe := runner.Call{Dir: c.Dir, Env: c.Env}
	var settings []string
	for i, arg := range c.Args[1:] {
		switch before := c.Args[i]; {
		case before == "-C" || before == "--directory":
			recipe.Dir, settings = within(recipe.Dir, arg), append(settings, before, arg)
		case before == "-f":
			settings = append(settings, before, arg)
		case assignment.MatchString(arg):
			settings = append(settings, arg)
		}
	}
	ask(append(settings, "--eval", exported, "dtplan-variables")...)
	recipe.Env = slices.Concat(c.Env, slices.DeleteFunc(readEnv(notes), func(entry string) bool {
		return strings.HasPrefix(entry, "MAKE") || strings.HasPrefix(entry, "MFLAGS=") || strings.HasPrefix(entry, "SHELL=") || slices.Contains(c.Env, entry)
	}))
	for line := range strings.Lines(strings.ReplaceAll(ask(c.Args[1:]...), "\\\n", " ")) {
		r.newScript(recipe).text(line)
	}
}

func readEnv(path string) []string {
	data, _ := os.ReadFile(path)
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == 0 })
}
