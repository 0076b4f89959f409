package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// Pull is a pull request.
type Pull struct {
	Number        int
	Author, Title string
	Draft, Closed bool
	// HeadRepo is "owner/name"; a fork's differs from the repository's.
	HeadRepo, HeadRef, Head string
	// Base is what base.sha says, which may lag behind main.
	Base string
	// BaseRef is main unless it is set.
	BaseRef string

	repo   *Repo
	before string
}

// Open opens a pull request. Only Head must be set.
func (r *Repo) Open(p Pull) *Pull {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.lastNumber++
	p.repo, p.Number = r, r.lastNumber
	p.Author, p.Base = cmp.Or(p.Author, "author"), cmp.Or(p.Base, r.Branches["main"])
	p.HeadRepo, p.HeadRef = cmp.Or(p.HeadRepo, r.FullName), cmp.Or(p.HeadRef, fmt.Sprint("topic-", p.Number))
	r.Pulls[p.Number] = &p
	return &p
}

// Push moves the head.
func (p *Pull) Push(head string) {
	p.repo.server.Locked(func() { p.before, p.Head = p.Head, head })
}

// Event is the payload of a pull_request event, such as "opened" or "synchronize".
func (p *Pull) Event(action string) []byte {
	return p.repo.Event(action, func() Object {
		payload := Object{"number": p.Number, "pull_request": p.view(), "sender": user(p.Author)}
		if action == "synchronize" {
			payload["before"], payload["after"] = p.before, p.Head
		}
		return payload
	})
}

func (p *Pull) view() Object {
	return Object{
		"number": p.Number, "state": state(p.Closed), "draft": p.Draft, "title": p.Title, "body": nil, "user": user(p.Author),
		"html_url": fmt.Sprintf("%s/pull/%d", p.repo.WebURL(), p.Number),
		"head":     Object{"sha": p.Head, "ref": p.HeadRef, "repo": p.repo.view(p.HeadRepo)},
		"base":     Object{"sha": p.Base, "ref": cmp.Or(p.BaseRef, "main"), "repo": p.repo.view(p.repo.FullName)},
	}
}

func state(closed bool) string {
	if closed {
		return "closed"
	}
	return "open"
}

// onPull answers 404 for an unknown pull request.
func onPull(handle func(*call, *Pull)) func(*call) {
	return func(c *call) {
		if pull := c.Repo.Pulls[int(c.Int("number"))]; pull != nil {
			handle(c, pull)
		} else {
			c.NotFound()
		}
	}
}

func pullRoutes(s *Server) {
	const pulls = " /repos/{owner}/{repo}/pulls"
	s.route("GET"+pulls, "pull_requests:read", listPulls)
	s.route("GET"+pulls+"/{number}", "pull_requests:read", onPull(func(c *call, p *Pull) {
		if strings.Contains(c.Header.Get("Accept"), "diff") {
			c.Fail(http.StatusNotAcceptable, "Sorry, the diff exceeded the maximum number of files (300).")
			return
		}
		c.JSON(http.StatusOK, p.view())
	}))
	s.route("GET"+pulls+"/{number}/files", "pull_requests:read", onPull(func(c *call, p *Pull) {
		changes := p.changes()
		c.JSON(http.StatusOK, pageOf(c, changes[:min(len(changes), 3000)], change.view))
	}))
	s.route("GET"+pulls+"/{number}/comments", "pull_requests:read", onPull(listReviewComments))
	s.route("POST"+pulls+"/{number}/comments", "pull_requests:write", onPull(createReviewComment))
	s.route("GET /repos/{owner}/{repo}/compare/{range...}", "contents:read", compare)
	s.route("GET /repos/{owner}/{repo}/contents/{path...}", "contents:read", rawContents)
}

func listPulls(c *call) {
	var listed []*Pull
	for _, number := range slices.Sorted(maps.Keys(c.Repo.Pulls)) {
		p := c.Repo.Pulls[number]
		owner, _, _ := strings.Cut(p.HeadRepo, "/")
		if head := c.FormValue("head"); !p.Closed && (head == "" || head == owner+":"+p.HeadRef) {
			listed = append(listed, p)
		}
	}
	c.JSON(http.StatusOK, pageOf(c, listed, (*Pull).view))
}

func compare(c *call) {
	from, to, _ := strings.Cut(c.PathValue("range"), "...")
	base, head := c.Repo.resolve(from), c.Repo.resolve(to)
	if base == nil || head == nil || c.Repo.mergeBase(base, head) == nil {
		c.NotFound()
		return
	}
	c.JSON(http.StatusOK, Object{"merge_base_commit": Object{"sha": c.Repo.mergeBase(base, head).SHA}})
}

func rawContents(c *call) {
	if commit := c.Repo.resolve(cmp.Or(c.FormValue("ref"), "main")); commit != nil && strings.Contains(c.Header.Get("Accept"), "raw") {
		if text, ok := commit.Files[c.PathValue("path")]; ok {
			_, _ = c.W.Write([]byte(text))
			return
		}
	}
	c.NotFound()
}
