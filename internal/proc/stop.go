package proc

import (
	"os"
	"time"
)

// TearDown is how long tests that are cut short get for each step of ending in good order. GitHub gives a cancelled
// step ten seconds in all.
const TearDown = 5 * time.Second

// stop ends a command before its time, by steps, and reports whether it had to be signalled.
func (c Command) stop(p *os.Process, ended <-chan struct{}) bool {
	if c.Warn != nil {
		if c.Warn(); closedWithin(ended, TearDown) {
			return false
		}
	}
	if c.Gently && interrupt(p) {
		// A shell may end at once, while the tests beneath it are still tearing down.
		deadline := time.Now().Add(TearDown)
		for closedWithin(ended, time.Until(deadline)) && hasSurvivors(p) && time.Now().Before(deadline) {
			time.Sleep(10 * time.Millisecond)
		}
	}
	terminate(p)
	if !closedWithin(ended, grace) {
		_ = p.Kill()
	}
	return true
}

func closedWithin(ended <-chan struct{}, limit time.Duration) bool {
	select {
	case <-ended:
		return true
	case <-time.After(limit):
		return false
	}
}
