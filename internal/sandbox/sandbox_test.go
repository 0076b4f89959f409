package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/filetree"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

// behaviours stand for what a file could make a parser do. Each returns the notes of its plan.
var behaviours = map[string]func(analysis.Request) ([]string, error){
	"hang": func(analysis.Request) ([]string, error) { select {} },
	"ask, then hang": func(r analysis.Request) ([]string, error) {
		_, _ = fs.ReadDir(r.Head, ".")
		select {}
	},
	"crash": func(analysis.Request) ([]string, error) { panic("a parser's bug") },
	"settings": func(analysis.Request) ([]string, error) {
		return nil, &config.Error{File: "f", Line: 3, Message: "bad"}
	},
	"grow": func(analysis.Request) ([]string, error) {
		held := bytes.Repeat([]byte{1}, 300<<20)
		time.Sleep(time.Hour)
		return []string{string(held[:1])}, nil
	},
	"look around": func(r analysis.Request) ([]string, error) {
		_, err := os.ReadFile(r.Paths[0])
		return append(os.Environ(), fmt.Sprint(err)), nil
	},
	"read": func(r analysis.Request) (notes []string, err error) {
		for _, tree := range []fs.FS{r.Base, r.Head} {
			for _, path := range r.Paths {
				content, err := fs.ReadFile(tree, path)
				notes = append(notes, fmt.Sprintf("%q %q %v %v", content, fmt.Sprint(err), errors.Is(err, fs.ErrNotExist), errors.Is(err, textfile.ErrTooLarge)))
			}
		}
		return notes, nil
	},
}

func TestMain(m *testing.M) {
	if !IsChild(os.Getenv) {
		os.Exit(m.Run())
	}
	fmt.Fprintln(os.Stderr, Serve(os.Stdin, os.Stdout, func(_ context.Context, r analysis.Request) (*report.Plan, error) {
		notes, err := behaviours[os.Args[1]](r)
		return &report.Plan{Notes: notes}, err
	}))
}

func sandboxFor(behaviour string) *Sandbox { return New([]string{behaviour}, 1, 10*time.Minute, 1<<30) }

func TestTheChildSeesTheTreesAsTheServerDoes(t *testing.T) {
	request := analysis.Request{
		Paths: []string{"a/b.go", "empty", "large", "absent"},
		Base:  fstest.MapFS{"a/b.go": {Data: []byte("\xff\x00\r\n")}, "empty": {}, "large": {}, "absent": {}},
		Head: filetree.FromPaths([]string{"a/b.go", "large"}, func(path string) ([]byte, error) {
			if path == "large" {
				return nil, fmt.Errorf("%w: by far", textfile.ErrTooLarge)
			}
			return []byte("new"), nil
		}),
	}
	want, _ := behaviours["read"](request)
	plan, _, err := sandboxFor("read").Plan(t.Context(), request)
	require.NoError(t, err)
	assert.Equal(t, want, plan.Notes)
}

func TestHostileInputCostsOnePlan(t *testing.T) {
	for behaviour, kind := range map[string]string{"hang": "time", "grow": "memory", "crash": "crash"} {
		if kind == "memory" && runtime.GOOS != "linux" {
			continue
		}
		s := sandboxFor(behaviour)
		switch kind {
		case "time":
			s.time = 100 * time.Millisecond
		case "memory":
			s.memory = 200 << 20
		}
		_, _, err := s.Plan(t.Context(), analysis.Request{})
		var failure *Failure
		require.ErrorAs(t, err, &failure)
		assert.Equal(t, kind, failure.Kind)
		assert.Empty(t, s.slots, "the slot is free again")
	}
}

func TestAShutdownIsNotTheInputsFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	tree := filetree.New(func(string) ([]filetree.Entry, error) { cancel(); return nil, ctx.Err() }, nil)
	_, _, err := sandboxFor("ask, then hang").Plan(ctx, analysis.Request{Head: tree})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAFaultInTheSettingsKeepsItsType(t *testing.T) {
	_, _, err := sandboxFor("settings").Plan(t.Context(), analysis.Request{})
	assert.Equal(t, &config.Error{File: "f", Line: 3, Message: "bad"}, err)
}

func TestTheChildHasNoSecretAndOpensNoFile(t *testing.T) {
	t.Setenv("DTPLAN_WEBHOOK_SECRET", "hunter2")
	plan, _, err := sandboxFor("look around").Plan(t.Context(), analysis.Request{Paths: []string{"sandbox_test.go"}})
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprint(plan.Notes), "hunter2")
	if runtime.GOOS == "linux" {
		assert.Contains(t, fmt.Sprint(plan.Notes), "too many open files")
	}
}
