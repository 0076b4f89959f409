package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/diff"
)

// change is one file of a pull request's diff.
type change struct {
	path, before, after string
}

func (p *Pull) changes() []change {
	head := p.repo.Commits[p.Head]
	if head == nil {
		return nil
	}
	base := p.repo.mergeBase(p.repo.resolve("main"), head)
	paths := maps.Clone(base.Files)
	maps.Copy(paths, head.Files)
	var changes []change
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		if base.Files[path] != head.Files[path] {
			changes = append(changes, change{path, base.Files[path], head.Files[path]})
		}
	}
	return changes
}

// patch is empty for binary and large files, as GitHub's is.
func (c change) patch() string {
	if both := c.before + c.after; len(both) > 100_000 || strings.Contains(both, "\x00") {
		return ""
	}
	unified := diff.Unified("a", "b", c.before, c.after)
	return strings.TrimSuffix(unified[strings.Index(unified, "@@"):], "\n")
}

func (c change) view() Object {
	view := Object{"filename": c.path, "status": "modified"}
	if c.before == "" {
		view["status"] = "added"
	} else if c.after == "" {
		view["status"] = "removed"
	}
	if patch := c.patch(); patch != "" {
		view["patch"] = patch
	}
	return view
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// shows reports whether the head's lines first to last lie in one hunk.
func (c change) shows(first, last int) bool {
	return slices.ContainsFunc(hunkHeader.FindAllStringSubmatch(c.patch(), -1), func(header []string) bool {
		start, _ := strconv.Atoi(header[1])
		count, _ := strconv.Atoi(cmp.Or(header[2], "1"))
		return start <= first && last < start+count
	})
}

// ReviewComment is a comment on lines of a diff.
type ReviewComment struct {
	ID        int64
	Author    string
	Body      string
	Commit    string `json:"commit_id"`
	Path      string
	StartLine int `json:"start_line"`
	Line      int

	pull *Pull
}

// ReviewComments lists the comments on the diff.
func (p *Pull) ReviewComments() []ReviewComment {
	p.repo.server.mu.Lock()
	defer p.repo.server.mu.Unlock()
	return copies(p.reviewComments())
}

func (p *Pull) reviewComments() []*ReviewComment {
	return filter(p.repo.reviewComments, func(r *ReviewComment) bool { return r.pull == p })
}

func (r *ReviewComment) view() Object {
	return Object{
		"id": r.ID, "user": user(r.Author), "body": r.Body, "commit_id": r.Commit, "path": r.Path, "start_line": r.StartLine, "line": r.Line,
		"html_url": fmt.Sprintf("%s/pull/%d#discussion_r%d", r.pull.repo.WebURL(), r.pull.Number, r.ID),
	}
}

func listReviewComments(c *call, p *Pull) {
	c.JSON(http.StatusOK, pageOf(c, p.reviewComments(), (*ReviewComment).view))
}

func createReviewComment(c *call, p *Pull) {
	r := &ReviewComment{ID: c.server.nextID(), Author: c.Token.Login, pull: p}
	if !c.Decode(r) || !c.Fits(r.Body) {
		return
	}
	shown := slices.ContainsFunc(p.changes(), func(file change) bool {
		return file.path == r.Path && file.shows(cmp.Or(r.StartLine, r.Line), r.Line)
	})
	if !shown || r.StartLine >= r.Line || r.Commit != p.Head {
		c.Fail(http.StatusUnprocessableEntity, "Validation Failed: the line must be part of the diff")
		return
	}
	c.Repo.reviewComments = append(c.Repo.reviewComments, r)
	c.JSON(http.StatusCreated, r.view())
}
