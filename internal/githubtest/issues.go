package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"unicode/utf8"
)

// Issue is an issue that is not a pull request.
type Issue struct {
	Number              int
	Author, Title, Body string
	// State is "open" or "closed".
	State  string
	Labels []string

	repo *Repo
}

// File adds somebody's issue.
func (r *Repo) File(author, title, body string) *Issue {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.addIssue(Issue{Author: author, Title: title, Body: body})
}

func (r *Repo) addIssue(issue Issue) *Issue {
	r.lastNumber++
	issue.Number, issue.State, issue.repo = r.lastNumber, "open", r
	r.issues = append(r.issues, &issue)
	return &issue
}

// Issues lists the issues, oldest first.
func (r *Repo) Issues() []Issue {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return copies(r.issues)
}

// Close closes the issue of that number.
func (r *Repo) Close(number int) {
	r.server.Locked(func() { find(r.issues, func(i *Issue) bool { return i.Number == number }).State = "closed" })
}

func (i *Issue) view() Object {
	return Object{
		"number": i.Number, "user": user(i.Author), "title": i.Title, "body": i.Body, "state": i.State,
		"html_url": fmt.Sprintf("%s/issues/%d", i.repo.WebURL(), i.Number),
	}
}

func issueRoutes(s *Server) {
	const issues = " /repos/{owner}/{repo}/issues"
	s.route("GET"+issues, "issues:read", func(c *call) {
		state, creator := cmp.Or(c.FormValue("state"), "open"), c.FormValue("creator")
		listed := filter(c.Repo.issues, func(i *Issue) bool {
			return (state == "all" || state == i.State) && (creator == "" || creator == i.Author) &&
				(c.FormValue("labels") == "" || slices.Contains(i.Labels, c.FormValue("labels")))
		})
		c.JSON(http.StatusOK, pageOf(c, listed, (*Issue).view))
	})
	s.route("POST"+issues, "issues:write", func(c *call) {
		issue := Issue{Author: c.Token.Login}
		switch {
		case !c.Decode(&issue) || !c.Fits(issue.Body):
		case utf8.RuneCountInString(issue.Title) > 256:
			c.Fail(http.StatusUnprocessableEntity, "title is too long (maximum is 256 characters)")
		default:
			c.JSON(http.StatusCreated, c.Repo.addIssue(issue).view())
		}
	})
	s.route("PATCH"+issues+"/{number}", "issues:write", func(c *call) {
		issue := find(c.Repo.issues, func(i *Issue) bool { return int64(i.Number) == c.Int("number") })
		if issue == nil {
			c.NotFound()
		} else if edited := *issue; c.Decode(&edited) && c.Fits(edited.Body) {
			*issue = edited
			c.JSON(http.StatusOK, issue.view())
		}
	})
}
