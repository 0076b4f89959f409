package action

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

func (s *step) showPlan(plan *report.Plan) error {
	s.output("quiet", strconv.FormatBool(plan == nil || plan.Quiet))
	s.output("confirmable", strconv.FormatBool(plan != nil && plan.Confirmable()))
	if plan == nil {
		return nil
	}
	s.log(render.PlanText(plan, render.Style{}))
	links := s.bot.Links(plan.Base, plan.Head)
	comment := render.PlanComment(plan, links)
	// Only a comment that was cut links here, for the rest.
	if links.Rest != "" && strings.Contains(comment, links.Rest) {
		links.Rest = ""
		s.summarize(render.PlanDocument(plan, links), render.PlanComment(plan, links))
	} else {
		s.summarize(comment)
	}
	encoded, err := report.Marshal(plan)
	if err != nil {
		return err
	}
	return s.save("plan-path", "plan.json", encoded)
}

func (s *step) annotatePlan(plan *report.Plan) {
	risks := plan.Risks()
	for _, h := range risks[:min(len(risks), maxAnnotations)] {
		note := annotation{level: "warning", title: h.ID + ": " + strings.ReplaceAll(h.Title, "`", ""), message: cmp.Or(h.Detail, h.Title)}
		// A line that the change removes has no place in the head.
		if i := slices.IndexFunc(h.Evidence, func(e report.Evidence) bool { return !e.Base }); i >= 0 {
			note.file, note.line = h.Evidence[i].File, h.Evidence[i].Line
		}
		s.annotate(note)
	}
}

// showTrace gives a leg's result to everything that needs no token.
func (s *step) showTrace(leg bot.Leg, options render.TraceOptions) error {
	result := leg.Trace
	s.output("verdict", result.Verdict())
	if len(result.Results) > 0 {
		s.log(render.TraceText(result, render.Style{}))
		links := s.bot.Links("", leg.Commit)
		links.Rest = ""
		known := render.KnownFlakes(leg.Tracked)
		s.summarize(render.TraceMarkdown(result, links, options)+known, render.TraceComment(result, links, options)+known)
	} else if len(result.Notes) > 0 {
		s.log("dtplan: " + strings.Join(result.Notes, " "))
	}
	if s.mode == modeTrace {
		s.annotateTrace(leg)
	}
	encoded, err := leg.Save()
	if err != nil {
		return err
	}
	return s.save("trace-path", "trace.json", encoded)
}

// annotateTrace marks the line at the root of each failure, or else the line that failed.
func (s *step) annotateTrace(leg bot.Leg) {
	shown, level := 0, "error"
	if leg.Green {
		level = "warning"
	}
	for _, r := range leg.Trace.Results {
		if r.SameAs != "" || shown == maxAnnotations {
			continue
		}
		shown++
		note := annotation{level: level, title: render.TraceHeadline(r), message: cmp.Or(r.Symptom.Message, render.TraceHeadline(r))}
		if r.Root != nil {
			note.message = fmt.Sprintf("%s.\nThis line %s.", note.title, strings.ReplaceAll(cmp.Or(r.RootSummary, "is the root"), "`", ""))
		}
		if place := cmp.Or(r.Root, r.Symptom.Place); place != nil {
			note.file, note.line = place.File, place.Line
		}
		if r.Repro != "" {
			note.message += "\n" + r.Repro
		}
		s.annotate(note)
	}
}

// showPublished shows the failures that other jobs found.
func (s *step) showPublished(out bot.Outcome) error {
	if out.Trace == nil || len(out.Trace.Results) == 0 {
		return nil
	}
	s.output("quiet", "false")
	options := render.TraceOptions{Claimed: bot.Untrusted(out.PullRequest)}
	return s.showTrace(bot.Leg{Trace: out.Trace, Commit: out.PullRequest.HeadSHA}, options)
}

func (s *step) showOutcome(out bot.Outcome) {
	s.showReading(out)
	if out.Skipped != "" {
		s.log(out.Skipped)
	}
	for _, url := range []string{out.PlanURL, out.CommentURL} {
		if url != "" {
			s.output("comment-url", url)
			s.log("Comment: " + url)
		}
	}
}
