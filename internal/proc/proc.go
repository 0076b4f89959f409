// Package proc runs programs with a time limit and bounded output, and leaves none of their children behind.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// defaultKeep is how many bytes of output are kept unless a Command says otherwise.
const defaultKeep = 8 << 20

// grace is how long a process has to end by itself once it is asked to, and its pipes to drain once it has.
const grace = 2 * time.Second

// Command is a program to run.
type Command struct {
	// Args starts with the program, which is looked up in Env's PATH.
	Args []string
	Dir  string
	// Env is the whole environment; a later entry wins. Nil means this process's.
	Env   []string
	Stdin io.Reader
	// Stdout and Stderr, if set, get the streams as they come.
	Stdout, Stderr io.Writer
	// Limit, if not 0, bounds the running time.
	Limit time.Duration
	// Keep bounds Result.Output, which then holds the start and the end.
	Keep int
	// Spare leaves alone what a command that succeeds has started, such as a server for a job's next step.
	Spare bool
	// Warn, if set, is called when the command is cut short, which then has TearDown to end by itself.
	Warn func()
	// Gently has it get Ctrl-C's signal after that, and TearDown again, before it is ended.
	Gently bool
}

// Result is how a program ended.
type Result struct {
	// Output holds both streams.
	Output []byte
	// Status is the exit status, or 128 plus the signal's number.
	Status int
	// TimedOut says that it passed its limit, and did not end by itself.
	TimedOut bool
	Elapsed  time.Duration
}

// Run runs a command and ends its whole process group. A status other than 0 is no error. If ctx ends first, the
// error is ctx's and the result holds the output so far.
func Run(ctx context.Context, c Command) (Result, error) {
	if len(c.Args) == 0 {
		return Result{}, errors.New("no command to run")
	}
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if c.Env == nil {
		c.Env = os.Environ()
	}
	program, err := LookPath(c.Args[0], c.Dir, c.Env)
	if err != nil {
		return Result{}, err
	}
	limited := ctx
	if c.Limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Limit)
		defer cancel()
	}
	cmd := exec.Command(program, c.Args[1:]...)
	cmd.Args[0], cmd.Dir, cmd.Env, cmd.Stdin = c.Args[0], c.Dir, c.Env, c.Stdin
	if c.Dir != "" {
		cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], "PWD="+c.Dir)
	}
	isolate(cmd)
	cmd.WaitDelay = grace

	output := newBuffer(c.Keep)
	finish, err := capture(cmd, output, c.Stdout, c.Stderr)
	if err != nil {
		return Result{}, err
	}
	start := time.Now()
	signalled, err := c.await(limited, cmd)
	elapsed := time.Since(start)
	if cmd.ProcessState != nil && (!c.Spare || err != nil || signalled) {
		kill(cmd.Process)
	}
	finish()
	if cmd.ProcessState == nil {
		return Result{}, err
	}
	result := Result{Output: output.bytes(), Status: status(cmd.ProcessState), Elapsed: elapsed}
	result.TimedOut = signalled && ctx.Err() == nil
	return result, ctx.Err()
}

// await starts cmd and waits for its end, which it brings about if ctx ends first.
func (c Command) await(ctx context.Context, cmd *exec.Cmd) (signalled bool, err error) {
	if err := cmd.Start(); err != nil {
		return false, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err = cmd.Wait()
	}()
	select {
	case <-ended:
	case <-ctx.Done():
		signalled = c.stop(cmd.Process, ended)
		<-ended
	}
	return signalled, err
}

// capture gives cmd pipes of our own. With exec's, Wait would not return while a stray child held them open.
func capture(cmd *exec.Cmd, output *buffer, stdout, stderr io.Writer) (finish func(), err error) {
	var readers, writers []*os.File
	var copying sync.WaitGroup
	finish = func() {
		for _, w := range writers {
			w.Close()
		}
		for _, r := range readers {
			_ = r.SetReadDeadline(time.Now().Add(grace))
		}
		copying.Wait()
	}
	var echoing sync.Mutex
	pipe := func(echo io.Writer) (*os.File, error) {
		r, w, err := os.Pipe()
		if err != nil {
			finish()
			return nil, err
		}
		readers, writers = append(readers, r), append(writers, w)
		copying.Go(func() { drain(r, output, echo, &echoing) })
		return w, nil
	}
	if cmd.Stdout, err = pipe(stdout); err != nil {
		return nil, err
	}
	if stdout == nil && stderr == nil {
		// One pipe keeps the streams in the order in which they were written.
		cmd.Stderr = cmd.Stdout
		return finish, nil
	}
	cmd.Stderr, err = pipe(stderr)
	return finish, err
}

func drain(r *os.File, output *buffer, echo io.Writer, echoing *sync.Mutex) {
	defer r.Close()
	lines := lineWriter{to: output}
	defer lines.flush()
	chunk := make([]byte, 64<<10)
	for late := false; ; {
		n, err := r.Read(chunk)
		if errors.Is(err, os.ErrDeadlineExceeded) && !late {
			// The time may have gone on a slow echo, with the end of the output still in the pipe.
			late = true
			_ = r.SetReadDeadline(time.Now().Add(grace / 2))
			continue
		}
		lines.write(chunk[:n])
		if echo != nil && n > 0 {
			echoing.Lock()
			// A reader that has gone away must not stop the tests.
			_, _ = echo.Write(chunk[:n])
			echoing.Unlock()
		}
		if err != nil {
			return
		}
	}
}
