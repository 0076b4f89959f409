package app

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/app/internal/pgtest"
	"github.com/org/dtplan-action/internal/githubtest"
)

const (
	stormDeliveries = 2000
	stormRepeats    = stormDeliveries / 5
	stormPulls      = 20
	// stormRounds is one more than the kills.
	stormRounds = 4
)

// storm is a busy day on GitHub, with what must have come of it.
type storm struct {
	*world
	random   *rand.Rand
	pulls    []stormPull
	replicas []atomic.Pointer[replica]
	// refused counts the deliveries that met a dead server.
	refused atomic.Int64
}

type stormPull struct {
	*githubtest.Pull
	repo *githubtest.Repo
	// commands lists the comments that must be answered, and failed the test that the trace comment must name.
	commands []int64
	failed   string
}

func TestNothingAcknowledgedIsLostToSIGKILL(t *testing.T) {
	t.Parallel()
	program := buildProgram(t)
	t.Run("sqlite", func(t *testing.T) { weather(t, program, scratchDatabase(t), 1) })
	t.Run("two replicas on postgres", func(t *testing.T) { weather(t, program, pgtest.Start(t), 2) })
}

// This gives the race detector what workers share: tokens, the cache and the parsers' slots.
func TestPullRequestsArePlannedSideBySide(t *testing.T) {
	w := smallWorld(t)
	server, repos := w.start(), []*githubtest.Repo{w.repo, w.install("other/hub", 2)}
	var pulls []*githubtest.Pull
	for i := range 8 {
		pulls = append(pulls, openRisky(repos[i%2], githubtest.Pull{}))
	}
	for _, pull := range pulls {
		require.Equal(t, http.StatusAccepted, server.deliver("pull_request", pull.Event("opened")))
	}
	server.settle()
	for _, pull := range pulls {
		assert.Contains(t, w.only(pull, "plan"), plannedAt(pull.Head))
	}
}

func weather(t *testing.T, program, database string, replicas int) {
	s := &storm{
		world:  newWorld(t, githubtest.NewUnchecked(t), database),
		random: rand.New(rand.NewPCG(4, 4)), replicas: make([]atomic.Pointer[replica], replicas),
	}
	s.program = program
	for i := range stormPulls {
		repo := s.install(fmt.Sprintf("org%d/repo%d", i%3, i), int64(10+i%3))
		s.pulls = append(s.pulls, stormPull{Pull: openRisky(repo, githubtest.Pull{}), repo: repo})
	}
	failures := s.failOneCallInTen()
	for i := range s.replicas {
		s.replicas[i].Store(s.start())
	}
	sent := 0
	for round := range stormRounds {
		hooks := s.round(round)
		sent += len(hooks)
		s.send(hooks, round)
	}
	s.replicas[0].Load().settle()

	require.Equal(t, stormDeliveries, sent)
	t.Logf("%d deliveries, %d sent to a dead server; %d of %d calls failed", sent, s.refused.Load(), failures.Load(), len(s.github.Requests("")))
	for _, pull := range s.pulls {
		assert.Contains(t, s.only(pull.Pull, "plan"), plannedAt(pull.Head))
		assert.Len(t, pull.repo.Checks(pull.Head), 1)
		for _, id := range pull.commands {
			assert.Contains(t, s.only(pull.Pull, fmt.Sprintf("answer-%d ", id)), "takes")
		}
		if pull.failed != "" {
			assert.Contains(t, s.only(pull.Pull, "trace"), pull.failed)
		}
		assert.Empty(t, s.said(pull.Pull, "failure"))
	}
}

// failOneCallInTen has half of those calls take effect all the same.
func (s *storm) failOneCallInTen() (failures *atomic.Int64) {
	failures = new(atomic.Int64)
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 10))
	// Each fault is asked only about the calls that those before it let through.
	for i, fault := range []githubtest.Fault{{Status: 502}, {Status: 502, After: true}, {}, {After: true}} {
		fault.When = func(*http.Request) bool {
			mu.Lock()
			defer mu.Unlock()
			hit := random.IntN(40-i) == 0
			if hit {
				failures.Add(1)
			}
			return hit
		}
		s.github.Fault(fault)
	}
	return failures
}

// round changes GitHub and returns the deliveries that tell of it. Most pull requests fall silent before the last
// round, so that no later event can make up for one that was lost.
func (s *storm) round(round int) (hooks []hook) {
	add := func(event string, payload []byte) { hooks = append(hooks, hook{s.guid(), event, payload}) }
	active := s.pulls[round*stormPulls/stormRounds:]
	for i := range active {
		if round == 0 {
			add("pull_request", active[i].Event("opened"))
		}
	}
	ending := active[:stormPulls/stormRounds]
	for len(hooks) < (stormDeliveries-stormRepeats)/stormRounds-len(ending) {
		pull := &active[s.random.IntN(len(active))]
		if s.random.IntN(20) == 0 {
			// Its answer is the usage, which needs no plan.
			comment := pull.Comment("maintainer", "/plan everything")
			pull.commands = append(pull.commands, comment.ID)
			add("issue_comment", comment.Event("created"))
		} else {
			pull.Push(pull.repo.Commit(pull.Head, files{"VERSION": s.guid()}))
			add("pull_request", pull.Event("synchronize"))
		}
	}
	for i := range ending {
		ending[i].failed = fmt.Sprint("TestRound", round)
		add("workflow_job", ending[i].Run("").Job("test", "failure", failedLog(ending[i].failed, "no")).Event())
	}
	for range stormRepeats / stormRounds {
		hooks = slices.Insert(hooks, s.random.IntN(len(hooks)), hooks[s.random.IntN(len(hooks))])
	}
	for range len(hooks) / 10 {
		i, j := s.random.IntN(len(hooks)), s.random.IntN(len(hooks))
		hooks[i], hooks[j] = hooks[j], hooks[i]
	}
	return hooks
}

// send delivers a round, and in all but the last kills a server while deliveries and tasks are under way.
// Like GitHub it logs each attempt and makes no second one, so an acknowledged delivery lives only in the database.
func (s *storm) send(hooks []hook, round int) {
	next, victim := make(chan int), &s.replicas[round%len(s.replicas)]
	var senders sync.WaitGroup
	for range 8 {
		senders.Go(func() {
			for i := range next {
				h := hooks[i]
				status := s.replicas[i%len(s.replicas)].Load().postUnlessDead(h)
				s.app.Delivered(h.guid, h.event, h.payload, status)
				if status == 0 {
					s.refused.Add(1)
				} else {
					assert.Contains(s.t, []int{http.StatusOK, http.StatusAccepted}, status)
				}
			}
		})
	}
	last := round == stormRounds-1
	for i := range hooks {
		if i == len(hooks)-10 && !last {
			victim.Load().kill()
		}
		next <- i
	}
	close(next)
	senders.Wait()
	if !last {
		victim.Store(s.start())
	}
}

// postUnlessDead leaves a dead server's port alone, since another test may have got it.
func (r *replica) postUnlessDead(h hook) (status int) {
	select {
	case <-r.ended:
		return 0
	default:
		return r.post(r.url, h, r.app.WebhookSecret)
	}
}
