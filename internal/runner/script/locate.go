package script

import (
	"context"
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
)

// standIn takes the place of node on PATH, where a script's own NODE_OPTIONS cannot reach it.
const standIn = `#!/bin/sh
IFS=:
for dir in $PATH; do
  if [ "$dir" != "$DTPLAN_NODE" ] && [ -x "$dir/node" ]; then exec "$dir/node" "--require=$DTPLAN_HOOK" "$@"; fi
done
echo "node: not found" >&2
exit 127
`

// These change how tests run, and hold no secret, so a repro line sets them as the wrapper did.
var plainVariables = []string{"NODE_OPTIONS", "NODE_ENV", "TZ"}

// findCall returns how the framework is started for the package's file, and that file from the call's directory.
func (f *framework) findCall(ctx context.Context, target runner.Target, plugins string) (c call, file string, err error) {
	home := plugin.Home(target.Root, target.Dir, target.Package)
	path := filepath.Join(home, target.Package)
	c, ok := f.parse(target.Command, target.Dir, 0)
	c.dir, c.env = target.Dir, target.Env
	if !ok && len(target.Command) > 0 {
		calls, err := f.locate(ctx, target, plugins)
		if err != nil {
			return c, "", err
		}
		c, ok = f.located(calls, target, path, plugins)
	}
	if !ok {
		c = f.usualCall(home, path)
		c.env = target.Env
	}
	c.env = slices.Concat(c.env, c.set)
	if c.entry == "" {
		c.entry = f.installed(c.dir)
	}
	if c.entry == "" {
		return c, "", fmt.Errorf("%s is not in node_modules; install the project's dependencies first", f.name)
	}
	if file = target.Package; !plugin.Exists(filepath.Join(c.dir, file)) && plugin.Exists(path) {
		file = plugin.Relative(c.dir, c.dir, path)
	}
	return c, file, nil
}

// usualCall is the script "test" of the nearest package, up to home, in which that plainly starts the framework.
func (f *framework) usualCall(home, path string) call {
	for dir := filepath.Dir(path); len(dir) >= len(home) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if c, ok := f.parse([]string{"npm", "test"}, dir, 0); ok {
			c.dir = dir
			return c
		}
	}
	return call{node: []string{"node"}, dir: home}
}

func (f *framework) locate(ctx context.Context, target runner.Target, plugins string) ([]runner.Call, error) {
	hook, bin := filepath.Join(plugins, "locate.cjs"), filepath.Join(plugins, "bin")
	if err := os.MkdirAll(bin, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(bin, "node"), []byte(standIn), 0o700); err != nil {
		return nil, err
	}
	return plugin.Locate(ctx, target, f.name, []string{"DTPLAN_HOOK=" + hook, "DTPLAN_NODE=" + bin,
		"NODE_OPTIONS=" + proc.Getenv(target.Env, "NODE_OPTIONS") + hookOption(plugins),
		"PATH=" + bin + string(os.PathListSeparator) + proc.Getenv(target.Env, "PATH")})
}

func hookOption(plugins string) string {
	return " --require " + strconv.Quote(filepath.Join(plugins, "locate.cjs"))
}

// located picks the call that could have run the file. A wrapper may stop at its first, which may be another's.
func (f *framework) located(calls []runner.Call, target runner.Target, path, plugins string) (c call, ok bool) {
	for _, found := range calls {
		i := slices.IndexFunc(found.Args, func(word string) bool { return filepath.Base(word) == filepath.Base(f.entry) })
		holds := plugin.Exists(filepath.Join(found.Dir, target.Package)) || strings.HasPrefix(path, found.Dir+string(filepath.Separator))
		if i <= 0 || !holds || ok && !strings.HasPrefix(found.Dir, c.dir+string(filepath.Separator)) {
			continue
		}
		options := strings.TrimSpace(strings.ReplaceAll(proc.Getenv(found.Env, "NODE_OPTIONS"), strings.TrimSpace(hookOption(plugins)), ""))
		search := strings.ReplaceAll(proc.Getenv(found.Env, "PATH"), filepath.Join(plugins, "bin")+string(os.PathListSeparator), "")
		c, ok = call{node: found.Args[:i], args: found.Args[i+1:], dir: found.Dir, env: append(found.Env, "NODE_OPTIONS="+options, "PATH="+search)}, true
		for _, name := range plainVariables {
			if value := proc.Getenv(c.env, name); value != proc.Getenv(target.Env, name) {
				c.set = append(c.set, name+"="+value)
			}
		}
	}
	return c, ok
}

var (
	otherFramework = regexp.MustCompile(`(?:^|[\s/])_?(mocha|ava|jasmine|tape?|uvu|karma|playwright|cypress|react-scripts|bun test|node --test)(?:\s|$)`)
	ownFramework   = regexp.MustCompile(`\b(?:jest|vitest)\b`)
)

// unsupported names the framework that the command starts, if that is plainly another one.
func unsupported(target runner.Target, _ string) string {
	line := strings.Join(target.Command, " ")
	if len(target.Command) > 1 {
		script, _ := scriptFor(target.Command[1:], target.Dir)
		line += " " + script
	}
	match := otherFramework.FindStringSubmatch(line)
	if match == nil || ownFramework.MatchString(line) {
		return ""
	}
	return fmt.Sprintf("`%s` runs %s, which dtplan does not support. In JavaScript it traces jest and vitest.", proc.Join(target.Command), match[1])
}
