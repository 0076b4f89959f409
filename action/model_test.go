package action

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/model/modeltest"
)

const modelKey = "made-up-Key-4f9a77c1d2"

var (
	// No rule objects to this.
	skipsFirst = files{"hub/hub.go": strings.Replace(safeHub, "range subs {", "range subs[1:] {", 1)}
	objection  = modeltest.Turn{Text: `{"hypotheses": [{"title": "The first subscriber hears nothing", "mechanism": "Ask @everyone <img src=x>.",
		"probability": 0.9, "evidence": [{"file": "hub/hub.go", "quote": "range subs[1:]"}]}]}`}
	approval = modeltest.Turn{Text: `{"hypotheses": []}`}
)

func withModel(server *modeltest.Server) map[string]string {
	return map[string]string{"model": "anthropic/large", "model-url": server.URL, "model-key": modelKey}
}

func TestAModelsPlanIsPostedAndPaidForOnce(t *testing.T) {
	t.Parallel()
	p, server := newProject(t, hub, skipsFirst), modeltest.Start(t, objection, approval)
	done := p.run(job{with: withModel(server)})
	require.Len(t, server.Requests(), 1)
	assert.Equal(t, modelKey, server.Requests()[0].Key)
	for _, want := range []string{"The first subscriber hears nothing", "Proposed by a model, and not run.", "`anthropic/large`", "tokens in"} {
		assert.Contains(t, p.only(), want)
	}
	for _, unwanted := range []string{"@everyone", "<img"} {
		assert.NotContains(t, p.only(), unwanted)
	}
	assert.NotContains(t, p.only()+done.log+done.summary+read(t, done.outputs["plan-path"])+read(t, done.outputs["answers-path"]), modelKey)

	p.run(job{with: withModel(server)})
	p.run(job{with: withModel(server), event: "issue_comment", payload: p.pull.Comment("maintainer", "/plan").Event("created"), workspace: t.TempDir()})
	assert.Len(t, server.Requests(), 1)

	p.push(files{"hub/more.go": "package hub\n\nfunc (h *Hub) Count() int { return 0 }\n"})
	later := planOf(t, p.run(job{with: withModel(server)}))
	assert.Len(t, server.Requests(), 2)
	assert.Equal(t, planOf(t, done).Hypotheses[0], later.Hypotheses[0], "what still holds stays as it was")
}

func TestAQuietPlansAnswerIsKeptInAnArtifactOfTheRepositorysOwn(t *testing.T) {
	t.Parallel()
	p, server := newProject(t, hub, skipsFirst), modeltest.Start(t, approval)
	saved := files{bot.AnswersFile: read(t, p.run(job{with: withModel(server)}).outputs["answers-path"])}
	assert.Empty(t, p.said())
	name, run := fmt.Sprint("answers-dtplan-", p.pull.Number), p.pull.Run("success")
	run.HeadRepo = "guest/shop"
	run.Upload(name, saved)
	p.run(job{with: withModel(server)})
	assert.Len(t, server.Requests(), 2)
	p.pull.Run("success").Upload(name, saved)
	p.run(job{with: withModel(server)})
	assert.Len(t, server.Requests(), 2)
}

func TestAForkSpendsNothingUntilAMaintainerAsks(t *testing.T) {
	t.Parallel()
	p, server := newProject(t, hub, skipsFirst), modeltest.Start(t, objection)
	p.pull.HeadRepo = "guest/shop"
	comment := func(author string) {
		p.run(job{with: withModel(server), event: "issue_comment", payload: p.pull.Comment(author, "/plan").Event("created"), workspace: t.TempDir()})
	}
	report := func() {
		p.run(job{with: withModel(server), event: "workflow_run", payload: p.pull.Run("success").Event(), workspace: t.TempDir()})
	}
	assert.Contains(t, p.run(job{with: withModel(server), permissions: readOnly}).summary, "only when a maintainer writes")
	report()
	comment("guest")
	assert.Empty(t, server.Requests())

	comment("maintainer")
	report()
	assert.Contains(t, p.said()[1].Body, "The first subscriber hears nothing")
	p.push(files{"hub/hub.go": strings.Replace(skipsFirst["hub/hub.go"], "<- message", `<- message + "!"`, 1)})
	report()
	assert.Len(t, server.Requests(), 1)
	assert.Contains(t, p.said()[1].Body, "did not read this")
	assert.NotContains(t, p.said()[1].Body, "risks are gone")
}

func TestAModelThatFailsLeavesTheRulesPlan(t *testing.T) {
	t.Parallel()
	p := newProject(t, hub, riskyHub)
	done := p.run(job{with: withModel(modeltest.Start(t, modeltest.Turn{Status: http.StatusUnauthorized, Text: "bad key " + modelKey}))})
	assert.Zero(t, done.status)
	assert.Contains(t, done.commands(), "refused the key")
	assert.Contains(t, p.only(), "refused the key")
	assert.Contains(t, p.only(), "hub.go#L16")
	assert.NotContains(t, p.only()+done.log, modelKey)
}

func TestTestsNeverGetTheModelsKey(t *testing.T) {
	t.Parallel()
	done := newProject(t, shop, files{"README.md": "Hello.\n"}).run(job{
		with: map[string]string{"run": "! env | grep -q made-up-Key", "model-key": modelKey}, env: []string{"DTPLAN_MODEL_KEY=" + modelKey},
	})
	assert.Zero(t, done.status)
	assert.Contains(t, done.commands(), "Remove model-key")
}
