package githubtest

import (
	"crypto/sha1"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
)

// Repo is a repository, with the commits of its forks.
type Repo struct {
	ID int64
	// FullName is "owner/name".
	FullName string
	// Installation, unless zero, is named in events.
	Installation int64
	// Permissions maps a login to "admin" or "write". Everybody else may read.
	Permissions map[string]string
	Commits     map[string]*Commit
	Branches    map[string]string
	Pulls       map[int]*Pull
	// TreeLimit, unless zero, is where a recursive listing of a tree is truncated.
	TreeLimit int

	server         *Server
	lastNumber     int
	comments       []*Comment
	reviewComments []*ReviewComment
	issues         []*Issue
	runs           []*Run
	checks         []Check
}

// Commit is a whole tree.
type Commit struct {
	SHA     string
	Parents []string
	Files   map[string]string
}

// Repo returns the repository "owner/name", which it creates if need be. Its default branch is main.
func (s *Server) Repo(fullName string) *Repo {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repos[fullName] == nil {
		s.repos[fullName] = &Repo{
			ID: s.nextID(), FullName: fullName, server: s,
			Permissions: map[string]string{}, Commits: map[string]*Commit{}, Branches: map[string]string{}, Pulls: map[int]*Pull{},
		}
	}
	return s.repos[fullName]
}

// Commit adds a commit that changes files of its parent, if it has one; an empty text deletes a file.
// The first commit becomes the tip of main.
func (r *Repo) Commit(parent string, changes map[string]string) string {
	commit := Commit{Files: map[string]string{}}
	r.server.Locked(func() {
		commit.SHA = fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, r.server.nextID())))
		if parent != "" {
			commit.Parents, commit.Files = []string{parent}, maps.Clone(r.Commits[parent].Files)
		}
	})
	for path, text := range changes {
		if commit.Files[path] = text; text == "" {
			delete(commit.Files, path)
		}
	}
	r.Add(commit)
	return commit.SHA
}

// Add adds a commit under a name of the caller's choice, such as one that git gave it.
func (r *Repo) Add(commit Commit) {
	r.server.Locked(func() {
		if r.Commits[commit.SHA] = &commit; len(r.Commits) == 1 {
			r.Branches["main"] = commit.SHA
		}
	})
}

// resolve finds a commit by its name or a branch's.
func (r *Repo) resolve(ref string) *Commit {
	if sha, ok := r.Branches[strings.TrimPrefix(ref, "refs/heads/")]; ok {
		ref = sha
	}
	return r.Commits[ref]
}

// ancestors lists a commit and all before it, nearest first.
func (r *Repo) ancestors(commit *Commit) []*Commit {
	all, seen := []*Commit{commit}, map[string]bool{}
	for i := 0; i < len(all); i++ {
		for _, parent := range all[i].Parents {
			if !seen[parent] {
				all, seen[parent] = append(all, r.Commits[parent]), true
			}
		}
	}
	return all
}

func (r *Repo) mergeBase(base, head *Commit) *Commit {
	behindBase := map[*Commit]bool{}
	for _, commit := range r.ancestors(base) {
		behindBase[commit] = true
	}
	return find(r.ancestors(head), func(commit *Commit) bool { return behindBase[commit] })
}

// WebURL is the address of the repository's pages. Nothing is served there.
func (r *Repo) WebURL() string { return "https://github.test/" + r.FullName }

// view describes this repository, or the fork of that name.
func (r *Repo) view(fullName string) Object {
	id := r.ID
	if fullName != r.FullName {
		id += 1_000_000
	}
	owner, name, _ := strings.Cut(fullName, "/")
	view := Object{
		"id": id, "full_name": fullName, "name": name, "owner": user(owner), "fork": fullName != r.FullName,
		"html_url": "https://github.test/" + fullName, "default_branch": "main", "description": nil, "license": nil,
		"created_at": "2026-01-02T03:04:05Z", "pushed_at": "2026-01-02T03:04:05Z",
	}
	// The repository is an organisation's, and its forks are people's.
	if fullName == r.FullName {
		view["owner"] = Object{"login": owner, "type": "Organization"}
		view["custom_properties"] = Object{"tier": "gold", "regions": []string{"eu", "us"}, "cost-center": nil}
	}
	return view
}

// PushEvent is the payload of a push to main. It spells the repository as no other event does.
func (r *Repo) PushEvent(before, after string) []byte {
	return r.Event("", func() Object {
		repository := r.view(r.FullName)
		owner, _, _ := strings.Cut(r.FullName, "/")
		maps.Copy(repository, Object{"organization": owner, "created_at": 1767323045, "pushed_at": 1767323045})
		return Object{"ref": "refs/heads/main", "before": before, "after": after, "base_ref": nil, "repository": repository}
	})
}

// QueueEvent is the payload of the merge_group event that tries the pull request.
func (p *Pull) QueueEvent() []byte {
	return p.repo.Event("checks_requested", func() Object {
		return Object{"merge_group": Object{"head_sha": p.Head, "base_sha": p.Base, "base_ref": "refs/heads/main",
			"head_ref": fmt.Sprintf("refs/heads/gh-readonly-queue/main/pr-%d-%s", p.Number, p.Base)}}
	})
}

// Event completes a payload with the repository, its organisation and the installation. fields runs while the server is locked.
func (r *Repo) Event(action string, fields func() Object) []byte {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	owner, _, _ := strings.Cut(r.FullName, "/")
	payload := Object{"repository": r.view(r.FullName), "organization": Object{"login": owner, "description": nil}, "sender": user("author")}
	maps.Copy(payload, fields())
	if action != "" {
		payload["action"] = action
	}
	if r.Installation != 0 {
		payload["installation"] = Object{"id": r.Installation}
	}
	encoded, err := json.Marshal(payload)
	if err != nil {
		r.server.t.Errorf("encoding an event: %v", err)
	}
	return encoded
}
