package bot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

var errNotSaved = errors.New("no answer of its own is saved for this commit")

// publishConfirmed joins what a run's confirm jobs uploaded with the plan of that head. The plan is made afresh, from a
// model's saved answer at most, so the uploads can only speak of its hypotheses, and of what stress found.
func (b *Bot) publishConfirmed(ctx context.Context, pr github.PullRequest, settings config.Config, uploaded []*report.Confirm) (Outcome, error) {
	out := Outcome{PullRequest: pr, Withheld: true}
	var results []report.ConfirmResult
	for _, c := range uploaded {
		if c.Head == pr.HeadSHA {
			results, out.findings = append(results, c.Results...), append(out.findings, c.Findings()...)
		}
	}
	if len(results)+len(out.findings) == 0 || settings.Comment == config.Never {
		return out, nil
	}
	comment, err := b.find(ctx, sticky{number: pr.Number, kind: "plan"})
	if err != nil || comment.ID == 0 && SkipPlan(pr, settings) != "" {
		return out, err
	}
	if err := b.planUnless(ctx, &out, false, errNotSaved); err != nil {
		return out, err
	}
	if posted := readState[planState](text(comment)); posted.Head == pr.HeadSHA {
		if wasRead(posted.Reading) && !wasRead(out.Plan.Reading) {
			b.warn("The result of running the plan's tests was not posted, as the answer of %s could not be found again. "+
				"A job in mode report needs the plan job's inputs model and model-url.", posted.Reading.Model)
			return Outcome{PullRequest: pr}, nil
		}
		// What the plan cost, or why the model failed, stays as it was told.
		out.Plan.Reading = posted.Reading
	}
	out.results = joinResults(out.Plan, results)
	out, err = b.PublishPlan(ctx, out, Push{Number: pr.Number, Head: pr.HeadSHA}, settings)
	if err != nil || out.CommentURL == "" || Untrusted(pr) {
		return out, err
	}
	if err := b.suggest(ctx, pr, defectPatches(out.results)); err != nil {
		b.warn("suggesting the patch, which the comment holds too: %v", err)
	}
	return out, nil
}

func wasRead(r *report.Reading) bool { return r != nil && r.Failure == "" }

// joinResults keeps the results that tell something of the plan's hypotheses, under the plan's own words.
func joinResults(plan *report.Plan, results []report.ConfirmResult) (joined []report.ConfirmResult) {
	for _, r := range results {
		i := slices.IndexFunc(plan.Hypotheses, func(h report.Hypothesis) bool { return h.Key == r.Hypothesis })
		if i < 0 {
			continue
		}
		h := plan.Hypotheses[i]
		r.Title, r.Origin = h.Title, h.Origin
		if !slices.ContainsFunc(h.Evidence, func(e report.Evidence) bool { return !e.Base && r.Place == report.Place{File: e.File, Line: e.Line} }) {
			r.Place, r.Reach = report.Place{}, nil
		}
		if r.Verdict != report.VerdictNotRun || r.Reach != nil {
			joined = append(joined, r)
		}
	}
	return mergeResults(nil, joined)
}

// mergeResults keeps, for each hypothesis, the most telling verdict and the widest reach. Several jobs may be given the
// same plan, each with the tools of one language, and a job that is run again may run out of time.
func mergeResults(earlier, later []report.ConfirmResult) []report.ConfirmResult {
	merged := slices.Clone(earlier)
	for _, r := range later {
		i := slices.IndexFunc(merged, func(old report.ConfirmResult) bool { return old.Hypothesis == r.Hypothesis })
		if i < 0 {
			merged = append(merged, r)
			continue
		}
		kept, other := r, merged[i]
		graver := slices.Index(report.ConfirmVerdicts, other.Verdict) < slices.Index(report.ConfirmVerdicts, kept.Verdict)
		if graver || other.Verdict == kept.Verdict && patchOf(other) != "" && patchOf(kept) == "" {
			kept, other = other, kept
		}
		if reachRank(other.Reach) > reachRank(kept.Reach) {
			kept.Place, kept.Reach = other.Place, other.Reach
		}
		merged[i] = kept
	}
	return merged
}

func patchOf(r report.ConfirmResult) string {
	if r.Fix == nil || !r.Fix.Verified {
		return ""
	}
	return r.Fix.Patch
}

func reachRank(reach *report.TestSearch) int {
	switch {
	case reach == nil:
		return 0
	case len(reach.Found) > 0:
		return 3
	case reach.Complete:
		return 2
	}
	return 1
}

// defectPatches leaves out a patch that breaks a test: that takes more thought than one click.
func defectPatches(results []report.ConfirmResult) (patches []patch) {
	for _, r := range results {
		if r.Verdict == report.VerdictReproduced && r.SameAs == "" && patchOf(r) != "" && (r.Breaks == nil || len(r.Breaks.Found) == 0) {
			patches = append(patches, patch{r.Fix, func(edit report.TraceEdit) string { return render.DefectSuggestion(r, edit) }})
		}
	}
	return patches
}

func parseConfirm(data []byte) (*report.Confirm, error) {
	var c report.Confirm
	if err := json.Unmarshal(data, &c); err != nil {
		return nil, fmt.Errorf("it is not a report: %w", err)
	}
	for i, r := range c.Results {
		if !slices.Contains(report.ConfirmVerdicts, r.Verdict) {
			return nil, fmt.Errorf("result %d: unknown verdict %.40q", i+1, r.Verdict)
		}
	}
	return &c, checkFindings(c.Findings())
}

// shortened keeps of a result what a comment shows, within bounds, since the comment must remember it too.
func shortened(r report.ConfirmResult) report.ConfirmResult {
	const longestSource, longestLine, mostNames = 12_000, 500, 4
	names := func(search *report.TestSearch) *report.TestSearch {
		if search == nil {
			return nil
		}
		short := *search
		short.Found = nil
		for _, name := range search.Found[:min(len(search.Found), mostNames)] {
			short.Found = append(short.Found, report.Clip(name, maxName))
		}
		return &short
	}
	short := report.ConfirmResult{
		Hypothesis: r.Hypothesis, Place: r.Place, Verdict: r.Verdict, Reason: report.Clip(r.Reason, longestLine), Reach: names(r.Reach),
	}
	if r.Verdict != report.VerdictReproduced {
		return short
	}
	short.Failed, short.Runs, short.SameAs, short.Breaks = r.Failed, r.Runs, report.Clip(r.SameAs, maxName), names(r.Breaks)
	if r.Failure != nil {
		short.Failure = &report.TraceSymptom{Message: report.Clip(r.Failure.Message, longestLine)}
	}
	if r.Base != nil {
		short.Base = &report.TraceBase{Outcome: report.Clip(r.Base.Outcome, maxName)}
	}
	if test := r.Test; test != nil {
		short.Test = &report.ConfirmTest{Name: report.Clip(test.Name, maxName)}
		if fs.ValidPath(test.File) && len(test.File+test.Skeleton+r.Repro) <= longestSource {
			short.Test.File, short.Test.Skeleton, short.Repro = test.File, test.Skeleton, r.Repro
		}
	}
	if text := patchOf(r); text != "" && len(text) <= longestSource {
		short.Fix = &report.TraceFix{Patch: text, Verified: true}
	}
	return short
}
