package chaos

import (
	"errors"

	"github.com/org/dtplan-action/internal/report"
)

var errNotATestPlan = errors.New("this is not a test plan's JSON; save one with dtplan plan --write, or dtplan plan --format json")

// ReadTestPlan reads a test plan's data. Its document is for people, and is never parsed.
func ReadTestPlan(text []byte) (*report.Plan, error) {
	if !isJSON(text) {
		return nil, errNotATestPlan
	}
	var plan report.Plan
	err := decode(text, "plan", &plan)
	if errors.Is(err, errNotAPlan) {
		err = errNotATestPlan
	}
	return &plan, err
}
