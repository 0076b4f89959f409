package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/org/dtplan-action/app/internal/store"
	"github.com/org/dtplan-action/internal/bot"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/report"
)

// maxRemembered bounds one job's share of the database. More failures than this are one breakage, not that many flakes.
const maxRemembered = 100

// recall gives each failed test its history, and adds this failure to it unless the pull request could have forged it.
func (v *visit) recall(ctx context.Context, pr github.PullRequest, leg bot.Leg) {
	now := time.Now()
	for i := range leg.Trace.Results[:min(len(leg.Trace.Results), maxRemembered)] {
		result := &leg.Trace.Results[i]
		// Two builds that fail have nothing in common.
		if result.Test == "" || result.Provoked {
			continue
		}
		earlier, err := v.memory.Failures(ctx, result.Package, result.Test)
		result.History = history(earlier, pr.Number, now)
		if err == nil && !leg.Claimed {
			failure := store.Failure{Package: result.Package, Test: result.Test, Pull: pr.Number, At: now}
			if result.Proven {
				failure.Cause = result.Cause
			}
			err = v.memory.Remember(ctx, failure)
		}
		if err != nil {
			v.log.Error("remembering a failure failed", "error", err)
			return
		}
	}
}

// history completes "It has ...", from a test's failures, the latest first.
func history(failures []store.Failure, pull int, now time.Time) string {
	const week = 7 * 24 * time.Hour
	var recent int
	var proven *store.Failure
	for _, failure := range failures {
		if failure.Pull == pull {
			continue
		}
		if now.Sub(failure.At) < week {
			recent++
		}
		if proven == nil && failure.Cause != "" {
			proven = &failure
		}
	}
	var parts []string
	if recent == 1 {
		parts = append(parts, "failed on 1 other pull request this week")
	} else if recent > 1 {
		parts = append(parts, fmt.Sprintf("failed on %d other pull requests this week", recent))
	}
	if proven != nil {
		parts = append(parts, fmt.Sprintf("had a failure on pull request %d traced to the cause %s", proven.Pull, report.Code(proven.Cause)))
	}
	return strings.Join(parts, ", and ")
}

func (s *server) expire(ctx context.Context, _ order) error {
	return s.store.Expire(ctx, time.Now(), s.settings.Retention)
}
