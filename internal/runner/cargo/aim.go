package cargo

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

func aim(target runner.Target, file string) (runner.Target, bool) {
	target.File, target.Package = file, anyTarget
	return target, strings.HasSuffix(file, ".rs") && path.Base(path.Dir(file)) == "tests"
}

// reaching returns the unit tests and integration tests of the file's own crate, which in a workspace are not all.
func reaching(_ context.Context, target runner.Target, file string) (targets []runner.Target, all bool) {
	if !strings.HasSuffix(file, ".rs") {
		return nil, false
	}
	crate := plugin.Project(target.Root, file, "Cargo.toml")
	for _, pattern := range []string{"src/lib.rs", "src/main.rs", "tests/*.rs"} {
		found, _ := filepath.Glob(filepath.Join(crate, pattern))
		for _, root := range found {
			target.File, target.Package = plugin.Relative(target.Root, target.Root, root), anyTarget
			targets = append(targets, target)
		}
	}
	others := plugin.Sources(target.Root, func(name string) bool {
		return path.Base(name) == "Cargo.toml" || path.Base(name) == "main.rs" && path.Base(path.Dir(name)) != "src"
	})
	return targets, len(others) == 1
}

// narrowed has a call build only the test target of one file, with the features and the profile that it had.
func (c call) narrowed(root, file string) call {
	c.args = plugin.Without(c.args, map[string]bool{
		"-p": true, "--package": true, "--exclude": true, "--manifest-path": true, "--workspace": false, "--all": false,
	})
	for _, option := range selecting {
		c.args = plugin.Without(c.args, map[string]bool{option: building[option]})
	}
	switch c.dir, c.filters = plugin.Project(root, file, "Cargo.toml"), nil; {
	case path.Base(path.Dir(file)) == "tests":
		c.args = append(c.args, "--test", strings.TrimSuffix(path.Base(file), ".rs"))
	case path.Base(file) == "main.rs":
		c.args = append(c.args, "--bins")
	default:
		c.args = append(c.args, "--lib")
	}
	return c
}
