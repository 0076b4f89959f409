package reader

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/model"
	"github.com/org/dtplan-action/internal/model/modeltest"
	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/report"
)

type world struct {
	Reader
	t      *testing.T
	server *modeltest.Server
}

func start(t *testing.T, turns ...modeltest.Turn) *world {
	server := modeltest.Start(t, turns...)
	client, err := model.New(model.Settings{Name: "openai/small", URL: server.URL}, os.Getenv)
	require.NoError(t, err)
	return &world{Reader{Model: client, Store: Folder(t.TempDir()), Secrets: redact.New(nil), Subject: "7", Warn: func(err error) { t.Error(err) }}, t, server}
}

// push plans a change that adds one file, with these lines in its function.
func (w *world) push(file, lines string) *report.Plan {
	w.t.Helper()
	base, head := fstest.MapFS{"far/store.sql": {Data: []byte("CREATE TABLE distant;\n")}}, fstest.MapFS{file: {Data: []byte("def pop\n" + lines + "\nend\n")}}
	head["far/store.sql"] = base["far/store.sql"]
	plan, err := w.Plan(w.t.Context(), InProcess, analysis.Request{Base: base, Head: head, Paths: []string{file}})
	require.NoError(w.t, err)
	return plan
}

func about(title, quote string) report.Proposal {
	return report.Proposal{Title: title, Probability: 0.8, Evidence: []report.Quotation{{File: "queue.rb", Quote: quote}}}
}

func say(answer report.Answer, proposals ...report.Proposal) modeltest.Turn {
	answer.Hypotheses = append([]report.Proposal{}, proposals...)
	text, _ := json.Marshal(answer)
	return modeltest.Turn{Text: string(text)}
}

func titles(plan *report.Plan) (all []string) {
	for _, h := range plan.Risks() {
		all = append(all, h.Title)
	}
	return all
}

var lost = say(report.Answer{}, about("Lost", "delete(job)"))

func TestABriefIsPaidForOnce(t *testing.T) {
	w := start(t, lost)
	first, second := w.push("queue.rb", "delete(job)"), w.push("queue.rb", "delete(job)")
	assert.Len(t, w.server.Requests(), 1)
	assert.Equal(t, []string{"Lost"}, titles(first))
	assert.Equal(t, first.Hypotheses, second.Hypotheses)
	assert.Equal(t, len(w.server.Requests()[0].Text)/4, first.Reading.InputTokens)
	assert.Equal(t, &report.Reading{Model: "openai/small", Reused: true}, second.Reading)
}

func TestNoSourceSendsNothing(t *testing.T) {
	w := start(t, lost)
	assert.Nil(t, w.push("NOTES.md", "delete(job)").Reading)
	assert.Empty(t, w.server.Requests())
}

func TestASecretInTheSourceIsNotSent(t *testing.T) {
	w := start(t, lost)
	w.Secrets = redact.New([]string{"DEPLOY_TOKEN=q8Zr41-made-up-77Kx"})
	w.push("queue.rb", `login("q8Zr41-made-up-77Kx")`)
	assert.Contains(t, w.server.Requests()[0].Text, `login("[$DEPLOY_TOKEN]")`)
}

func TestALaterPushKeepsWhatStillHolds(t *testing.T) {
	w := start(t, say(report.Answer{}, about("Lost", "delete(job)"), about("Mended", "sleep(long)"), about("Mistaken", "count += 1")))
	before := w.push("queue.rb", "delete(job)\nsleep(long)\ncount += 1")
	w.server.Play(say(report.Answer{Withdrawn: []int{2}}, about("Lost, in other words", "delete( job )"), about("New", "retry(job)")))
	after := w.push("queue.rb", "retry(job)\ndelete(job)\ncount += 1")
	assert.Equal(t, []string{"Lost", "New"}, titles(after))
	assert.Equal(t, before.Risks()[0].Key, after.Risks()[0].Key)
	assert.Contains(t, w.server.Requests()[1].Text, `2. "Mistaken"`)
	assert.NotContains(t, w.server.Requests()[1].Text, "Mended")

	w.Subject = "8"
	w.server.Play(say(report.Answer{}))
	assert.Empty(t, titles(w.push("queue.rb", "delete(job)")), "another pull request starts afresh")
}

func TestAFailureLeavesTheRulesPlanAndIsNotKept(t *testing.T) {
	for want, turn := range map[string]modeltest.Turn{
		"refused to answer": {Text: "No.", Stop: "refusal"},
		"cut off":           {Text: `{"hypotheses": [`, Stop: "length"},
		"malformed":         {Text: "Looks good."},
		"rate limit":        {Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}},
		"context":           {Status: http.StatusBadRequest, Text: "the request exceeds the available context size"},
	} {
		w := start(t, turn, lost)
		plan := w.push("queue.rb", "delete(job)")
		assert.Contains(t, plan.Reading.Failure, want)
		assert.True(t, plan.Quiet)
		assert.Equal(t, []string{"Lost"}, titles(w.push("queue.rb", "delete(job)")))
	}
}

func TestNothingIsSentUnlessAdmitted(t *testing.T) {
	w := start(t, lost)
	w.push("queue.rb", "delete(job)")
	w.Admit = func(context.Context) error { return errors.New("nobody asked") }
	assert.Equal(t, []string{"Lost"}, titles(w.push("queue.rb", "delete(job)")), "a saved answer is free")
	plan := w.push("queue.rb", "save(job)\ndelete(job)")
	assert.Equal(t, "nobody asked", plan.Reading.Failure)
	assert.Empty(t, titles(plan), "its file has changed, so it may have been mended")
	assert.Len(t, w.server.Requests(), 1)
}

func TestMoreFilesAreGivenOnce(t *testing.T) {
	more := report.Answer{MoreFiles: []string{"far/store.sql"}}
	w := start(t, say(more, about("First", "delete(job)")), say(more, about("Second", "delete(job)")))
	plan := w.push("queue.rb", "delete(job)")
	assert.Equal(t, []string{"Second"}, titles(plan))
	require.Equal(t, 2, plan.Reading.Requests)
	assert.NotContains(t, w.server.Requests()[0].Text, "distant")
	assert.Contains(t, w.server.Requests()[1].Text, "distant")
}

func TestABrokenStoreCostsNoPlan(t *testing.T) {
	w := start(t, lost)
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	var warnings error
	w.Store, w.Warn = Folder(file), func(err error) { warnings = errors.Join(warnings, err) }
	assert.Equal(t, []string{"Lost"}, titles(w.push("queue.rb", "delete(job)")))
	assert.ErrorContains(t, warnings, "paid for again")
}
