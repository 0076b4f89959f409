package github

import (
	"context"
	"fmt"
	"net/url"

	gh "github.com/google/go-github/v62/github"
)

// PullRequest is a pull request as it was at one moment.
type PullRequest struct {
	Number      int
	Open, Draft bool
	Title       string
	Author      string
	URL         string
	// HeadRepo is "owner/name", and empty once a fork is deleted.
	HeadRepo         string
	HeadRef, HeadSHA string
	// BaseSHA may lag behind the tip of BaseRef.
	BaseRef, BaseSHA string
	// Fork means that the head lives in another repository.
	Fork bool
}

// PullRequest reads a pull request's present state.
func (c *Client) PullRequest(ctx context.Context, repo Repo, number int) (PullRequest, error) {
	var found wirePull
	_, err := c.get(ctx, fmt.Sprintf("repos/%s/pulls/%d", repo, number), &found)
	return found.plain(), err
}

// PullRequestsFrom lists the open pull requests whose head is a branch of owner's repository.
func (c *Client) PullRequestsFrom(ctx context.Context, repo Repo, owner, branch string) ([]PullRequest, error) {
	return list(ctx, c, fmt.Sprintf("repos/%s/pulls", repo), url.Values{"state": {"open"}, "head": {owner + ":" + branch}},
		func(page []wirePull) []PullRequest { return convert(page, wirePull.plain) })
}

// ChangedFile is one file of a pull request.
type ChangedFile struct {
	Path string
	// Patch starts at "@@". It is empty for binary and large files, changed though they are.
	Patch string
}

// ChangedFiles lists a pull request's files, of which GitHub gives at most 3,000.
func (c *Client) ChangedFiles(ctx context.Context, repo Repo, number int) ([]ChangedFile, error) {
	all, err := pages(func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, repo.Owner, repo.Name, number, &page)
	})
	return convert(all, func(f *gh.CommitFile) ChangedFile {
		return ChangedFile{f.GetFilename(), f.GetPatch()}
	}), err
}

// MergeBase returns the commit at which head left base. Each is a commit or a branch.
func (c *Client) MergeBase(ctx context.Context, repo Repo, base, head string) (string, error) {
	comparison, _, err := c.api.Repositories.CompareCommits(ctx, repo.Owner, repo.Name, base, head, &gh.ListOptions{PerPage: 1})
	return comparison.GetMergeBaseCommit().GetSHA(), err
}

// File reads one file of a commit or branch, refusing more than limit bytes.
func (c *Client) File(ctx context.Context, repo Repo, ref, path string, limit int64) ([]byte, error) {
	address := url.URL{Path: "repos/" + repo.String() + "/contents/" + path, RawQuery: url.Values{"ref": {ref}}.Encode()}
	return c.read(ctx, address.String(), "application/vnd.github.raw+json", limit)
}

// ReviewComment is a comment on lines of a pull request's head.
type ReviewComment struct {
	Comment
	Commit, Path        string
	FirstLine, LastLine int
}

// ReviewComments lists the comments on a pull request's diff, oldest first.
func (c *Client) ReviewComments(ctx context.Context, repo Repo, number int) ([]ReviewComment, error) {
	all, err := pages(func(page gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return c.api.PullRequests.ListComments(ctx, repo.Owner, repo.Name, number, &gh.PullRequestListCommentsOptions{ListOptions: page})
	})
	return convert(all, func(r *gh.PullRequestComment) ReviewComment {
		return ReviewComment{
			Comment: Comment{ID: r.GetID(), Author: r.GetUser().GetLogin(), Body: r.GetBody(), URL: r.GetHTMLURL()},
			Commit:  r.GetCommitID(), Path: r.GetPath(), FirstLine: r.GetStartLine(), LastLine: r.GetLine(),
		}
	}), err
}

// CreateReviewComment comments on lines that lie within one hunk of the diff.
func (c *Client) CreateReviewComment(ctx context.Context, repo Repo, number int, r ReviewComment) error {
	request := &gh.PullRequestComment{Body: &r.Body, CommitID: &r.Commit, Path: &r.Path, Line: &r.LastLine, Side: new("RIGHT")}
	// GitHub refuses a range of one line.
	if r.FirstLine < r.LastLine {
		request.StartLine, request.StartSide = &r.FirstLine, new("RIGHT")
	}
	_, _, err := c.api.PullRequests.CreateComment(ctx, repo.Owner, repo.Name, number, request)
	return err
}
