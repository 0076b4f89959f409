package live

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"sync"
	"time"
)

const (
	// A run tells its guard at each beat that it is alive. After a silence as long as patience, the guard acts.
	beat     = time.Second
	patience = 10 * time.Second
)

// charge is the first line that a guard reads. Its arguments would show a password in the URL to every user.
type charge struct {
	Server, Proxy, Toxic string
	Lasts                time.Duration
}

// Guard is the work of a process that outlasts a run, since no process can act on its own SIGKILL or SIGSTOP.
// It removes the run's toxic once that is no longer watched.
func Guard(ctx context.Context, run io.Reader) error {
	lines := bufio.NewReader(run)
	// A line that was cut short is no JSON.
	line, _ := lines.ReadBytes('\n')
	var c charge
	if err := json.Unmarshal(line, &c); err != nil {
		return err
	}
	s, err := newServer(c.Server, c.Proxy)
	if err != nil {
		return err
	}
	s.toxic = c.Toxic
	awaitSilence(ctx, lines, c.Lasts+2*beat)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rollbackLimit)
	defer cancel()
	return s.remove(ctx)
}

// awaitSilence returns when the beats end or pause, or after limit.
func awaitSilence(ctx context.Context, beats io.ByteReader, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	silence := time.AfterFunc(patience, cancel)
	go func() {
		defer cancel()
		for _, err := beats.ReadByte(); err == nil; _, err = beats.ReadByte() {
			silence.Reset(patience)
		}
	}()
	<-ctx.Done()
}

// guard is a run's side of it. With the built-in proxy there is no process, and it only notices pauses.
type guard struct {
	process *exec.Cmd
	done    chan struct{}

	lock    sync.Mutex
	last    time.Time
	longest time.Duration
}

func (r *Runner) startGuard(toxic string) (*guard, error) {
	g, o, beats := &guard{done: make(chan struct{})}, r.options, io.Discard
	if o.Toxiproxy != "" && len(o.GuardCommand) > 0 {
		g.process = exec.Command(o.GuardCommand[0], o.GuardCommand[1:]...)
		detach(g.process)
		var err error
		if beats, err = g.process.StdinPipe(); err != nil {
			return nil, err
		}
		if err := g.process.Start(); err != nil {
			return nil, err
		}
		if err := json.NewEncoder(beats).Encode(charge{o.Toxiproxy, o.Proxy, toxic, r.spec.Duration}); err != nil {
			g.release()
			return nil, err
		}
	}
	go func() {
		for ticks := time.Tick(beat); ; {
			g.longestGap()
			// The guard may have done its work and gone.
			_, _ = beats.Write([]byte{'\n'})
			select {
			case <-g.done:
				return
			case <-ticks:
			}
		}
	}()
	return g, nil
}

// longestGap is the longest time that this process has stood still. It goes by the wall clock, which also runs while a laptop sleeps.
func (g *guard) longestGap() time.Duration {
	g.lock.Lock()
	defer g.lock.Unlock()
	now := time.Now().Round(0)
	if !g.last.IsZero() {
		g.longest = max(g.longest, now.Sub(g.last))
	}
	g.last = now
	return g.longest
}

func (g *guard) release() {
	close(g.done)
	if g.process != nil {
		// Neither error matters: the guard is gone either way.
		_ = g.process.Process.Kill()
		_ = g.process.Wait()
	}
}
