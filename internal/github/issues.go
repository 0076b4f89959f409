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
}

func issue(i *gh.Issue) Issue {
	return Issue{Number: i.GetNumber(), Open: i.GetState() == "open", Title: i.GetTitle(), Body: i.GetBody(), URL: i.GetHTMLURL()}
}

// IssuesBy lists the issues, open or closed, that one account filed, oldest first.
func (c *Client) IssuesBy(ctx context.Context, repo Repo, creator string) ([]Issue, error) {
	all, err := pages(func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		return c.api.Issues.ListByRepo(ctx, repo.Owner, repo.Name,
			&gh.IssueListByRepoOptions{State: "all", Creator: creator, Direction: "asc", ListOptions: page})
	})
	return convert(slices.DeleteFunc(all, (*gh.Issue).IsPullRequest), issue), err
}

// CreateIssue files an issue.
func (c *Client) CreateIssue(ctx context.Context, repo Repo, title, body string) (Issue, error) {
	created, _, err := c.api.Issues.Create(ctx, repo.Owner, repo.Name, &gh.IssueRequest{Title: &title, Body: &body})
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
