package store

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/app/internal/pgtest"
)

func TestACapHoldsForOneInstallationAndOneDay(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, address string) {
		s, evening := open(t, address), time.Date(2027, 1, 1, 23, 59, 0, 0, time.UTC)
		spend := func(installation int64, now time.Time) bool {
			allowed, err := s.Spend(t.Context(), installation, 11, now)
			assert.NoError(t, err)
			return allowed
		}
		var granted atomic.Int64
		var all sync.WaitGroup
		for range 20 {
			all.Go(func() {
				if spend(1, evening) {
					granted.Add(1)
				}
			})
		}
		all.Wait()
		assert.EqualValues(t, 11, granted.Load())
		assert.True(t, spend(2, evening))
		assert.True(t, spend(1, evening.Add(time.Minute)))
	})
}
