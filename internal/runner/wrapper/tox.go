package wrapper

import (
	"os"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
)

// tox reads the commands of each chosen environment that tox has already made.
func (r *reader) tox(c runner.Call) {
	at := 1 + slices.IndexFunc(c.Args, func(arg string) bool { return name(arg) == "tox" })
	args := append(slices.Clone(c.Args[:at]), "config", "--colored=no", "-k", "env_dir", "change_dir", "set_env", "commands")
	for i := at; i < len(c.Args); i++ {
		if arg := c.Args[i]; arg == "--" {
			args, i = append(args, c.Args[i:]...), len(c.Args)
		} else if slices.Contains([]string{"-e", "-c", "-f", "-m", "--conf", "--workdir"}, arg) && i+1 < len(c.Args) {
			args, i = append(args, arg, c.Args[i+1]), i+1
		} else if strings.HasPrefix(arg, "-e") {
			args = append(args, arg)
		}
	}
	var out strings.Builder
	_, _ = proc.Run(r.ctx, proc.Command{Args: args, Dir: c.Dir, Env: c.Env, Limit: askingTime, Stdout: &out, Keep: 1})
	for section := range strings.SplitSeq(out.String(), "[testenv:") {
		values := readSection(section)
		dir := strings.Join(values["env_dir"], "")
		if _, err := os.Stat(dir); err != nil {
			continue
		}
		step := runner.Call{Dir: within(c.Dir, strings.Join(values["change_dir"], "")), Env: activated(slices.Concat(c.Env, values["set_env"]), dir)}
		for _, line := range values["commands"] {
			r.newScript(step).text(strings.TrimLeft(line, "-! "))
		}
	}
}

// readSection returns the lines of each key. Those after the first are indented.
func readSection(text string) map[string][]string {
	values, key := map[string][]string{}, ""
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, " ") {
			key, line, _ = strings.Cut(line, " =")
		}
		if line = strings.TrimSpace(line); line != "" {
			values[key] = append(values[key], line)
		}
	}
	return values
}
