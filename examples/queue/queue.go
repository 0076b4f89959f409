// Package queue hands jobs to workers under leases.
package queue

import (
	"slices"
	"sync"
	"time"
)

// Queue is safe for concurrent use.
type Queue struct {
	mu    sync.Mutex
	ready []string
	// leases holds the time until which each taken job is its worker's.
	leases map[string]time.Time
	term   time.Duration
}

// New returns a queue of jobs whose leases last for term.
func New(term time.Duration, jobs ...string) *Queue {
	return &Queue{ready: jobs, leases: map[string]time.Time{}, term: term}
}

// Take leases the next job. No two workers ever hold the same job.
func (q *Queue) Take(now time.Time) (job string, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.ready) == 0 {
		return "", false
	}
	job, q.ready = q.ready[0], q.ready[1:]
	q.leases[job] = now.Add(q.term)
	return job, true
}

// Done removes a job for good.
func (q *Queue) Done(job string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.leases, job)
}

// Reap makes the jobs of workers that have gone quiet ready again.
func (q *Queue) Reap(now time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var expired []string
	for job, until := range q.leases {
		if now.After(until) {
			expired = append(expired, job)
			delete(q.leases, job)
		}
	}
	slices.Sort(expired)
	q.ready = append(q.ready, expired...)
}

// Release gives a job back, for another worker to try.
func (q *Queue) Release(job string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if _, leased := q.leases[job]; leased {
		q.ready = append(q.ready, job)
	}
}
