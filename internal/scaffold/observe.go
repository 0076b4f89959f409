package scaffold

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/scaffold/goprobe"
	"github.com/org/dtplan-action/internal/syntax"
)

// outcome is a line that a probe appends to the file named by DTPLAN_RESULTS. For each case from DTPLAN_FROM on, it
// writes one with only the number before the call, and a whole one after it.
type outcome struct {
	Case    int
	Outcome string
	Results []result
	// Error is the class of what was raised, and Message its text.
	Error, Message, Place string
	Imports               []string
	Response              *response
	doubt                 string
}

// result is one returned value.
type result struct {
	// Code is the value as the language spells it, if it can. Go's probe sends a Tree instead.
	Code string
	Tree *goprobe.Tree
	// Text is the value as the language prints it. Varies marks a text that differs between calls, as an address does.
	Text   string
	Varies bool
}

// longestResult bounds the text of a result that is recorded.
const longestResult = 4000

func (o outcome) summary() string {
	if o.Error == "" {
		return o.Message
	}
	return strings.TrimSuffix(o.Error+": "+o.Message, ": ")
}

// skip is the reason for which a case is written as skipped, or "".
func (o outcome) skip() string {
	switch o.Outcome {
	case report.CaseReturned, report.CaseRejected:
		return ""
	case report.CasePanicked:
		return "REVIEW: crashes: " + comment(o.summary())
	}
	return "REVIEW: " + comment(o.summary())
}

// record keeps the spelling of a result, unless there is none or it is too long to review.
func (o *outcome) record(spelled string) {
	switch {
	case spelled == "":
		o.Outcome, o.Message = report.CaseUnrecorded, "the result cannot be written down"
	case len(spelled) > longestResult:
		o.Outcome, o.Message = report.CaseUnrecorded, "the result is too large to record"
	default:
		o.Message = spelled
	}
}

// observe runs a probe until each of n cases has an outcome. A case that hangs or ends the process costs only itself.
func (j *job) observe(ctx context.Context, command proc.Command, n int) ([]outcome, error) {
	const mostRestarts = 8
	var all []outcome
	for restarts := 0; len(all) < n; restarts++ {
		if restarts > mostRestarts {
			all = append(all, outcome{Outcome: report.CaseUnrecorded, Message: "not tried, as too many cases hung or ended the process"})
			continue
		}
		more, err := j.observeFrom(ctx, command, len(all))
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all[:n], nil
}

func (j *job) observeFrom(ctx context.Context, command proc.Command, first int) ([]outcome, error) {
	log := j.log()
	if err := os.WriteFile(log, nil, 0o600); err != nil {
		return nil, err
	}
	command.Env = append(slices.Clip(command.Env), "DTPLAN_RESULTS="+log, "DTPLAN_FROM="+strconv.Itoa(first))
	watched, stop := context.WithCancel(ctx)
	defer stop()
	go stopIfStalled(watched, stop, log, j.Limit)
	ended, err := proc.Run(watched, j.confined(command))
	stalled := watched.Err() != nil
	if ctx.Err() != nil || err != nil && !stalled {
		return nil, err
	}
	if e := firstEffect(log, j.function.File.Language == syntax.TypeScript); e != nil {
		return nil, *e
	}
	done, inCall := readOutcomes(log)
	switch {
	case inCall && stalled:
		done = append(done, outcome{Outcome: report.CaseHung, Message: fmt.Sprintf("did not return within %s", j.Limit)})
	case inCall:
		done = append(done, outcome{Outcome: report.CasePanicked, Message: lastWords(ended)})
	case len(done) == 0:
		return nil, fmt.Errorf("%s could not be called:\n%s%s", j.where(), lastLines(ended.Output), j.blockedNote())
	}
	for i, o := range done {
		if filepath.IsAbs(o.Place) {
			done[i].Place = relative(o.Place)
		}
	}
	return done, nil
}

// readOutcomes returns the whole outcomes in a log, and whether a further call had begun.
func readOutcomes(log string) (done []outcome, inCall bool) {
	text, _ := os.ReadFile(log)
	for line := range bytes.Lines(text) {
		if attemptIn(line) != "" {
			continue
		}
		var o outcome
		if json.Unmarshal(line, &o) != nil {
			break
		}
		if inCall = o.Outcome == ""; !inCall {
			done = append(done, o)
		}
	}
	return done, inCall
}

// stopIfStalled times single calls only, since a runner may take any time to start.
func stopIfStalled(ctx context.Context, stop func(), log string, limit time.Duration) {
	ticker := time.NewTicker(max(limit/10, time.Millisecond))
	defer ticker.Stop()
	calls, since := -1, time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if done, inCall := readOutcomes(log); !inCall || len(done) != calls {
			if since = time.Now(); inCall {
				calls = len(done)
			}
		} else if time.Since(since) > limit {
			stop()
		}
	}
}

var fatalLine = regexp.MustCompile(`(?mi)^(fatal error|panic|fatal python error): (.*)`)

func lastWords(ended proc.Result) string {
	if match := fatalLine.FindSubmatch(ended.Output); match != nil {
		return strings.TrimSpace(string(match[2]))
	}
	return fmt.Sprintf("the process ended with status %d", ended.Status)
}
