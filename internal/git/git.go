// Package git reads a repository through the git program. It changes nothing, and runs none of the repository's
// hooks, filters, text converters or external diff programs.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Repo is an open repository. It is safe for concurrent use.
type Repo struct {
	// Root is the top of the work tree, or empty in a bare repository.
	Root string
	dir  string
	// named holds the options that name the repository, where git is not left to find it.
	named []string

	mu      sync.Mutex
	objects *objectReader
}

// Open finds the repository that holds dir. The caller closes it.
func Open(ctx context.Context, dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	r := &Repo{dir: dir}
	out, err := r.output(ctx, "rev-parse", "--is-inside-work-tree", "--show-cdup")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not installed, or not on PATH")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, fmt.Errorf("%s is not in a git repository", dir)
	case err != nil:
		return nil, err
	}
	if inside, up, _ := strings.Cut(out, "\n"); inside == "true" {
		// The way up counts real folders, not the links that led here.
		if real, err := filepath.EvalSymlinks(dir); err == nil {
			dir = real
		}
		r.Root = filepath.Join(dir, up)
		r.dir = r.Root
	}
	return r, nil
}

// OpenCheckout opens the work tree whose top is root, whoever owns it. In a container job that is another user than
// the one who runs git. Git objects to that only in a repository that it comes upon by itself.
func OpenCheckout(ctx context.Context, root string) (*Repo, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	r := &Repo{Root: root, dir: root, named: []string{"--git-dir=.git", "--work-tree=."}}
	if _, err := r.output(ctx, "rev-parse", "--git-dir"); err != nil {
		return nil, err
	}
	return r, nil
}

// Close ends the process behind the repository's trees.
func (r *Repo) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.objects == nil {
		return nil
	}
	objects := r.objects
	r.objects = nil
	return objects.close()
}

// Run runs git in dir, and returns what it prints, without the last line end. env is the whole environment; nil means
// this process's. Unlike the rest of this package it changes whatever its arguments say.
func Run(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	return output(ctx, command(ctx, dir, env, args...))
}

func command(ctx context.Context, dir string, env []string, args ...string) *exec.Cmd {
	safe := []string{"-C", dir, "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"}
	cmd := exec.CommandContext(ctx, "git", append(safe, args...)...)
	if env == nil {
		env = os.Environ()
	}
	cmd.Env = append(slices.Clip(env), "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C")
	// A fetch that is cut short leaves helpers behind, which hold its pipes open.
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	return command(ctx, r.dir, nil, slices.Concat(r.named, args)...)
}

func (r *Repo) output(ctx context.Context, args ...string) (string, error) {
	return output(ctx, r.command(ctx, args...))
}

func output(ctx context.Context, cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch message := strings.TrimSpace(stderr.String()); {
	case err == nil:
		return strings.TrimSuffix(string(out), "\n"), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case message != "":
		return "", fmt.Errorf("git: %s", strings.TrimPrefix(message, "fatal: "))
	}
	return "", fmt.Errorf("git: %w", err)
}

func splitZero(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
