package settings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/model"
)

// Model says which model reads changes, and for whom.
type Model struct {
	// Client is nil if none is named.
	Client *model.Client
	// DailyRequests is each installation's cap.
	DailyRequests int64

	all           bool
	installations []int64
}

// Allows reports whether an installation's code may be sent to the model, at the operator's cost.
func (m Model) Allows(installation int64) bool {
	return m.Client != nil && (m.all || slices.Contains(m.installations, installation))
}

func (r *reader) model() Model {
	const allowed = "DTPLAN_MODEL_INSTALLATIONS"
	m := Model{DailyRequests: r.number("DTPLAN_MODEL_DAILY_REQUESTS", 100, 1, 1_000_000)}
	var err error
	if m.Client, err = model.New(model.Settings{Name: r.text(model.NameVariable), URL: r.text(model.URLVariable), Key: r.text(model.KeyVariable)}, r.text); err != nil {
		r.fail("%s and %s: %v", model.NameVariable, model.URLVariable, err)
	}
	if m.Client == nil {
		return m
	}
	if err := m.Client.Ready(); err != nil {
		r.fail("%s: %v", model.NameVariable, err)
	}
	ids := strings.Fields(strings.ReplaceAll(r.text(allowed), ",", " "))
	if m.all = slices.Equal(ids, []string{"all"}); m.all {
		return m
	}
	for _, text := range ids {
		if id, err := strconv.ParseInt(text, 10, 64); err == nil && id > 0 {
			m.installations = append(m.installations, id)
		}
	}
	if len(ids) == 0 || len(m.installations) < len(ids) {
		r.fail(`%s is %q; give the ids of the installations that may use the model, such as 1234,5678, or "all"`, allowed, r.text(allowed))
	}
	return m
}
