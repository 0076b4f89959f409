package runner

import (
	"cmp"
	"context"
	"slices"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/proc"
)

// In returns the target for a scratch copy of the user's checkout.
func (t Target) In(files *scratch.Copy) Target {
	if t.users == nil {
		users := t
		t.users = &users
	}
	moved := func(c Call) Call {
		home := "HOME=" + proc.Getenv(c.Env, "HOME")
		c.Dir, c.Env, c.Args = files.Path(c.Dir), files.Env(c.Env), slices.Clone(c.Args)
		for i := range c.Args {
			c.Args[i] = files.Path(c.Args[i])
		}
		if t.RealHome {
			c.Env = append(c.Env, home)
		}
		return c
	}
	command := moved(Call{Args: t.users.Command, Dir: t.users.Dir, Env: t.users.Env})
	t.Files, t.Root, t.Origin, t.Calls = files, files.Root, t.users.Root, nil
	t.Command, t.Dir, t.Env = command.Args, command.Dir, command.Env
	for _, call := range t.users.Calls {
		t.Calls = append(t.Calls, moved(call))
	}
	return t
}

// Patched returns the target for a new copy that has its Patch on disk. The caller closes the result's Files.
func (t Target) Patched(ctx context.Context) (Target, error) {
	files, err := t.Files.Fork(ctx, t.Scratch)
	if err != nil {
		return t, err
	}
	for name, content := range t.Patch {
		if err := files.Write(name, content); err != nil {
			files.Close()
			return t, err
		}
	}
	t.Patch, t.Changed = nil, true
	return t.In(files), nil
}

// Run runs tests, and then puts the copy's files back. A run that is cut short is told to start no other test, and has
// time to end the one that it is in.
func (t Target) Run(ctx context.Context, command proc.Command) (proc.Result, error) {
	command.Warn, command.Gently = t.Files.Stop, true
	ran, err := proc.Run(ctx, command)
	return ran, cmp.Or(t.Files.Restore(), err)
}
