package sandbox

import (
	"bufio"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/filetree"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
	"github.com/org/dtplan-action/internal/trace"
)

// IsChild reports whether a Sandbox started this process, which must then call Serve.
func IsChild(getenv func(string) string) bool { return getenv(marker) != "" }

// Serve does one piece of work for the server at the other end of in and out. It returns at once if the server goes away.
func Serve(in io.Reader, out io.Writer, plan func(context.Context, analysis.Request) (*report.Plan, error)) error {
	if err := confine(); err != nil {
		return fmt.Errorf("giving up rights: %w", err)
	}
	// Given a buffered reader, gob reads no further than its own message.
	buffered := bufio.NewReader(in)
	decoder := gob.NewDecoder(buffered)
	var o order
	if err := decoder.Decode(&o); err != nil {
		return err
	}
	log := make([]byte, o.LogSize)
	if _, err := io.ReadFull(buffered, log); err != nil {
		return err
	}
	server := &line{out: json.NewEncoder(out), replies: make(chan reply)}
	ended := make(chan error, 2)
	go func() {
		for {
			var r reply
			if err := decoder.Decode(&r); err != nil {
				ended <- err
				return
			}
			server.replies <- r
		}
	}()
	go func() {
		if o.IsLog {
			ended <- server.out.Encode(message{Trace: trace.ReadJobLog(o.LogName, log)})
			return
		}
		request := o.request()
		request.Base, request.Head = server.tree(true), server.tree(false)
		// Whatever is planned here is a pull request, which has no say in the settings.
		request.Settings = request.Base
		var last message
		var err error
		if o.Brief {
			last.Brief = new("")
			*last.Brief, err = analysis.Brief(context.Background(), request)
		} else {
			last.Plan, err = plan(context.Background(), request)
		}
		if err != nil {
			last = message{Error: err.Error()}
			last.Settings, _ = errors.AsType[*config.Error](err)
		}
		ended <- server.out.Encode(last)
	}()
	return <-ended
}

// line carries one question at a time.
type line struct {
	mu      sync.Mutex
	out     *json.Encoder
	replies chan reply
}

func (l *line) ask(q question) (reply, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.out.Encode(message{Question: &q}); err != nil {
		return reply{}, err
	}
	r := <-l.replies
	if r.Error != "" {
		return r, readError{r.Error, r.TooLarge}
	}
	return r, nil
}

func (l *line) tree(base bool) fs.FS {
	return filetree.New(func(dir string) ([]filetree.Entry, error) {
		r, err := l.ask(question{Base: base, List: true, Path: []byte(dir)})
		return r.Entries, err
	}, func(file string) ([]byte, error) {
		r, err := l.ask(question{Base: base, Path: []byte(file)})
		return r.Content, err
	})
}

// readError reads and matches like the error that the server met, so the plan is the same as in one process.
type readError struct {
	text     string
	tooLarge bool
}

func (e readError) Error() string        { return e.text }
func (e readError) Is(target error) bool { return e.tooLarge && target == textfile.ErrTooLarge }
