package github

import (
	"context"
	"slices"

	gh "github.com/google/go-github/v62/github"
)

// Issue is an issue that is not a pull request.
type Issue struct {
	Number           int
	Open             bool
	Title, Body, URL string
	// Bot means that an App filed it.
	Bot bool
}

func issue(i *gh.Issue) Issue {
	return Issue{Number: i.GetNumber(), Open: i.GetState() == "open", Title: i.GetTitle(), Body: i.GetBody(), URL: i.GetHTMLURL(),
		Bot: i.GetUser().GetType() == "Bot"}
}

// IssuesBy lists the issues, open or closed, that one account filed, oldest first.
func (c *Client) IssuesBy(ctx context.Context, repo Repo, creator string) ([]Issue, error) {
	return c.issues(ctx, repo, gh.IssueListByRepoOptions{State: "all", Creator: creator})
}

// OpenIssues lists the open issues that have a label, oldest first.
func (c *Client) OpenIssues(ctx context.Context, repo Repo, label string) ([]Issue, error) {
	return c.issues(ctx, repo, gh.IssueListByRepoOptions{State: "open", Labels: []string{label}})
}

func (c *Client) issues(ctx context.Context, repo Repo, which gh.IssueListByRepoOptions) ([]Issue, error) {
	all, err := pages(func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		which.Direction, which.ListOptions = "asc", page
		return c.api.Issues.ListByRepo(ctx, repo.Owner, repo.Name, &which)
	})
	return convert(slices.DeleteFunc(all, (*gh.Issue).IsPullRequest), issue), err
}

// CreateIssue files an issue.
func (c *Client) CreateIssue(ctx context.Context, repo Repo, title, body, label string) (Issue, error) {
	created, _, err := c.api.Issues.Create(ctx, repo.Owner, repo.Name, &gh.IssueRequest{Title: &title, Body: &body, Labels: &[]string{label}})
	return issue(created), err
}

// EditIssue sets an issue's text and whether it is open.
func (c *Client) EditIssue(ctx context.Context, repo Repo, i Issue) error {
	state := "closed"
	if i.Open {
		state = "open"
	}
	_, _, err := c.api.Issues.Edit(ctx, repo.Owner, repo.Name, i.Number, &gh.IssueRequest{Body: &i.Body, State: &state})
	return err
}
