package golang

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/org/dtplan-action/internal/proc"
)

// commandReader finds the calls of "go test" in a command that was not run here.
type commandReader struct {
	ctx   context.Context
	found []invocation
	depth int
}

func (r *commandReader) command(args []string, dir string, env []string) {
	for len(args) > 0 && (args[0] == "env" || args[0] == "exec" || strings.Contains(args[0], "=")) {
		if strings.Contains(args[0], "=") {
			env = append(slices.Clip(env), args[0])
		}
		args = args[1:]
	}
	if len(args) == 0 || r.depth > 3 {
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	switch name, last := filepath.Base(args[0]), args[len(args)-1]; {
	case (name == "sh" || name == "bash") && slices.Contains(args, "-c"):
		r.script(last, dir, env)
	case name == "sh" || name == "bash":
		r.scriptFile(within(dir, last), dir, env)
	case name == "make":
		// With -n, make prints its recipes instead of running them.
		if ran, err := proc.Run(r.ctx, proc.Command{Args: append([]string{args[0], "-n"}, args[1:]...), Dir: dir, Env: env, Limit: 20 * time.Second}); err == nil {
			for line := range strings.Lines(strings.ReplaceAll(string(ran.Output), "\\\n", " ")) {
				r.script(line, dir, env)
			}
		}
	default:
		calls := readCall(args, dir, env)
		if r.found = append(r.found, calls...); len(calls) == 0 && name != args[0] {
			r.scriptFile(within(dir, args[0]), dir, env)
		}
	}
}

func (r *commandReader) scriptFile(path, dir string, env []string) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() < 1<<20 {
		text, _ := os.ReadFile(path)
		r.script(string(text), dir, env)
	}
}

// script runs nothing: a command substitution, which is nearly always a list of packages, reads as "./...".
func (r *commandReader) script(text, dir string, env []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return
	}
	config := func() *expand.Config {
		return &expand.Config{Env: expand.ListEnviron(env...), CmdSubst: func(w io.Writer, _ *syntax.CmdSubst) error {
			_, err := io.WriteString(w, "./...")
			return err
		}}
	}
	assigned := func(assigns []*syntax.Assign) []string {
		changed := slices.Clip(env)
		for _, assign := range assigns {
			if assign.Name == nil || assign.Value == nil || runsCommand(assign.Value) {
				continue
			}
			if value, err := expand.Literal(config(), assign.Value); err == nil {
				changed = append(changed, assign.Name.Value+"="+value)
			}
		}
		return changed
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell:
			for _, statement := range node.Stmts {
				r.script(text[statement.Pos().Offset():statement.End().Offset()], dir, env)
			}
			return false
		case *syntax.DeclClause:
			env = assigned(node.Args)
		case *syntax.CallExpr:
			words := slices.DeleteFunc(slices.Clone(node.Args), func(word *syntax.Word) bool { return hasNode[*syntax.ProcSubst](word) })
			switch args, _ := expand.Fields(config(), words...); {
			case len(node.Args) == 0:
				env = assigned(node.Assigns)
			case len(args) == 2 && args[0] == "cd":
				if info, err := os.Stat(within(dir, args[1])); err == nil && info.IsDir() {
					dir = within(dir, args[1])
				}
			default:
				r.command(args, dir, assigned(node.Assigns))
			}
		}
		return true
	})
}

func runsCommand(word *syntax.Word) bool {
	return hasNode[*syntax.CmdSubst](word) || hasNode[*syntax.ProcSubst](word)
}

func hasNode[T syntax.Node](root syntax.Node) (found bool) {
	syntax.Walk(root, func(node syntax.Node) bool {
		_, is := node.(T)
		found = found || is
		return !found
	})
	return found
}
