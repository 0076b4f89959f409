package golog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

var goroutineState = regexp.MustCompile(`^goroutine \d+ [^[]*\[([^,\]]+)`)

// ReadFaults finds the data races in what a failed test binary printed, and the panic or deadlock that ended it.
func ReadFaults(output string) (faults []runner.Fault) {
	for _, text := range strings.Split(output, "WARNING: DATA RACE\n")[1:] {
		text, _, _ = strings.Cut(text, raceFence)
		race := runner.Fault{Kind: runner.KindRace, Message: "the race detector reports a data race"}
		for _, block := range blocks(text) {
			if raceAccess.MatchString(block[0]) {
				race.Stacks = append(race.Stacks, ownFrames(block))
			}
		}
		faults = append(faults, race)
	}
	start := max(strings.LastIndex(output, "\npanic: "), strings.LastIndex(output, "\nfatal error: "))
	if start < 0 {
		return faults
	}
	message, dump, _ := strings.Cut(output[start+1:], "\n")
	// A panic that a result follows was only printed, as by a server that recovers.
	if strings.Contains(dump, "\n\x16--- ") || strings.Contains(dump, "\n--- ") {
		return faults
	}
	goroutines := slices.DeleteFunc(blocks(dump), func(block []string) bool { return !goroutineState.MatchString(block[0]) })
	for i, block := range goroutines {
		if end := slices.IndexFunc(block, func(line string) bool { return strings.HasPrefix(line, "created by ") }); end >= 0 {
			goroutines[i] = block[:end]
		}
	}
	switch {
	case strings.HasPrefix(message, "panic: test timed out"):
		return append(faults, readDeadlock(goroutines)...)
	// The detector's build also checks pointers, by rules that working code may break.
	case len(goroutines) == 0 || strings.HasPrefix(message, "fatal error: checkptr"):
		return faults
	}
	crash := runner.Fault{Kind: runner.KindPanic, Message: recovered.ReplaceAllString(message, "")}
	crash.Stacks = append(crash.Stacks, ownFrames(goroutines[0]))
	return append(faults, crash)
}

// readDeadlock finds none while any of the repository's code may yet go on by itself, since that may hold the lock.
func readDeadlock(goroutines [][]string) []runner.Fault {
	deadlock := runner.Fault{Kind: runner.KindDeadlock, Message: "the test never ends, and a goroutine waits for a lock"}
	for _, block := range goroutines {
		frames := ownFrames(block)
		switch state := goroutineState.FindStringSubmatch(block[0])[1]; {
		case len(frames) == 0:
		case strings.HasPrefix(state, "sync.Mutex."), strings.HasPrefix(state, "sync.RWMutex."):
			deadlock.Stacks = append(deadlock.Stacks, frames)
		case !waitsForOthers.MatchString(state):
			return nil
		}
	}
	if deadlock.Stacks == nil {
		return nil
	}
	return []runner.Fault{deadlock}
}

var waitsForOthers = regexp.MustCompile(`^(?:chan |select|sync\.|synctest\.|semacquire|IO wait)`)

func blocks(text string) (all [][]string) {
	for block := range strings.SplitSeq(text, "\n\n") {
		all = append(all, strings.Split(strings.TrimLeft(block, "\n"), "\n"))
	}
	return all
}

// Complained reports whether the test has printed a message for which isLog does not hold.
func (run *TestRun) Complained(isLog func(report.Place) bool) bool {
	return slices.ContainsFunc(run.Messages, func(m message) bool { return !isLog(m.place) })
}
