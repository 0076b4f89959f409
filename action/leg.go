package action

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/report"
)

// leg says which job this is.
func (s *step) leg(ctx context.Context) bot.Leg {
	commit, _ := s.checkout.head(ctx)
	tests := sha256.Sum256(fmt.Append(nil, []string{s.secrets.Text(s.run), s.from, s.input("working-directory")}))
	return bot.Leg{
		Workflow: github.WorkflowFile(cmp.Or(s.getenv("GITHUB_WORKFLOW_REF"), s.getenv("GITHUB_WORKFLOW"))),
		Name:     legName(cmp.Or(s.getenv("GITHUB_JOB"), "tests"), s.input("leg")),
		Step:     fmt.Sprintf("%x", tests[:4]), Queue: s.event.MergeGroup != nil, Commit: cmp.Or(commit, s.getenv("GITHUB_SHA")),
		Run: s.number("GITHUB_RUN_ID"), Attempt: int(max(1, s.number("GITHUB_RUN_ATTEMPT"))),
	}
}

// legName spells a job as GitHub does, as in "test (ubuntu-latest, 1.26)". leg is JSON, or any other text.
func legName(job, leg string) string {
	values := leg
	// YAML includes JSON, and its nodes keep the order of the keys.
	var document yaml.Node
	if json.Valid([]byte(leg)) && yaml.Unmarshal([]byte(leg), &document) == nil {
		values = strings.Join(scalars(&document), ", ")
	}
	if values == "" {
		return job
	}
	if short := report.Clip(values, 100); short != values {
		values = fmt.Sprintf("%s %.4x", short, sha256.Sum256([]byte(values)))
	}
	return job + " (" + values + ")"
}

func scalars(node *yaml.Node) (values []string) {
	if node.Kind == yaml.ScalarNode && node.Tag != "!!null" && node.Value != "" {
		return []string{node.Value}
	}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 1 {
			values = append(values, scalars(child)...)
		}
	}
	return values
}
