package app

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestMain makes the test binary the server too, so that tests can kill it.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "serve" {
		os.Exit(m.Run())
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	if os.Getenv("TEST_SERVER") != "" {
		// A test that times out leaves no server behind.
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			stop()
		}()
	}
	err := Main(ctx, Process{Addr: "127.0.0.1:0", Args: []string{"serve"}, Getenv: os.Getenv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// buildProgram builds dtplan as users get it. Without the race detector, it takes a load at a fraction of the cost.
func buildProgram(t testing.TB) string {
	program := filepath.Join(t.TempDir(), "dtplan")
	out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", program, "../cmd/dtplan").CombinedOutput()
	require.NoError(t, err, "%s", out)
	return program
}

// replica is a server in a process of its own.
type replica struct {
	*world
	url     string
	cmd     *exec.Cmd
	console *bufio.Scanner
	ended   chan struct{}
	waited  sync.Once

	mu    sync.Mutex
	lines []string
}

// start runs a server with the world's settings and further ones, as NAME=VALUE.
func (w *world) start(settings ...string) *replica {
	w.t.Helper()
	r := &replica{world: w, cmd: exec.Command(os.Args[0], "serve"), ended: make(chan struct{})}
	if w.program != "" {
		r.cmd = exec.Command(w.program, "serve", "--addr", "127.0.0.1:0")
	}
	r.cmd.Env = append([]string{
		"TEST_SERVER=1", "GORACE=atexit_sleep_ms=0", "DTPLAN_RETRY_DELAY=5ms", "DTPLAN_PLAN_TIME=10m", "DTPLAN_PLAN_MEMORY_MB=4000",
		"DTPLAN_DATABASE=" + w.database, "DTPLAN_GITHUB_API_URL=" + w.github.URL, "DTPLAN_GITHUB_URL=" + w.app.WebURL(),
		fmt.Sprint("DTPLAN_APP_ID=", w.app.ID), "DTPLAN_PRIVATE_KEY=" + w.app.Key, "DTPLAN_WEBHOOK_SECRET=" + w.app.WebhookSecret,
	}, settings...)
	_, err := r.cmd.StdinPipe()
	require.NoError(w.t, err)
	console, err := r.cmd.StdoutPipe()
	require.NoError(w.t, err)
	r.console = bufio.NewScanner(console)
	log, err := r.cmd.StderrPipe()
	require.NoError(w.t, err)
	require.NoError(w.t, r.cmd.Start())
	w.t.Cleanup(func() {
		r.stop()
		if w.t.Failed() {
			w.t.Log("the end of the server's log:\n" + strings.Join(r.lines[max(0, len(r.lines)-40):], "\n"))
		}
	})

	listening := make(chan string, 1)
	go r.follow(log, listening)
	select {
	case address := <-listening:
		r.url = "http://" + address
	case <-r.ended:
		w.t.Fatal("the server did not start")
	}
	return r
}

func (r *replica) follow(log io.Reader, listening chan<- string) {
	defer r.stir()
	defer close(r.ended)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		var line struct{ Msg, Address string }
		assert.NoError(r.t, json.Unmarshal(lines.Bytes(), &line), "a line of the log is not JSON: %s", lines.Text())
		assert.NotRegexp(r.t, "stand-in-token|stand-in-webhook-secret|signature=secret|PRIVATE KEY", lines.Text())
		r.mu.Lock()
		r.lines = append(r.lines, lines.Text())
		r.mu.Unlock()
		if line.Msg == "listening" {
			listening <- line.Address
		}
		r.stir()
	}
}

func (r *replica) log() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.lines, "\n")
}

func (r *replica) end(signal os.Signal) (err error) {
	r.waited.Do(func() {
		_ = r.cmd.Process.Signal(signal)
		<-r.ended
		err = r.cmd.Wait()
	})
	return err
}

func (r *replica) stop() { assert.NoError(r.t, r.end(syscall.SIGTERM)) }
func (r *replica) kill() { assert.ErrorContains(r.t, r.end(syscall.SIGKILL), "killed") }

func (r *replica) get(path string) (status int, body string) {
	response, err := http.Get(r.url + path)
	require.NoError(r.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return response.StatusCode, string(text)
}

// metric adds up the series that match a regular expression.
func (r *replica) metric(series string) (sum float64) {
	_, page := r.get("/metrics")
	for _, match := range regexp.MustCompile(`(?m)^(?:`+series+`)(?:\{.*\})? (\S+)$`).FindAllStringSubmatch(page, -1) {
		value, err := strconv.ParseFloat(match[1], 64)
		require.NoError(r.t, err)
		sum += value
	}
	return sum
}

// until asks again whenever a server has logged something, which it does after each task.
func (r *replica) until(holds func() bool) {
	for !holds() {
		select {
		case <-r.stirred:
		case <-r.ended:
			r.t.Fatal("the server ended")
		}
	}
}

// settle waits until no replica has work left.
func (r *replica) settle() {
	r.until(func() bool { return r.metric("dtplan_queue_tasks") == 0 })
}

// send delivers an event, and waits until it has been handled.
func (r *replica) send(event string, payload []byte) {
	r.t.Helper()
	require.Equal(r.t, http.StatusAccepted, r.deliver(event, payload))
	r.settle()
}

func (r *replica) deliver(event string, payload []byte) int {
	return r.post(r.url, hook{r.guid(), event, payload}, r.app.WebhookSecret)
}
