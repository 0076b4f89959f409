package app

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/app/internal/store"
)

const origin = `"installation": {"id": 1}, "repository": {"id": 2, "full_name": "o/r"}`

func TestOnlyAnEditOfTheBaseCallsForAPlan(t *testing.T) {
	for changes, want := range map[string]bool{`{"title": {"from": "a"}}`: false, `{"base": {"ref": {"from": "a"}}}`: true} {
		task, wanted, err := taskFor("guid", "pull_request", []byte(`{`+origin+`, "action": "edited", "changes": `+changes+`,
			"pull_request": {"number": 3, "updated_at": "2026-01-02T03:04:05Z"}}`))
		require.NoError(t, err)
		require.Equal(t, want, wanted)
		if wanted {
			assert.Equal(t, time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), task.Stamp)
		}
	}
}

func TestOnlyACommandsOwnLineIsStored(t *testing.T) {
	task, _, err := taskFor("guid", "issue_comment", []byte(`{`+origin+`, "action": "created", "issue": {"number": 3, "pull_request": {}},
		"comment": {"id": 4, "body": "\r\n/trace TestA\r\nprivate remarks"}}`))
	require.NoError(t, err)
	assert.Contains(t, task.Payload, "/trace TestA")
	assert.NotContains(t, task.Payload, "private")
}

func TestARepositorysOwnWebhookIsToldApart(t *testing.T) {
	_, _, err := taskFor("guid", "pull_request", []byte(`{"action": "opened", "repository": {"full_name": "o/r"}, "pull_request": {"number": 3}}`))
	assert.ErrorContains(t, err, "the App's own webhook")
}

func TestHistoryCountsOtherPullRequestsOfThisWeek(t *testing.T) {
	now := time.Now()
	failures := []store.Failure{{Pull: 1, At: now, Cause: "port"}, {Pull: 2, At: now}, {Pull: 3, At: now}, {Pull: 4, At: now.AddDate(0, 0, -8), Cause: "clock"}}
	assert.Empty(t, history(failures[:1], 1, now))
	assert.Equal(t, "failed on 2 other pull requests this week, and had a failure on pull request 4 traced to the cause `clock`", history(failures, 1, now))
}

func FuzzTaskFor(f *testing.F) {
	for _, subscription := range subscriptions {
		f.Add(`{` + origin + `, "action": "` + subscription.actions[0] + `"}`)
		f.Add(`{` + origin + `, "action": "` + subscription.actions[0] + `", "pull_request": {"number": 1}, "issue": {"number": 1, "pull_request": {}},
			"comment": {"body": "/plan"}, "workflow_job": {"conclusion": "failure"}, "workflow_run": {"conclusion": "success", "event": "pull_request"},
			"check_run": {"name": "dtplan", "external_id": "1/a"}, "repositories_removed": [{"id": 1}]}`)
	}
	f.Fuzz(func(t *testing.T, payload string) {
		for _, event := range slices.Sorted(maps.Keys(subscriptions)) {
			if task, wanted, _ := taskFor("guid", event, []byte(payload)); wanted {
				require.NoError(t, json.Unmarshal([]byte(task.Payload), new(order)))
				assert.NotEqual(t, repositoryTasks[task.Kind] == nil, appTasks[task.Kind] == nil)
				assert.Equal(t, task.Installation == 0, appTasks[task.Kind] != nil)
			}
		}
	})
}
