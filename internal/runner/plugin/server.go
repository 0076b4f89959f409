package plugin

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/experiment/scratch"
	"github.com/org/dtplan-action/internal/proc"
)

const replyMark = "dtplan: "

// Server is a process that takes a request a line, and answers each with "dtplan: ended STATUS". It adds "spent" if
// it can serve no more, and ends when its input does.
type Server struct {
	files    *scratch.Copy
	requests *os.File
	replies  chan string
	cancel   context.CancelFunc
	ended    chan struct{}
	result   proc.Result
	err      error
	closed   bool
}

// Start starts a server and waits until it says "dtplan: ready". If it ends instead, it is returned closed.
// The files that it has made by then are there for each of its runs.
func Start(ctx context.Context, files *scratch.Copy, command proc.Command) (*Server, error) {
	input, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	output, echo := io.Pipe()
	command.Stdin, command.Stdout, command.Keep = input, echo, 64<<10
	// It outlives this call, so that Close can end it in good order.
	living, cancel := context.WithCancel(context.WithoutCancel(ctx))
	s := &Server{files: files, requests: requests, replies: make(chan string, 1), cancel: cancel, ended: make(chan struct{})}
	go func() {
		s.result, s.err = proc.Run(living, command)
		input.Close()
		echo.Close()
	}()
	go s.listen(output)
	if _, ok := s.await(ctx); !ok {
		s.Close()
		return s, cmp.Or(ctx.Err(), s.err, files.Restore())
	}
	if err := files.Keep(); err != nil {
		s.Close()
		return s, err
	}
	return s, nil
}

func (s *Server) listen(output io.Reader) {
	defer close(s.ended)
	lines := bufio.NewReader(output)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		if reply, ok := strings.CutPrefix(string(line), replyMark); ok && (reply == "ready" || strings.HasPrefix(reply, "ended ")) {
			select {
			case s.replies <- reply:
			default:
			}
		}
	}
}

func (s *Server) await(ctx context.Context) (reply string, ok bool) {
	select {
	case reply = <-s.replies:
		return reply, true
	case <-s.ended:
	case <-ctx.Done():
	}
	return "", false
}

// Closed reports whether the server takes no more requests.
func (s *Server) Closed() bool { return s.closed }

// Output returns what a closed server printed.
func (s *Server) Output() string { return string(s.result.Output) }

// Run sends a prepared request. A run that is cut short, by ctx or by a limit other than 0, is told to start no other
// test. If it does not end soon after, the server is closed. The files are put back in any case.
func (s *Server) Run(ctx context.Context, r Request, limit time.Duration) (Run, error) {
	line, err := json.Marshal(r)
	if err != nil {
		return Run{}, err
	}
	limited := ctx
	if limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	started := time.Now()
	// If the server has died, await says so.
	_, _ = s.requests.Write(append(line, '\n'))
	reply, ok := s.await(limited)
	if !ok {
		s.files.Stop()
		ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), proc.TearDown)
		reply, ok = s.await(ending)
		cancel()
	}
	run := Run{Elapsed: time.Since(started), TimedOut: !ok && limited.Err() != nil}
	if !ok || strings.HasSuffix(reply, " spent") {
		s.Close()
		run.Status, run.Output = s.result.Status, s.Output()
	}
	_, _ = fmt.Sscanf(reply, "ended %d", &run.Status)
	run.Events = ReadEvents(r.Events)
	return run, cmp.Or(s.files.Restore(), ctx.Err())
}

// Close ends the server and all that it started, once it has had time to tear down.
func (s *Server) Close() {
	s.closed = true
	s.requests.Close()
	select {
	case <-s.ended:
	case <-time.After(proc.TearDown):
	}
	s.cancel()
	<-s.ended
}

// Pool keeps the servers that were last used, by what they were started with. Its zero value is ready.
type Pool struct {
	keys    []string
	servers []*Server
}

// Two arms of a proof and the plain server must not evict each other.
const poolSize = 3

// Get returns the open server with that key, or else starts one.
func (p *Pool) Get(key string, start func() (*Server, error)) (*Server, error) {
	var found *Server
	for i, s := range p.servers {
		if p.keys[i] == key {
			found = s
			p.keys, p.servers = append(p.keys[:i], p.keys[i+1:]...), append(p.servers[:i], p.servers[i+1:]...)
			break
		}
	}
	if found == nil || found.closed {
		var err error
		if found, err = start(); err != nil || found.closed {
			return found, err
		}
	}
	if len(p.servers) == poolSize {
		p.servers[0].Close()
		p.keys, p.servers = p.keys[1:], p.servers[1:]
	}
	p.keys, p.servers = append(p.keys, key), append(p.servers, found)
	return found, nil
}

// Close ends every server.
func (p *Pool) Close() {
	for _, s := range p.servers {
		s.Close()
	}
	*p = Pool{}
}
