package bot

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// flake is what a tracking issue remembers.
type flake struct {
	// Signature tells a recurrence from another failure of the same test.
	Signature string   `json:"signature"`
	Cause     string   `json:"cause"`
	Summary   string   `json:"summary"`
	Owners    []string `json:"owners"`
	Count     int      `json:"count"`
	// Seen holds the latest runs in which it failed.
	Seen []render.Sighting `json:"seen"`
}

// chainMarker parts the top of an issue, which each recurrence rewrites, from the rest, which people may edit.
const chainMarker = "<!-- dtplan:chain -->\n"

// flakeLabel lets a test job find the issues that the App, under another account, has filed.
const flakeLabel = "dtplan"

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

func flakeKind(r report.TraceResult) string { return "flake-" + digest(r.Package, r.Test) }

var varying = regexp.MustCompile(`0x[0-9a-f]+|\d+`)

func signature(r report.TraceResult) string {
	return digest(r.Symptom.Kind, varying.ReplaceAllString(r.Symptom.Message, "0"))
}

func (b *Bot) trackingIssues(ctx context.Context) ([]github.Issue, error) {
	login, err := b.GitHub.Login(ctx)
	if err != nil {
		return nil, err
	}
	return b.GitHub.IssuesBy(ctx, b.Repo, login)
}

// issueOf returns a test's oldest tracking issue, or a zero one.
func issueOf(issues []github.Issue, r report.TraceResult) (github.Issue, flake) {
	for _, issue := range issues {
		if hasMarker(issue.Body, flakeKind(r)) {
			return issue, readState[flake](text(github.Comment{Body: issue.Body}))
		}
	}
	return github.Issue{}, flake{}
}

// openFlakes lists the open tracking issues of any bot. A person's issue does not count, since anybody can paste one.
func (b *Bot) openFlakes(ctx context.Context) ([]github.Issue, error) {
	own, err := b.trackingIssues(ctx)
	if err != nil {
		return nil, err
	}
	labelled, err := b.GitHub.OpenIssues(ctx, b.Repo, flakeLabel)
	return append(slices.DeleteFunc(own, func(i github.Issue) bool { return !i.Open }),
		slices.DeleteFunc(labelled, func(i github.Issue) bool { return !i.Bot })...), err
}

// Recognize reports whether every failure is that of a flake with an open issue, and if so says that in the report.
func (b *Bot) Recognize(ctx context.Context, t *report.Trace) bool {
	issues, err := b.openFlakes(ctx)
	if err != nil {
		b.warn("looking for known flakes, which needs the issues: read permission: %v", err)
		return false
	}
	results := slices.Clone(t.Results)
	for i, r := range results {
		issue, known := issueOf(issues, r)
		if !issue.Open || known.Signature != signature(r) {
			return false
		}
		results[i].Verdict, results[i].Cause, results[i].Summary = report.VerdictFlaky, known.Cause, known.Summary
		results[i].Notes = append(slices.Clone(r.Notes), "It fails just as its tracking issue says, so it was not traced again.")
	}
	t.Results, t.Status = results, report.TraceDone
	return true
}

// Track files an issue for each flake that a leg has proven, notes recurrences, and links them in the leg, if the
// settings ask for that. CODEOWNERS is read from the commit policy. number is the pull request's, or 0.
func (b *Bot) Track(ctx context.Context, settings config.Config, policy string, number int, leg *Leg) {
	if !settings.TrackingIssues || !leg.failed() || leg.Trace.Status == report.TraceRunning {
		return
	}
	const mostNew = 5
	issues, err := b.trackingIssues(ctx)
	filed := 0
	for _, r := range leg.Trace.Results {
		if err != nil {
			break
		}
		seen := render.Sighting{Run: leg.Run, PullRequest: number}
		// A flake that the pull request itself brings is its author's to mend, and nobody else's problem yet.
		ours := r.Base != nil && (r.Base.Outcome == report.BasePasses || r.Base.Outcome == report.BaseAbsent)
		proven := !leg.Claimed && r.Proven && r.Verdict == report.VerdictFlaky && r.SameAs == "" && !ours
		issue, known := issueOf(issues, r)
		switch {
		case issue.Number == 0 && proven && filed < mostNew:
			filed++
			issue, err = b.fileFlake(ctx, policy, *leg, r, seen)
		case issue.Number == 0 || !proven && (!issue.Open || known.Signature != signature(r)):
			continue
		case !leg.Claimed:
			err = b.noteRecurrence(ctx, issue, known, r, seen)
		}
		if issue.Number != 0 {
			leg.Tracked = appendNew(leg.Tracked, render.TrackedFlake{Test: r.Test, Number: issue.Number, URL: issue.URL})
		}
	}
	if err != nil {
		b.warn("keeping tracking issues, which needs the issues: write permission: %v", err)
	}
}

func (b *Bot) issueTop(r report.TraceResult, f flake) string {
	return marker(flakeKind(r)) + stateLine(f) + render.FlakeSightings(b.WebURL, f.Owners, f.Count, f.Seen) + chainMarker
}

func (b *Bot) fileFlake(ctx context.Context, policy string, leg Leg, r report.TraceResult, seen render.Sighting) (github.Issue, error) {
	f := flake{Signature: signature(r), Cause: r.Cause, Summary: report.Clip(r.Summary, 1000), Count: 1, Seen: []render.Sighting{seen}}
	for _, place := range []*report.Place{r.Root, r.Symptom.Place} {
		if place != nil && len(f.Owners) == 0 {
			f.Owners = owners(b.files(ctx, policy, codeOwnersPaths...), place.File)
		}
	}
	alone := *leg.Trace
	r.Base, r.Legs = nil, nil
	alone.Results = []report.TraceResult{r}
	chain := render.TraceComment(&alone, b.Links("", leg.Commit), render.TraceOptions{})
	// The top grows with each sighting.
	if len(chain) > maxComment-10_000 {
		chain = render.TraceComment(slim(&alone, withoutLongText), b.Links("", leg.Commit), render.TraceOptions{})
	}
	created, err := b.GitHub.CreateIssue(ctx, b.Repo, render.FlakeTitle(r), b.issueTop(r, f)+chain, flakeLabel)
	if err != nil {
		return created, err
	}
	// Another leg may have filed one at the same moment.
	issues, err := b.trackingIssues(ctx)
	if first, _ := issueOf(issues, r); first.Number != 0 && first.Number < created.Number {
		created.Open, created.Body = false, fmt.Sprintf("Duplicate of #%d", first.Number)
		return first, b.GitHub.EditIssue(ctx, b.Repo, created)
	}
	return created, err
}

// noteRecurrence adds a sighting, and opens the issue again if it was closed.
func (b *Bot) noteRecurrence(ctx context.Context, issue github.Issue, f flake, r report.TraceResult, seen render.Sighting) error {
	const mostSeen = 20
	if slices.Contains(f.Seen, seen) {
		return nil
	}
	f.Count, f.Seen = f.Count+1, append(f.Seen[max(0, len(f.Seen)-mostSeen+1):], seen)
	body := text(github.Comment{Body: issue.Body})
	_, chain, found := strings.Cut(body, chainMarker)
	if !found {
		_, chain, _ = strings.Cut(body, "\n")
	}
	issue.Open, issue.Body = true, b.issueTop(r, f)+chain
	return b.GitHub.EditIssue(ctx, b.Repo, issue)
}
