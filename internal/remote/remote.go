// Package remote reads commits through GitHub's API, with few requests.
//
// It asks only by commit, tree and blob id. So it meets neither the limits on diffs and on a pull request's list
// of files, nor a head that moves between two requests, and whatever it has read once stays true.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/github"
)

// Change is two commits and the paths in which they differ. Its trees are safe for concurrent use.
type Change struct {
	// Base is the tree of BaseCommit, which is the merge base.
	Base, Head             fs.FS
	BaseCommit, HeadCommit string
	// Paths lists a renamed file under both names.
	Paths []string

	session *session
}

// Source is a repository on GitHub. The commits of its pull requests from forks can be read through it too.
type Source struct {
	GitHub *github.Client
	Repo   github.Repo
	// Cache may be nil.
	Cache *Cache
}

// Open finds where the commit head left base, a commit or a branch, and compares the two. Files are fetched when
// they are opened, until ctx ends. The caller must check Close before trusting what it made of them.
func (s Source) Open(ctx context.Context, base, head string) (*Change, error) {
	mergeBase, err := s.GitHub.MergeBase(ctx, s.Repo, base, head)
	if err != nil {
		return nil, fmt.Errorf("finding the merge base: %w", err)
	}
	shared := &session{Source: s, ctx: ctx, spool: &spool{}}
	before, after := newCommit(shared, mergeBase), newCommit(shared, head)
	paths, err := differences(before, after, ".")
	if err != nil {
		return nil, err
	}
	return &Change{Base: before.files(), Head: after.files(), BaseCommit: mergeBase, HeadCommit: head, Paths: paths, session: shared}, nil
}

// Request asks for the plan of the change or, with project, of all of its head. Either way the settings are the base's.
func (c *Change) Request(project bool) analysis.Request {
	if project {
		return analysis.Request{Project: true, Base: c.Base, Head: c.Head, Settings: c.Base, HeadCommit: c.HeadCommit}
	}
	return analysis.Request{Base: c.Base, Head: c.Head, Paths: c.Paths, BaseCommit: c.BaseCommit, HeadCommit: c.HeadCommit}
}

// Files returns a commit's tree, for reading a few files such as the settings. It makes no request until then.
func (s Source) Files(ctx context.Context, commit string) fs.FS {
	return newCommit(&session{Source: s, ctx: ctx}, commit).files()
}

// Close frees the change's scratch file. It returns the first request that failed, since a planner takes
// an unreadable file for a fault of that file, and its plan would be silently incomplete.
func (c *Change) Close() error {
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	failure := c.session.failure
	c.session.failure = fs.ErrClosed
	return errors.Join(failure, c.session.spool.close())
}

// session is what the two commits of a change share.
type session struct {
	Source
	ctx context.Context

	// mu also keeps requests in single file, as GitHub asks.
	mu sync.Mutex
	// spool is nil where there is no Close to free it.
	spool    *spool
	requests int
	failure  error
}

// maxRequests keeps one plan from using up an hour's allowance, which is 1,000 for a workflow's token.
const maxRequests = 600

var errBudget = fmt.Errorf("not fetched: one plan may make %d requests to GitHub", maxRequests)

// request runs one request. After a failure, no other is made.
func (s *session) request(do func() error) error {
	if s.failure != nil {
		return s.failure
	}
	if s.requests++; s.requests > maxRequests {
		return errBudget
	}
	s.failure = do()
	return s.failure
}
