package sandbox

import (
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"sync"
	"time"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/filetree"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

const (
	maxOutput      = 64 << 20
	memoryInterval = 20 * time.Millisecond
)

// Failure is work that its input brought down. Trying again would end the same way.
type Failure struct {
	// Kind is "time", "memory" or "crash".
	Kind   string
	Reason string
	// Output is the start of what the child printed, for the operator.
	Output string
}

func (f *Failure) Error() string { return f.Reason }

// Sandbox starts a process for each piece of work.
type Sandbox struct {
	args   []string
	time   time.Duration
	memory int64
	slots  chan struct{}
}

// New returns a sandbox that runs this program with args, at most that many times at once.
func New(args []string, processes int, limit time.Duration, memory int64) *Sandbox {
	return &Sandbox{args, limit, memory, make(chan struct{}, processes)}
}

// Plan is analysis.Plan in a child. It also returns the child's peak memory in bytes, where that can be told.
func (s *Sandbox) Plan(ctx context.Context, request analysis.Request) (plan *report.Plan, peak int64, err error) {
	last, peak, err := s.run(ctx, work{order: orderFor(request), request: request})
	return last.Plan, peak, err
}

// Brief is analysis.Brief in a child.
func (s *Sandbox) Brief(ctx context.Context, request analysis.Request) (brief string, peak int64, err error) {
	w := work{order: orderFor(request), request: request}
	w.order.Brief = true
	last, peak, err := s.run(ctx, w)
	if err != nil {
		return "", peak, err
	}
	return *last.Brief, peak, nil
}

// ReadLog is trace.ReadJobLog in a child.
func (s *Sandbox) ReadLog(ctx context.Context, name string, log []byte) (read *report.Trace, peak int64, err error) {
	last, peak, err := s.run(ctx, work{order: order{IsLog: true, LogName: name, LogSize: len(log)}, log: log})
	return last.Trace, peak, err
}

type work struct {
	order   order
	request analysis.Request
	log     []byte
}

func (s *Sandbox) run(ctx context.Context, w work) (_ message, peak int64, err error) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return message{}, 0, context.Cause(ctx)
	}
	program, err := self()
	if err != nil {
		return message{}, 0, err
	}
	ctx, kill := context.WithCancelCause(ctx)
	defer kill(nil)
	cmd := exec.CommandContext(ctx, program, s.args...)
	// The collector works harder before the limit is reached.
	cmd.Env = []string{marker + "=1", fmt.Sprint("GOMEMLIMIT=", s.memory/2)}
	output := &firstBytes{}
	cmd.Stderr = output
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return message{}, 0, err
	}
	if err := start(cmd); err != nil {
		return message{}, 0, cmp.Or(context.Cause(ctx), fmt.Errorf("starting a parser: %w", err))
	}
	var watching sync.WaitGroup
	watching.Go(func() { peak = s.watchMemory(ctx, cmd.Process.Pid, kill) })
	last, err := s.converse(w, in, out, kill)
	atEnd, stopped := peakMemory(cmd.Process.Pid), context.Cause(ctx)
	kill(nil)
	watching.Wait()
	// It has been killed, if it had not ended.
	_ = cmd.Wait()
	peak = max(peak, atEnd)

	switch {
	case err != nil && stopped != nil:
		return message{}, peak, stopped
	case last.Settings != nil:
		return message{}, peak, last.Settings
	case !w.order.fulfilledBy(last):
		return message{}, peak, &Failure{"crash", "the parser crashed", fmt.Sprint(cmd.ProcessState, "\n", last.Error, string(*output))}
	}
	return last, peak, nil
}

// converse answers the child's questions until its last word. Time spent fetching is not the child's.
func (s *Sandbox) converse(w work, in io.Writer, out io.Reader, kill func(error)) (message, error) {
	encoder, decoder := gob.NewEncoder(in), json.NewDecoder(io.LimitReader(out, maxOutput))
	late := &Failure{Kind: "time", Reason: fmt.Sprintf("parsing took longer than the limit of %s", s.time)}
	var next any = w.order
	for left := s.time; ; {
		start, timer := time.Now(), time.AfterFunc(left, func() { kill(late) })
		var said message
		err := encoder.Encode(next)
		if err == nil && len(w.log) > 0 {
			_, err = in.Write(w.log)
		}
		if err == nil {
			err = decoder.Decode(&said)
		}
		timer.Stop()
		if err != nil {
			return message{}, err
		}
		if said.Question == nil || w.order.IsLog {
			return said, nil
		}
		if left -= time.Since(start); left <= 0 {
			kill(late)
			return message{}, late
		}
		next = answer(w.request, *said.Question)
	}
}

func answer(request analysis.Request, q question) (r reply) {
	tree := request.Head
	if q.Base {
		tree = request.Base
	}
	var err error
	if q.List {
		var entries []fs.DirEntry
		entries, err = fs.ReadDir(tree, string(q.Path))
		for _, entry := range entries {
			r.Entries = append(r.Entries, filetree.Entry{Name: entry.Name(), Dir: entry.IsDir()})
		}
	} else {
		r.Content, err = fs.ReadFile(tree, string(q.Path))
	}
	// The child's own tree adds the path again.
	if wrapped, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapped.Err
	}
	if err != nil {
		r.Error, r.TooLarge = err.Error(), errors.Is(err, textfile.ErrTooLarge)
	}
	return r
}

// watchMemory looks from outside, because Go's own accounts leave out what C allocates.
func (s *Sandbox) watchMemory(ctx context.Context, pid int, kill func(error)) (peak int64) {
	for {
		if peak = max(peak, peakMemory(pid)); peak > s.memory {
			kill(&Failure{Kind: "memory", Reason: "parsing needed more than the limit of " + textfile.Size(s.memory) + " of memory"})
		}
		select {
		case <-ctx.Done():
			return peak
		case <-time.After(memoryInterval):
		}
	}
}

// firstBytes keeps the start of a stream, where a crash states its cause.
type firstBytes []byte

func (f *firstBytes) Write(data []byte) (int, error) {
	*f = append(*f, data[:min(len(data), 4096-len(*f))]...)
	return len(data), nil
}
