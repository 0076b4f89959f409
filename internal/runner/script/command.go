package script

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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

// mostNested bounds the scripts of package.json that start one another.
const mostNested = 3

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
	case depth < mostNested && slices.Contains([]string{"npm", "npx", "pnpm", "yarn"}, name):
		inner, ok := f.parse(expand(rest, dir), dir, depth+1)
		inner.set = append(c.set, inner.set...)
		return inner, ok
	}
	return c, false
}

// scriptFor returns the line of package.json that a package manager runs for its arguments, if any, and those left.
func scriptFor(args []string, dir string) (line string, rest []string) {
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
	return manifest.Scripts[args[0]], args[1:]
}

// expand returns the words that a package manager runs for its arguments, if they are those of one plain command.
func expand(args []string, dir string) (words []string) {
	line, rest := scriptFor(args, dir)
	if line == "" {
		return rest
	}
	if strings.ContainsAny(line, "$`&|;<>()\\") || slices.ContainsFunc(rest, isWorkspaceOption) {
		return nil
	}
	for _, word := range shellWord.FindAllString(line, -1) {
		words = append(words, quotes.Replace(word))
	}
	return append(words, slices.DeleteFunc(slices.Clone(rest), func(word string) bool { return word == "--" || word == "--silent" })...)
}

var quietening = []string{"-s", "--silent", "-y", "--yes", "--no-install"}

func isWorkspaceOption(word string) bool {
	return strings.HasPrefix(word, "--workspace") || word == "-w" || word == "--prefix" || word == "--filter"
}
