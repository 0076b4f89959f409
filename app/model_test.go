package app

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/internal/githubtest"
	"github.com/org/dtplan-action/internal/model/modeltest"
)

// skippingHub leaves out its first subscribers, to which no rule objects.
func skippingHub(skipped int) string {
	return strings.Replace(safeHub, "range h.subs", fmt.Sprintf("range h.subs[%d:]", skipped), 1)
}

func TestTheModelReadsOnlyForThoseWhomTheOperatorPaysFor(t *testing.T) {
	w := smallWorld(t)
	model := modeltest.Start(t, modeltest.Turn{Text: `{"hypotheses": [{"title": "Some hear nothing", "probability": 0.9,
		"evidence": [{"file": "hub/hub.go", "quote": "range h.subs["}]}]}`})
	s := w.start("DTPLAN_MODEL=openai/large", "DTPLAN_MODEL_URL="+model.URL, "DTPLAN_MODEL_KEY=stand-in-token-of-the-model",
		"DTPLAN_MODEL_INSTALLATIONS=1", "DTPLAN_MODEL_DAILY_REQUESTS=2")
	open := func(repo *githubtest.Repo, skipped int, from string) *githubtest.Pull {
		pull := repo.Open(githubtest.Pull{HeadRepo: from, Head: repo.Commit(repo.Branches["main"], files{"hub/hub.go": skippingHub(skipped)})})
		s.send("pull_request", pull.Event("opened"))
		return pull
	}
	ask := func(pull *githubtest.Pull) string {
		s.send("issue_comment", pull.Comment("maintainer", "/plan").Event("created"))
		return s.only(pull, "plan")
	}

	assert.NotContains(t, ask(open(w.install("other/hub", 2), 1, "")), "openai/large")
	fork := open(w.repo, 1, "guest/hub")
	assert.Empty(t, model.Requests())
	assert.Contains(t, ask(fork), "Some hear nothing")

	own := open(w.repo, 2, "")
	assert.Contains(t, s.only(own, "plan"), "Some hear nothing")
	assert.Contains(t, ask(open(w.repo, 3, "")), "has used its daily requests")
	assert.Contains(t, ask(own), "Some hear nothing", "a saved answer needs no request")
	assert.Len(t, model.Requests(), 2)
}
