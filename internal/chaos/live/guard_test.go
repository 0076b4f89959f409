package live

import (
	"bufio"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAGuardActsOnceTheRunIsSilentOrOverdue(t *testing.T) {
	for beats, want := range map[int]time.Duration{0: patience, 30: 30*beat + patience, 59: time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			from, to := io.Pipe()
			defer to.Close()
			go func() {
				for range beats {
					time.Sleep(beat)
					_, _ = to.Write([]byte{'\n'})
				}
			}()
			start := time.Now()
			awaitSilence(t.Context(), bufio.NewReader(from), time.Minute)
			assert.Equal(t, want, time.Since(start))
		})
	}
}
