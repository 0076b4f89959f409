package script

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
	"github.com/org/dtplan-action/internal/textfile"
)

// call is how CI started the framework.
type call struct {
	// node is the program with its own options, entry the framework's script, and args what follows that.
	node  []string
	entry string
	args  []string
	dir   string
	env   []string
	// set holds the variables that a package's script spells out, and so are no secret.
	set []string
	// script names the script of package.json that starts the framework, if one plainly does.
	script string
}

var (
	assignment = regexp.MustCompile(`^\w+=`)
	shellWord  = regexp.MustCompile(`(?:[^\s'"]|'[^']*'|"[^"]*")+`)
	quotes     = strings.NewReplacer(`'`, "", `"`, "")
)

// installed returns the framework's script, as Node would find it from dir.
func (f *framework) installed(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if path, err := filepath.EvalSymlinks(filepath.Join(dir, "node_modules", f.entry)); err == nil {
			return path
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// parse reads a command that plainly starts the framework, itself or through one script of package.json.
func (f *framework) parse(words []string, dir string, depth int) (c call, ok bool) {
	for len(words) > 0 && (assignment.MatchString(words[0]) || slices.Contains([]string{"cross-env", "env"}, words[0])) {
		if assignment.MatchString(words[0]) {
			c.set = append(c.set, words[0])
		}
		words = words[1:]
	}
	if len(words) == 0 {
		return c, false
	}
	switch name, rest := plugin.Name(words[0]), words[1:]; {
	case name == f.name:
		c.node, c.args = []string{"node"}, rest
		if path, err := filepath.EvalSymlinks(words[0]); err == nil && filepath.IsAbs(path) && strings.HasSuffix(path, filepath.Base(f.entry)) {
			c.entry = path
		}
		return c, true
	case name == "node":
		i := slices.IndexFunc(rest, func(word string) bool {
			return strings.HasSuffix(word, f.entry) || strings.HasSuffix(word, ".bin/"+f.name)
		})
		c.node, c.args = words[:i+1], rest[i+1:]
		return c, i >= 0
	case depth < 3 && slices.Contains([]string{"npm", "npx", "pnpm", "yarn"}, name):
		script, expanded := expand(rest, dir)
		inner, ok := f.parse(expanded, dir, depth+1)
		inner.set, inner.script = append(c.set, inner.set...), cmp.Or(inner.script, script)
		return inner, ok
	}
	return c, false
}

// expand returns the words that a package manager runs for its arguments, if they are those of one plain command,
// and the name of the script that holds them.
func expand(args []string, dir string) (script string, words []string) {
	for len(args) > 0 && slices.Contains(quietening, args[0]) {
		args = args[1:]
	}
	if len(args) > 0 && args[0] == "t" {
		args = append([]string{"test"}, args[1:]...)
	}
	if len(args) > 0 && slices.Contains([]string{"run", "run-script", "exec"}, args[0]) {
		args = args[1:]
	}
	var manifest struct{ Scripts map[string]string }
	data, _ := os.ReadFile(filepath.Join(dir, "package.json"))
	if len(args) == 0 || json.Unmarshal(textfile.Decode(data), &manifest) != nil || manifest.Scripts[args[0]] == "" {
		return "", args
	}
	line, rest := manifest.Scripts[args[0]], args[1:]
	if strings.ContainsAny(line, "$`&|;<>()\\") || slices.ContainsFunc(rest, isWorkspaceOption) {
		return "", nil
	}
	for _, word := range shellWord.FindAllString(line, -1) {
		words = append(words, quotes.Replace(word))
	}
	return args[0], append(words, slices.DeleteFunc(slices.Clone(rest), func(word string) bool { return word == "--" || word == "--silent" })...)
}

var quietening = []string{"-s", "--silent", "-y", "--yes", "--no-install"}

func isWorkspaceOption(word string) bool {
	return strings.HasPrefix(word, "--workspace") || word == "-w" || word == "--prefix" || word == "--filter"
}

// findCall returns how the framework is started for the package's file.
func (f *framework) findCall(ctx context.Context, target runner.Target, plugins string) (call, error) {
	home := plugin.Home(target.Root, target.Dir, target.Package)
	c, ok := f.parse(target.Command, target.Dir, 0)
	c.dir, c.env = target.Dir, target.Env
	if !ok && len(target.Command) > 0 {
		options := proc.Getenv(target.Env, "NODE_OPTIONS") + " --require " + strconv.Quote(filepath.Join(plugins, "locate.cjs"))
		calls, err := plugin.Locate(ctx, target, f.name, []string{"NODE_OPTIONS=" + options})
		if err != nil {
			return c, err
		}
		c, ok = f.located(calls, target)
	}
	if !ok {
		if c, ok = f.parse([]string{"npm", "test"}, home, 0); !ok {
			c = call{node: []string{"node"}}
		}
		c.dir, c.env = home, target.Env
	}
	c.env = slices.Concat(c.env, c.set)
	if c.entry == "" {
		c.entry = f.installed(c.dir)
	}
	if c.entry == "" {
		return c, fmt.Errorf("%s is not in node_modules; install the project's dependencies first", f.name)
	}
	return c, nil
}

// located picks the call that could have run the package. A wrapper stops at its first, which may be another's.
func (f *framework) located(calls []runner.Call, target runner.Target) (call, bool) {
	for _, found := range calls {
		i := slices.IndexFunc(found.Args, func(word string) bool { return filepath.Base(word) == filepath.Base(f.entry) })
		if i > 0 && plugin.Exists(filepath.Join(found.Dir, target.Package)) {
			options, _, _ := strings.Cut(proc.Getenv(found.Env, "NODE_OPTIONS"), " --require \""+target.Scratch)
			return call{node: found.Args[:i], args: found.Args[i+1:], dir: found.Dir, env: append(found.Env, "NODE_OPTIONS="+options)}, true
		}
	}
	return call{}, false
}
