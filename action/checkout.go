package action

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/git"
)

// checkout reads commits from the job's clone, and leaves it as it is. Commits that a shallow clone lacks are fetched
// into a scratch repository that borrows its objects, so only the difference is transferred.
type checkout struct {
	*workflow
	// dir is the top of the clone, if there is one.
	dir, token string

	// own is the job's clone, and scratch the one in scratchDir. Both are opened when first needed.
	own, scratch *git.Repo
	scratchDir   string
}

// findCheckout returns the top of the job's clone. That may lie below the step's folder, as actions/checkout can be
// given a path, and beside clones of other repositories.
func (s *step) findCheckout(ctx context.Context) string {
	dir, _ := filepath.Abs(s.directory)
	around := experiment.Root(dir)
	wanted := []string{s.getenv("GITHUB_SHA")}
	if pr := s.event.PullRequest; pr != nil {
		wanted = append(wanted, pr.HeadSHA)
	}
	isOurs := func(root string) bool {
		clone := &checkout{dir: root}
		defer clone.close()
		head, parents := clone.head(ctx)
		return head != "" && slices.ContainsFunc(append(parents, head), func(commit string) bool { return slices.Contains(wanted, commit) })
	}
	if isOurs(around) {
		return around
	}
	// The deepest path in common use is Go's src/HOST/OWNER/NAME, in a folder of its own.
	for depth := 1; depth <= 5; depth++ {
		found, _ := fs.Glob(os.DirFS(dir), strings.Repeat("*/", depth)+".git")
		for _, marker := range found {
			root := filepath.Join(dir, filepath.Dir(marker))
			if isOurs(root) {
				return root
			}
		}
	}
	return around
}

func (c *checkout) close() {
	for _, repo := range []*git.Repo{c.own, c.scratch} {
		if repo != nil {
			repo.Close()
		}
	}
	os.RemoveAll(c.scratchDir)
}

func (c *checkout) open(ctx context.Context) (*git.Repo, error) {
	if c.own != nil {
		return c.own, nil
	}
	var err error
	c.own, err = git.OpenCheckout(ctx, c.dir)
	return c.own, err
}

// head returns the commit that is checked out and its parents, or nothing.
func (c *checkout) head(ctx context.Context) (commit string, parents []string) {
	repo, err := c.open(ctx)
	if err != nil {
		return "", nil
	}
	// Without them there is no merge commit to learn from, which callers allow for.
	commit, _ = repo.Resolve(ctx, "HEAD")
	parents, _ = repo.Parents(ctx, commit)
	return commit, parents
}

// with returns a repository that holds these commits, and with history all that came before them.
func (c *checkout) with(ctx context.Context, history bool, commits ...string) (*git.Repo, error) {
	own, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	if promisor, _ := c.git(ctx, c.dir, "config", "remote.origin.promisor"); promisor == "true" {
		return nil, errors.New("a sparse checkout lacks the files")
	}
	for _, repo := range []*git.Repo{own, c.scratch} {
		if repo != nil && len(lacking(ctx, repo, commits)) == 0 && (!history || !repo.Shallow(ctx)) {
			return repo, nil
		}
	}
	if err := c.makeScratch(ctx); err != nil {
		return nil, err
	}
	origin, err := c.git(ctx, c.dir, "remote", "get-url", "origin")
	if err != nil {
		return nil, err
	}
	depth := "--depth=2147483647"
	if !history {
		depth, commits = "--depth=1", lacking(ctx, c.scratch, commits)
	}
	_, err = c.git(ctx, c.scratchDir, append([]string{"fetch", "--quiet", "--no-tags", "--no-auto-gc", depth, "--", origin}, commits...)...)
	return c.scratch, err
}

func lacking(ctx context.Context, repo *git.Repo, commits []string) []string {
	return slices.DeleteFunc(slices.Clone(commits), func(commit string) bool {
		_, err := repo.Resolve(ctx, commit)
		return err == nil
	})
}

func (c *checkout) makeScratch(ctx context.Context) (err error) {
	if c.scratch != nil {
		return nil
	}
	if c.scratchDir == "" {
		if c.scratchDir, err = c.tempDir(); err != nil {
			return err
		}
	}
	gitDir, err := c.git(ctx, c.dir, "rev-parse", "--path-format=absolute", "--git-common-dir")
	if err != nil {
		return err
	}
	if _, err := c.git(ctx, c.scratchDir, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	head, _ := c.head(ctx)
	borrowed := map[string]string{"objects/info/alternates": filepath.Join(gitDir, "objects") + "\n", "refs/heads/checkout": head + "\n"}
	if edge, err := os.ReadFile(filepath.Join(gitDir, "shallow")); err == nil {
		borrowed["shallow"] = string(edge)
	}
	for name, text := range borrowed {
		if err := os.WriteFile(filepath.Join(c.scratchDir, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	c.scratch, err = git.Open(ctx, c.scratchDir)
	return err
}

// objects returns a directory of git objects that holds a commit which the job's clone lacks.
func (c *checkout) objects(ctx context.Context, commit string) (string, error) {
	_, err := c.with(ctx, false, commit)
	return filepath.Join(c.scratchDir, "objects"), err
}

// tree returns a commit's files, or nil if git cannot give them.
func (c *checkout) tree(ctx context.Context, commit string) fs.FS {
	repo, err := c.with(ctx, false, commit)
	if err != nil {
		return nil
	}
	tree, err := repo.Tree(ctx, commit)
	if err != nil {
		return nil
	}
	return tree
}

func (c *checkout) git(ctx context.Context, dir string, args ...string) (string, error) {
	env := slices.Clone(c.environ)
	if c.token != "" {
		// In the environment the token is on no disk and in no process list, and the key limits it to one server.
		n := c.number("GIT_CONFIG_COUNT")
		env = append(env, fmt.Sprint("GIT_CONFIG_COUNT=", n+1), fmt.Sprintf("GIT_CONFIG_KEY_%d=http.%s/.extraheader", n, c.serverURL()),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=Authorization: Basic %s", n, base64.StdEncoding.EncodeToString([]byte("x-access-token:"+c.token))))
	}
	// Named so, a repository is accepted whoever owns it.
	gitDir := ".git"
	if dir == c.scratchDir {
		gitDir = "."
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	return git.Run(ctx, dir, env, append([]string{"--git-dir=" + gitDir}, args...)...)
}
