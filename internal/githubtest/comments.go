package githubtest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// Comment is a comment in a pull request's conversation.
type Comment struct {
	ID           int64
	Author, Body string
	// Edits counts how often the text was replaced.
	Edits     int
	Reactions []Reaction

	pull *Pull
}

// Reaction is an emoji on a comment.
type Reaction struct {
	ID             int64
	Login, Content string
}

// Comment adds somebody's comment.
func (p *Pull) Comment(author, body string) *Comment {
	p.repo.server.mu.Lock()
	defer p.repo.server.mu.Unlock()
	return p.addComment(author, body)
}

func (p *Pull) addComment(author, body string) *Comment {
	comment := &Comment{ID: p.repo.server.nextID(), Author: author, Body: body, pull: p}
	p.repo.comments = append(p.repo.comments, comment)
	return comment
}

// Comments lists the conversation, oldest first: all of it, or what the given accounts wrote.
func (p *Pull) Comments(authors ...string) []Comment {
	p.repo.server.mu.Lock()
	defer p.repo.server.mu.Unlock()
	return copies(filter(p.comments(), func(c *Comment) bool { return len(authors) == 0 || slices.Contains(authors, c.Author) }))
}

func (p *Pull) comments() []*Comment {
	return filter(p.repo.comments, func(c *Comment) bool { return c.pull == p })
}

// Event is the payload of an issue_comment event, such as "created" or "edited".
func (c *Comment) Event(action string) []byte {
	return c.pull.repo.Event(action, func() Object {
		issue := Object{"pull_request": Object{"html_url": c.pull.view()["html_url"]}}
		maps.Copy(issue, Object{"number": c.pull.Number, "state": state(c.pull.Closed), "user": user(c.pull.Author)})
		return Object{"issue": issue, "comment": c.view(), "sender": user(c.Author)}
	})
}

// URL is the comment's web address.
func (c *Comment) URL() string {
	return fmt.Sprintf("%s/pull/%d#issuecomment-%d", c.pull.repo.WebURL(), c.pull.Number, c.ID)
}

func (c *Comment) view() Object {
	// The association is a relationship and no permission, so it says MEMBER for everybody.
	return Object{"id": c.ID, "user": user(c.Author), "body": c.Body, "html_url": c.URL(), "author_association": "MEMBER"}
}

func onComment(handle func(*call, *Comment)) func(*call) {
	return func(c *call) {
		if comment := find(c.Repo.comments, func(comment *Comment) bool { return comment.ID == c.Int("id") }); comment != nil {
			handle(c, comment)
		} else {
			c.NotFound()
		}
	}
}

func commentRoutes(s *Server) {
	const issues, write = " /repos/{owner}/{repo}/issues", "pull_requests:write"
	s.route("GET"+issues+"/{number}/comments", "pull_requests:read", onPull(func(c *call, p *Pull) {
		c.JSON(http.StatusOK, pageOf(c, p.comments(), (*Comment).view))
	}))
	s.route("POST"+issues+"/{number}/comments", write, onPull(func(c *call, p *Pull) {
		var request struct{ Body string }
		if c.Decode(&request) && c.Fits(request.Body) {
			c.JSON(http.StatusCreated, p.addComment(c.Token.Login, request.Body).view())
		}
	}))
	// As on GitHub, a token that may write can edit and delete anybody's comment.
	s.route("PATCH"+issues+"/comments/{id}", write, onComment(func(c *call, comment *Comment) {
		var request struct{ Body string }
		if c.Decode(&request) && c.Fits(request.Body) {
			comment.Body = request.Body
			comment.Edits++
			c.JSON(http.StatusOK, comment.view())
		}
	}))
	s.route("DELETE"+issues+"/comments/{id}", write, onComment(func(c *call, comment *Comment) {
		c.Repo.comments = filter(c.Repo.comments, func(other *Comment) bool { return other != comment })
		c.W.WriteHeader(http.StatusNoContent)
	}))
	s.route("POST"+issues+"/comments/{id}/reactions", write, onComment(react))
	s.route("DELETE"+issues+"/comments/{id}/reactions/{reaction}", write, onComment(func(c *call, comment *Comment) {
		comment.Reactions = filter(comment.Reactions, func(r Reaction) bool { return r.ID != c.Int("reaction") })
		c.W.WriteHeader(http.StatusNoContent)
	}))
}

func react(c *call, comment *Comment) {
	reaction := Reaction{ID: c.server.nextID(), Login: c.Token.Login}
	if !c.Decode(&reaction) {
		return
	}
	for _, old := range comment.Reactions {
		if old.Login == reaction.Login && old.Content == reaction.Content {
			c.JSON(http.StatusOK, Object{"id": old.ID, "content": old.Content})
			return
		}
	}
	comment.Reactions = append(slices.Clone(comment.Reactions), reaction)
	c.JSON(http.StatusCreated, Object{"id": reaction.ID, "content": reaction.Content})
}
