package queue

import (
	"testing"
	"time"
)

var start = time.Unix(0, 0)

func mustTake(t *testing.T, q *Queue, now time.Time) string {
	t.Helper()
	job, ok := q.Take(now)
	if !ok {
		t.Fatal("no job is ready")
	}
	return job
}

func TestAnExpiredLeaseFreesItsJob(t *testing.T) {
	q, later := New(time.Minute, "a"), start.Add(time.Hour)
	mustTake(t, q, start)
	q.Reap(later)
	mustTake(t, q, later)
}

func TestAReleasedJobIsReadyAgain(t *testing.T) {
	q := New(time.Minute, "a")
	q.Release(mustTake(t, q, start))
	mustTake(t, q, start)
}
