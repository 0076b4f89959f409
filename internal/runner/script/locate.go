package script

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
	"github.com/org/dtplan-action/internal/runner/wrapper"
)

// These change how tests run, and hold no secret, so a repro line sets them as the wrapper did.
var plainVariables = []string{"NODE_OPTIONS", "NODE_ENV", "TZ"}

// findCall returns how the framework is started for the package's file, and that file from the call's directory.
func (f *framework) findCall(ctx context.Context, target runner.Target) (c call, file string, err error) {
	home := plugin.Home(target.Root, target.Dir, target.Package)
	path := filepath.Join(home, target.Package)
	c, ok := f.parse(target.Command, target.Dir, 0)
	c.dir, c.env = target.Dir, target.Env
	var calls []runner.Call
	if !ok {
		calls = wrapper.Read(ctx, target)
		c, ok = f.located(calls, target, path)
	}
	if !ok {
		c = f.usualCall(ctx, target, calls, home, path)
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

// monorepoTools run a script of the same name in many packages.
var monorepoTools = []string{"npm", "pnpm", "yarn", "turbo", "lerna", "nx"}

// usualCall is a script of the nearest package, up to home, that starts the framework: one that the calls name, or "test".
func (f *framework) usualCall(ctx context.Context, target runner.Target, calls []runner.Call, home, path string) call {
	calls = slices.DeleteFunc(calls, func(c runner.Call) bool { return !slices.Contains(monorepoTools, plugin.Name(c.Args[0])) })
	calls = append(calls, runner.Call{Args: []string{"npm", "test"}, Env: target.Env})
	for dir := filepath.Dir(path); len(dir) >= len(home) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, outer := range calls {
			for _, word := range outer.Args[1:] {
				inner := target
				inner.Command, inner.Dir, inner.Env = []string{"npm", "run", word}, dir, outer.Env
				if line, _ := scriptFor(inner.Command[1:], dir); line == "" {
					continue
				}
				if c, ok := f.parse(inner.Command, dir, 0); ok {
					c.dir, c.env = dir, outer.Env
					return c
				}
				if c, ok := f.located(wrapper.Read(ctx, inner), target, path); ok {
					return c
				}
			}
		}
	}
	return call{node: []string{"node"}, dir: home, env: target.Env}
}

// located picks the call that could have run the file: the first in the nearest directory.
func (f *framework) located(calls []runner.Call, target runner.Target, path string) (c call, ok bool) {
	for _, found := range calls {
		// What a package manager starts is among the calls too.
		parsed, starts := f.parse(wrapper.Known(found.Args), found.Dir, mostNested)
		holds := plugin.Exists(filepath.Join(found.Dir, target.Package)) || strings.HasPrefix(path, found.Dir+string(filepath.Separator))
		if !starts || !holds || ok && !strings.HasPrefix(found.Dir, c.dir+string(filepath.Separator)) {
			continue
		}
		c, ok = parsed, true
		c.dir, c.env = found.Dir, found.Env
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
