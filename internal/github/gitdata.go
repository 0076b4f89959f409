package github

import (
	"context"
	"fmt"
	"io"
	"net/url"

	gh "github.com/google/go-github/v62/github"
)

// TreeEntry is a file, folder, link or submodule.
type TreeEntry struct {
	// Path is relative to the tree that was asked for. Mode is git's, as in "100644" or "040000".
	Path, Mode, SHA string
	Size            int64
}

// Tree lists a commit's or a tree's entries. Past 100,000 of them, a recursive listing is not complete.
func (c *Client) Tree(ctx context.Context, repo Repo, sha string, recursive bool) (entries []TreeEntry, complete bool, err error) {
	tree, _, err := c.api.Git.GetTree(ctx, repo.Owner, repo.Name, url.PathEscape(sha), recursive)
	if err != nil {
		return nil, false, err
	}
	return convert(tree.Entries, func(e *gh.TreeEntry) TreeEntry {
		return TreeEntry{e.GetPath(), e.GetMode(), e.GetSHA(), int64(e.GetSize())}
	}), !tree.GetTruncated(), nil
}

// Blob reads a file's content by its id, refusing more than limit bytes.
func (c *Client) Blob(ctx context.Context, repo Repo, sha string, limit int64) ([]byte, error) {
	return c.read(ctx, fmt.Sprintf("repos/%s/git/blobs/%s", repo, url.PathEscape(sha)), "application/vnd.github.raw+json", limit)
}

// Tarball streams "git archive" of a commit, gzipped. The commit's own attributes can omit files from it, or alter them.
func (c *Client) Tarball(ctx context.Context, repo Repo, commit string) (io.ReadCloser, error) {
	return c.open(ctx, fmt.Sprintf("repos/%s/tarball/%s", repo, url.PathEscape(commit)), "")
}
