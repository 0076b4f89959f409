package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/diff"
	"github.com/org/dtplan-action/internal/filetree"
	"github.com/org/dtplan-action/internal/git"
	"github.com/org/dtplan-action/internal/report"
)

func (p *planner) request(ctx context.Context) (analysis.Request, error) {
	switch {
	case p.diff != "":
		return p.diffRequest(ctx)
	case p.project:
		head, commit, err := p.checkout(ctx)
		return analysis.Request{Project: true, Head: head, HeadCommit: commit}, err
	case p.repo == nil:
		return analysis.Request{}, fmt.Errorf("%w; without git, use --diff FILE or --project", p.outside)
	case p.head != "":
		return p.commitRequest(ctx)
	case p.repo.Root == "":
		return analysis.Request{}, errors.New("this repository is bare, so there is no work tree to plan; name a commit with --head")
	}
	request, err := p.workTreeRequest(ctx)
	if err != nil || p.base != "" || len(request.Paths) > 0 {
		return request, err
	}
	if err := p.askScope(ctx); err != nil {
		return request, err
	}
	return p.request(ctx)
}

// checkout returns the files that the user has in front of them, and their commit if they are one.
func (p *planner) checkout(ctx context.Context) (files fs.FS, commit string, err error) {
	switch {
	case p.repo == nil && p.head != "":
		return nil, "", p.outside
	case p.repo == nil && (p.model != nil || p.brief):
		if files, err = git.Unignored(ctx, "."); err != nil {
			return nil, "", fmt.Errorf("git is needed to keep ignored files out of a brief: %w", err)
		}
		return files, "", nil
	case p.repo == nil:
		return git.Folder("."), "", nil
	case p.head == "" && p.repo.Root != "":
		files, err = p.repo.WorkTree(ctx)
		return files, "", err
	}
	if commit, err = p.repo.Resolve(ctx, cmp.Or(p.head, "HEAD")); err != nil {
		return nil, "", err
	}
	files, err = p.repo.Tree(ctx, commit)
	return files, commit, err
}

func (p *planner) commitRequest(ctx context.Context) (analysis.Request, error) {
	head, err := p.repo.Resolve(ctx, p.head)
	if err != nil {
		return analysis.Request{}, fmt.Errorf("--head: %w", err)
	}
	base, err := p.forkPoint(ctx, head)
	if err != nil {
		return analysis.Request{}, err
	}
	if base == head && p.base == "" {
		return analysis.Request{}, fmt.Errorf("%s is already on the default branch; to plan that commit, add --base %[1]s^", p.head)
	}
	if base == head {
		// The head is the older of the two, so the change is a step back.
		if base, err = p.repo.Resolve(ctx, p.base); err != nil {
			return analysis.Request{}, err
		}
	}
	return p.between(ctx, base, head)
}

// forkPoint is where head left the base's line, so that what the base gained since is no part of the change.
func (p *planner) forkPoint(ctx context.Context, head string) (string, error) {
	if p.base == "" {
		branch, err := p.repo.DefaultBranch(ctx)
		if err != nil {
			return "", err
		}
		return p.repo.MergeBase(ctx, branch, head)
	}
	base, err := p.repo.Resolve(ctx, p.base)
	if err != nil {
		return "", fmt.Errorf("--base: %w", err)
	}
	if shared, err := p.repo.MergeBase(ctx, base, head); err == nil {
		return shared, nil
	}
	return base, nil
}

func (p *planner) between(ctx context.Context, base, head string) (request analysis.Request, err error) {
	request.BaseCommit, request.HeadCommit = base, head
	if request.Base, err = p.repo.Tree(ctx, base); err != nil {
		return request, err
	}
	if request.Head, err = p.repo.Tree(ctx, head); err != nil {
		return request, err
	}
	request.Paths, err = p.repo.Changed(ctx, base, head)
	return request, err
}

func (p *planner) workTreeRequest(ctx context.Context) (request analysis.Request, err error) {
	if request.Head, err = p.repo.WorkTree(ctx); err != nil {
		return request, err
	}
	head, err := p.repo.Resolve(ctx, "HEAD")
	if err != nil && p.base == "" {
		// Before the first commit, every file is new.
		request.Base, request.Settings = filetree.Empty(), request.Head
		request.Paths, err = filetree.Files(request.Head)
		return request, err
	}
	request.BaseCommit, err = p.forkPoint(ctx, head)
	if errors.Is(err, git.ErrNoDefaultBranch) {
		fmt.Fprintln(p.stderr, "No default branch was found, so only uncommitted changes are planned; --base names another start.")
		request.BaseCommit, err = head, nil
	}
	if err != nil {
		return request, err
	}
	if request.Base, err = p.repo.Tree(ctx, request.BaseCommit); err != nil {
		return request, err
	}
	// Settings that are still being edited apply at once, so that they can be tried out.
	if committed, err := p.repo.Tree(ctx, head); err == nil && !bytes.Equal(config.Text(committed), config.Text(request.Head)) {
		request.Settings = request.Head
	}
	request.Paths, err = p.repo.ChangedInWorkTree(ctx, request.BaseCommit)
	return request, err
}

func (p *planner) diffRequest(ctx context.Context) (analysis.Request, error) {
	name, text, err := p.readInput(p.diff, diff.SizeLimit)
	if err != nil {
		return analysis.Request{}, fmt.Errorf("--diff: %w", err)
	}
	files, err := diff.Parse(text)
	if err != nil {
		return analysis.Request{}, fmt.Errorf("%s: %w", name, err)
	}
	checkout, _, err := p.checkout(ctx)
	if err != nil {
		return analysis.Request{}, err
	}
	change := diff.Sides(files, checkout)
	request := analysis.Request{Base: change.Base, Head: change.Head, Paths: change.Paths, Unread: change.Unread}
	// A change log seldom fits, and no finding rests on one.
	partial := slices.DeleteFunc(change.Partial, func(file string) bool {
		return slices.Contains([]string{".md", ".rst", ".txt"}, strings.ToLower(path.Ext(file)))
	})
	if len(partial) > 0 {
		which := report.Code(partial[0])
		if more := len(partial) - 1; more > 0 {
			which += fmt.Sprintf(" and %d more", more)
		}
		request.Notes = []string{"The checkout is at neither side of the diff for " + which +
			", so the plan sees only the hunks there, and not the code around them."}
	}
	return request, nil
}

// askScope settles what to plan when the branch holds no change.
func (p *planner) askScope(ctx context.Context) error {
	errNoScope := errors.New("there is no change to plan on this branch.\n" +
		"  To plan the whole repository:  dtplan plan --project\n" +
		"  To plan an earlier change:     dtplan plan --base HEAD^  (or --diff FILE)")
	if !p.interactive() {
		return errNoScope
	}
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(p.stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	fmt.Fprint(p.stderr, "There is no change on this branch. Plan the whole [p]roject, or the [l]ast commit? ")
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		switch answer {
		case "p", "project":
			p.project = true
		case "l", "last":
			p.base = "HEAD^"
		default:
			return errNoScope
		}
		return nil
	}
}
