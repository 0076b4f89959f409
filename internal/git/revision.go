package git

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ErrNoDefaultBranch marks a repository whose branches have none of the usual names.
var ErrNoDefaultBranch = errors.New("no default branch was found (origin/HEAD, main, master, trunk or develop); name the base with --base")

// Commit is one step of a branch's history.
type Commit struct {
	ID, Subject string
	// Parent is the first parent, or empty for the first commit and at the edge of a shallow clone.
	Parent string
	// Time is when it was committed.
	Time time.Time
}

// Resolve returns the full id of the commit that a revision names.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	if !strings.HasPrefix(revision, "-") && !strings.HasPrefix(revision, "^") {
		if id, err := r.output(ctx, "rev-parse", "--verify", "--quiet", revision+"^{commit}"); err == nil {
			return id, nil
		}
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return "", fmt.Errorf("no commit is named %q; %s", revision, r.unlessShallow(ctx, "check the name, or fetch it"))
}

// MergeBase returns the newest commit that a and b share.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	id, err := r.output(ctx, "merge-base", "--end-of-options", a, b)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%s and %s share no commit; %s", a, b, r.unlessShallow(ctx, "name the base with --base"))
	}
	return id, err
}

// Branch names the branch that is checked out, or is empty.
func (r *Repo) Branch(ctx context.Context) string {
	name, _ := r.output(ctx, "branch", "--show-current")
	return strings.TrimSpace(name)
}

// Shallow reports whether the clone lacks older history.
func (r *Repo) Shallow(ctx context.Context) bool {
	shallow, _ := r.output(ctx, "rev-parse", "--is-shallow-repository")
	return shallow == "true"
}

func (r *Repo) unlessShallow(ctx context.Context, advice string) string {
	if r.Shallow(ctx) {
		return `this clone is shallow, so run "git fetch --unshallow"`
	}
	return advice
}

// DefaultBranch names the branch that changes are merged into, as in origin/main.
func (r *Repo) DefaultBranch(ctx context.Context) (string, error) {
	var likely []string
	for _, remote := range []string{"refs/remotes/upstream/", "refs/remotes/origin/", "refs/heads/"} {
		for _, name := range []string{"HEAD", "main", "master", "trunk", "develop"} {
			likely = append(likely, remote+name)
		}
	}
	out, err := r.output(ctx, append([]string{"for-each-ref", "--format=%(refname) %(symref)"}, likely...)...)
	if err != nil {
		return "", err
	}
	targets := map[string]string{}
	for line := range strings.Lines(out) {
		names := strings.Fields(line)
		targets[names[0]] = names[len(names)-1]
	}
	for _, ref := range likely {
		if target, found := targets[ref]; found {
			return strings.TrimPrefix(strings.TrimPrefix(target, "refs/remotes/"), "refs/heads/"), nil
		}
	}
	return "", ErrNoDefaultBranch
}

// History returns the last n commits that led to a commit, newest first. A merged branch counts as its merge commit.
func (r *Repo) History(ctx context.Context, commit string, n int) ([]Commit, error) {
	out, err := r.output(ctx, "log", "-z", "--first-parent", "--encoding=UTF-8", "--format=%H%n%P%n%ct%n%s",
		"--max-count="+strconv.Itoa(n), "--end-of-options", commit, "--")
	var commits []Commit
	for _, record := range splitZero(out) {
		if fields := strings.SplitN(record, "\n", 4); len(fields) == 4 {
			parent, _, _ := strings.Cut(fields[1], " ")
			seconds, _ := strconv.ParseInt(fields[2], 10, 64)
			commits = append(commits, Commit{ID: fields[0], Parent: parent, Time: time.Unix(seconds, 0), Subject: fields[3]})
		}
	}
	return commits, err
}

// Parents returns the parents that a commit records, even those that a shallow clone lacks.
func (r *Repo) Parents(ctx context.Context, commit string) ([]string, error) {
	out, err := r.output(ctx, "cat-file", "commit", "--end-of-options", commit)
	header, _, _ := strings.Cut(out, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if parent, found := strings.CutPrefix(line, "parent "); found {
			parents = append(parents, parent)
		}
	}
	return parents, err
}

// Changed lists the paths that differ between two commits. A renamed file is there under both its names.
func (r *Repo) Changed(ctx context.Context, base, head string) ([]string, error) {
	out, err := r.output(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules=all", "--end-of-options", base, head, "--")
	return splitZero(out), err
}
