package golang

import (
	"context"
	"regexp"
	"slices"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/golog"
)

// gotestsum counts its runs only if it made more than one.
var rerunSummary = regexp.MustCompile(`(?m)^DONE \d+ runs, `)

// retried finds failures that a second "go test" made good. Few formats name the test as passing then.
func retried(_ context.Context, target runner.Target, log string) ([]runner.Symptom, string) {
	repeated := slices.ContainsFunc(target.Calls, func(failed runner.Call) bool {
		return failed.Failed && slices.ContainsFunc(target.Calls, func(c runner.Call) bool {
			return !c.Failed && c.Dir == failed.Dir && slices.Equal(c.Args, failed.Args)
		})
	})
	if !repeated && !rerunSummary.MatchString(log) {
		return nil, ""
	}
	return slices.DeleteFunc(golog.ReadTests(log), func(s runner.Symptom) bool { return s.Kind == runner.KindBuild }), ""
}
