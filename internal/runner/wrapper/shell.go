package wrapper

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
)

// script is the state of a shell as its script is read. Args are $0 and what follows.
type script struct {
	*reader
	runner.Call
}

func (r *reader) newScript(c runner.Call) *script { return &script{r, c} }

func (s *script) file(path string) { s.text(readScript(within(s.Dir, path))) }

func (s *script) text(text string) {
	if file, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil {
		s.statements(file.Stmts)
	}
}

func (s *script) statements(list []*syntax.Stmt) {
	for _, statement := range list {
		syntax.Walk(statement, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Subshell:
				s.newScript(s.Call).statements(node.Stmts)
				return false
			case *syntax.CmdSubst:
				s.newScript(s.Call).statements(node.Stmts)
				return false
			case *syntax.DeclClause:
				s.Env = s.assigned(node.Args)
			case *syntax.CallExpr:
				s.call(node)
			}
			return true
		})
	}
}

func (s *script) call(node *syntax.CallExpr) {
	switch args := s.fields(node); {
	case len(node.Args) == 0:
		s.Env = s.assigned(node.Assigns)
	case len(args) == 2 && (args[0] == "cd" || args[0] == "pushd"):
		s.enter(args[1])
	case len(args) > 1 && (args[0] == "." || args[0] == "source"):
		s.source(within(s.Dir, args[1]))
	default:
		s.command(runner.Call{Args: args, Dir: s.Dir, Env: s.assigned(node.Assigns)})
	}
}

func (s *script) enter(dir string) {
	if info, err := os.Stat(within(s.Dir, dir)); err == nil && info.IsDir() {
		s.Dir = within(s.Dir, dir)
	}
}

func (s *script) source(path string) {
	if filepath.Base(path) == "activate" {
		s.Env = activated(s.Env, filepath.Dir(filepath.Dir(path)))
	} else if s.depth < mostNested {
		s.depth++
		s.file(path)
		s.depth--
	}
}

// activated returns the environment within a virtual environment of Python.
func activated(env []string, dir string) []string {
	return append(onPath(env, filepath.Join(dir, "bin")), "VIRTUAL_ENV="+dir)
}

func onPath(env []string, dir string) []string {
	return append(slices.Clip(env), "PATH="+dir+string(os.PathListSeparator)+proc.Getenv(env, "PATH"))
}

func (s *script) fields(node *syntax.CallExpr) []string {
	var args []string
	for _, word := range node.Args {
		if !hasProcess(word) {
			fields, _ := expand.Fields(s.config(), word)
			args = append(args, fields...)
		}
	}
	return args
}

// assigned leaves a variable as it was if its value is not known.
func (s *script) assigned(assigns []*syntax.Assign) []string {
	inner := s.newScript(s.Call)
	for _, assign := range assigns {
		if assign.Name == nil || assign.Value == nil || hasProcess(assign.Value) {
			continue
		}
		if value, err := expand.Literal(inner.config(), assign.Value); err == nil && (!strings.Contains(value, Unknown) || !has[*syntax.CmdSubst](assign.Value)) {
			inner.Env = append(slices.Clip(inner.Env), assign.Name.Value+"="+value)
		}
	}
	return inner.Env
}

func (s *script) config() *expand.Config {
	return &expand.Config{Env: variables{expand.ListEnviron(append(slices.Clip(s.Env), "PWD="+s.Dir)...), s.Args}, ReadDir2: os.ReadDir,
		CmdSubst: func(w io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(w, s.newScript(s.Call).output(node))
			return err
		}}
}

// output works out the substitutions with which scripts find their way, as in $(cd "$(dirname "$0")" && pwd).
func (s *script) output(node *syntax.CmdSubst) string {
	out := Unknown
	syntax.Walk(node, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		args := append([]string{""}, s.fields(call)...)
		switch line, last := strings.Join(args, " ")+" ", args[len(args)-1]; {
		case strings.HasPrefix(line, " cd "):
			s.enter(last)
		case strings.HasPrefix(line, " pwd "):
			out = s.Dir
		case strings.HasPrefix(line, " dirname "):
			out = filepath.Dir(last)
		case strings.HasPrefix(line, " realpath "), strings.HasPrefix(line, " readlink -f "):
			out = within(s.Dir, last)
		case strings.HasPrefix(line, " which "), strings.HasPrefix(line, " command -v "):
			out = last
		case line == " git rev-parse --show-toplevel ":
			out = s.target.Root
		case line == " nproc ":
			out = strconv.Itoa(runtime.NumCPU())
		default:
			out = Unknown
		}
		return false
	})
	return out
}

// variables adds a script's arguments to its environment.
type variables struct {
	expand.Environ
	args []string
}

func (v variables) Get(name string) expand.Variable {
	if name == "BASH_SOURCE" {
		name = "0"
	}
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(v.args) {
		return expand.Variable{Set: true, Kind: expand.String, Str: v.args[i]}
	}
	if name == "@" || name == "*" {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, v.args[min(1, len(v.args)):]...)}
	}
	return v.Environ.Get(name)
}

func hasProcess(word *syntax.Word) bool { return has[*syntax.ProcSubst](word) }

func has[T syntax.Node](root syntax.Node) (found bool) {
	syntax.Walk(root, func(node syntax.Node) bool {
		_, is := node.(T)
		found = found || is
		return !found
	})
	return found
}
