package github

import (
	"context"
	"net/http"

	gh "github.com/google/go-github/v62/github"
)

// Comment is a comment in the conversation of an issue or pull request.
type Comment struct {
	ID     int64
	Author string
	// Bot means that an App wrote it.
	Bot       bool
	Body, URL string
}

func comment(c *gh.IssueComment) Comment {
	return Comment{ID: c.GetID(), Author: c.GetUser().GetLogin(), Bot: c.GetUser().GetType() == "Bot", Body: c.GetBody(), URL: c.GetHTMLURL()}
}

// Comments lists a conversation, oldest first.
func (c *Client) Comments(ctx context.Context, repo Repo, number int) ([]Comment, error) {
	all, err := pages(func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return c.api.Issues.ListComments(ctx, repo.Owner, repo.Name, number, &gh.IssueListCommentsOptions{ListOptions: page})
	})
	return convert(all, comment), err
}

// CreateComment adds a comment. After a transient error it may exist all the same.
func (c *Client) CreateComment(ctx context.Context, repo Repo, number int, body string) (Comment, error) {
	created, _, err := c.api.Issues.CreateComment(ctx, repo.Owner, repo.Name, number, &gh.IssueComment{Body: &body})
	return comment(created), err
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, repo Repo, id int64, body string) (Comment, error) {
	edited, _, err := c.api.Issues.EditComment(ctx, repo.Owner, repo.Name, id, &gh.IssueComment{Body: &body})
	return comment(edited), err
}

// DeleteComment removes a comment, unless it is gone already.
func (c *Client) DeleteComment(ctx context.Context, repo Repo, id int64) error {
	if _, err := c.api.Issues.DeleteComment(ctx, repo.Owner, repo.Name, id); !IsNotFound(err) {
		return err
	}
	return nil
}

// React adds a reaction, such as "eyes", to a comment. Of several callers with one account, only one sees it added.
func (c *Client) React(ctx context.Context, repo Repo, commentID int64, content string) (id int64, added bool, err error) {
	reaction, response, err := c.api.Reactions.CreateIssueCommentReaction(ctx, repo.Owner, repo.Name, commentID, content)
	return reaction.GetID(), err == nil && response.StatusCode == http.StatusCreated, err
}

// Unreact removes a reaction.
func (c *Client) Unreact(ctx context.Context, repo Repo, commentID, id int64) error {
	_, err := c.api.Reactions.DeleteIssueCommentReaction(ctx, repo.Owner, repo.Name, commentID, id)
	return err
}
