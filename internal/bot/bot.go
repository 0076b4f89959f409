// Package bot is what the Action and the App share: what to say on a pull request, when, and at whose request.
//
// Every exported method may be run again after a failure or a repeated event, and leaves the same comments.
package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/filetree"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/reader"
	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// Bot speaks in one repository. It never runs the repository's code.
type Bot struct {
	GitHub *github.Client
	Repo   github.Repo
	// WebURL is the repository's web address, and RestURL the page where a comment that had to be cut continues.
	WebURL, RestURL string
	// Planner plans a change or a project.
	Planner func(context.Context, PlanRequest) (*report.Plan, error)

	// The rest is optional.

	// Reader names the model, if there is one. Without a Store, its answers are kept on GitHub.
	Reader reader.Reader
	// Secrets are hidden in every report, beside what has the form of a credential, which always is.
	Secrets *redact.Secrets
	// Tree gives a commit's files where that takes no request, and otherwise nil.
	Tree func(ctx context.Context, commit string) fs.FS
	// Recall sees the failures of each job before they are published, and may fill in their History.
	Recall func(context.Context, github.PullRequest, Leg)
	// StartTraces makes RunCompleted start a failed job again if that job left its trace for later.
	StartTraces bool
	// ReadLog replaces trace.ReadJobLog, for a caller that bounds the memory of logs.
	ReadLog func(ctx context.Context, name string, download func() ([]byte, error)) (*report.Trace, error)
	// WillRetry reports whether the caller will soon give a command again after this error, so that it need not be told.
	WillRetry func(error) bool
	// Warn hears what went wrong without stopping the work.
	Warn func(message string)
}

// PlanRequest is what to plan.
type PlanRequest struct {
	// Base is a branch or a commit. The change runs from its merge base with the commit Head, to Head.
	Base, Head string
	// Project asks for all of Head. The settings are still the merge base's.
	Project bool
	// Reader is what to plan through.
	Reader reader.Reader
}

func (b *Bot) secrets() *redact.Secrets { return cmp.Or(b.Secrets, new(redact.Secrets)) }

// hidden returns an error whose text is fit for a comment.
func (b *Bot) hidden(err error) error {
	if text := b.secrets().Text(err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

// plan plans the outcome's pull request. asked means that a maintainer has written /plan for this very head.
func (b *Bot) plan(ctx context.Context, out *Outcome, project, asked bool) error {
	if out.Withheld = Untrusted(out.PullRequest) && !asked; out.Withheld {
		return b.planUnless(ctx, out, project, errNotAsked)
	}
	return b.planUnless(ctx, out, project, nil)
}

// planUnless is the one way to Planner, so that no plan is seen with its secrets. With a refusal, no model is asked.
func (b *Bot) planUnless(ctx context.Context, out *Outcome, project bool, refusal error) (err error) {
	request := planRequest(out.PullRequest, project)
	request.Reader, out.Answers = b.readerFor(out.PullRequest, refusal)
	out.Plan, err = b.Planner(ctx, request)
	b.secrets().Report(out.Plan)
	return err
}

func (b *Bot) warn(format string, args ...any) {
	if b.Warn != nil {
		b.Warn(fmt.Sprintf(format, args...))
	}
}

// Links says where the files of two commits can be seen.
func (b *Bot) Links(base, head string) render.Links {
	return render.Links{Repository: b.WebURL, Base: base, Head: head, Rest: b.RestURL}
}

// Settings reads the settings of a commit. A fault in the file is a *config.Error.
func (b *Bot) Settings(ctx context.Context, commit string) (config.Config, error) {
	return config.Load(b.files(ctx, commit, config.Path, ".github/dtplan.yaml"))
}

// largestPolicyFile is GitHub's limit for CODEOWNERS, and above ours for settings.
const largestPolicyFile = 3 << 20

func (b *Bot) tree(ctx context.Context, commit string) fs.FS {
	if b.Tree == nil {
		return nil
	}
	return b.Tree(ctx, commit)
}

// files is a commit's tree, good for reading the given paths.
func (b *Bot) files(ctx context.Context, commit string, paths ...string) fs.FS {
	if tree := b.tree(ctx, commit); tree != nil {
		return tree
	}
	return filetree.FromPaths(paths, func(path string) ([]byte, error) {
		data, err := b.GitHub.File(ctx, b.Repo, commit, path, largestPolicyFile)
		if github.IsNotFound(err) {
			return nil, fs.ErrNotExist
		}
		return data, err
	})
}

// Untrusted reports whether GitHub runs a pull request's code with a read-only token and no secrets.
// Whatever such a run reports may be forged.
func Untrusted(pr github.PullRequest) bool {
	return pr.Fork || pr.Author == "dependabot[bot]"
}
