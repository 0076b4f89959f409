package wrapper

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/textfile"
)

var packageManagers = []string{"npm", "npx", "pnpm", "yarn", "bun"}

var (
	directoryOptions = []string{"--prefix", "--cwd", "--dir", "-C"}
	workspaceOptions = []string{"-w", "-ws", "--workspace", "--workspaces", "workspace", "workspaces", "-r", "--recursive", "--filter", "-F"}
)

// packageManager reads a script of package.json. One that is run in several packages is left to the runner, which
// knows the package of the test.
func (r *reader) packageManager(c runner.Call) {
	var words []string
	forwards := name(c.Args[0]) != "npm"
	for i := 1; i < len(c.Args); i++ {
		arg := c.Args[i]
		option, value, joined := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			words, i = append(words, c.Args[i+1:]...), len(c.Args)
		case len(words) > 0 && (forwards || !strings.HasPrefix(arg, "-")):
			words = append(words, arg)
		case slices.Contains(workspaceOptions, option):
			return
		case slices.Contains(directoryOptions, option):
			if !joined && i+1 < len(c.Args) {
				i++
				value = c.Args[i]
			}
			c.Dir = within(c.Dir, value)
		case !strings.HasPrefix(arg, "-") && !slices.Contains([]string{"run", "run-script", "exec"}, arg):
			words = append(words, arg)
		}
	}
	if len(words) == 0 {
		return
	}
	if words[0] == "t" {
		words[0] = "test"
	}
	var manifest struct{ Scripts map[string]string }
	data, _ := os.ReadFile(filepath.Join(c.Dir, "package.json"))
	_ = json.Unmarshal(textfile.Decode(data), &manifest)
	line := manifest.Scripts[words[0]]
	if c.Env = onPath(c.Env, filepath.Join(c.Dir, "node_modules", ".bin")); line == "" || name(c.Args[0]) == "npx" {
		c.Args = words
		r.command(c)
		return
	}
	c.Args, c.Env = nil, append(c.Env, "npm_lifecycle_event="+words[0])
	r.newScript(c).text(line + " " + proc.Join(words[1:]))
}
