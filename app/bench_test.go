package app

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/app/internal/pgtest"
	"github.com/org/dtplan-action/internal/githubtest"
)

// BenchmarkDeliveries pushes to 50 pull requests of 5 installations, while the server plans as fast as it can.
// Give it a count, as in -benchtime 4000x.
func BenchmarkDeliveries(b *testing.B) {
	program := buildProgram(b)
	loads := []struct {
		name string
		send func(b *testing.B, server *replica, idleURL string, push func() hook)
	}{{"paced", paced}, {"flat-out", flatOut}}
	// A server that does nothing is the floor: it shows the machine's and the senders' own share.
	idle := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusAccepted)
	}))
	defer idle.Close()
	for _, database := range []string{"sqlite", "postgres"} {
		for _, load := range loads {
			b.Run(database+"/"+load.name, func(b *testing.B) {
				address := scratchDatabase(b)
				if database == "postgres" {
					address = pgtest.Start(b, "fsync=on")
				}
				w := newWorld(b, githubtest.NewUnchecked(b), address)
				push, server := pusher(w), startProgram(w, program)
				server.settle()
				load.send(b, server, idle.URL, push)
				server.settle()
				reportMemory(b, server)
			})
		}
	}
}

// startProgram runs the real program, with its default limit on a parser's memory.
func startProgram(w *world, program string) *replica {
	w.program = program
	return w.start("DTPLAN_PLAN_MEMORY_MB=")
}

// pusher returns a function that pushes to the next pull request.
func pusher(w *world) func() hook {
	var repos []*githubtest.Repo
	var pulls []*githubtest.Pull
	for i := range 50 {
		repos = append(repos, w.install(fmt.Sprint("acme/repo", i), int64(10+i%5)))
		pulls = append(pulls, openRisky(repos[i], githubtest.Pull{}))
	}
	// GitHub's own payloads have some 25 kB, most of it addresses.
	padding := map[string]string{}
	for i := range 250 {
		padding[fmt.Sprint("field_url_", i)] = "https://github.test/" + strings.Repeat("x", 55)
	}
	encoded, err := json.Marshal(padding)
	require.NoError(w.t, err)
	turn := 0
	return func() hook {
		turn = (turn + 1) % len(pulls)
		pull := pulls[turn]
		pull.Push(repos[turn].Commit(pull.Head, files{"hub/hub.go": riskyHub + "// " + w.guid() + "\n"}))
		return hook{w.guid(), "pull_request", fmt.Appendf(nil, `{"padding": %s, %s`, encoded, pull.Event("synchronize")[1:])}
	}
}

// paced sends 200 a second whatever the server does, and counts from when each was due.
// The idle server gets each request at the same moment.
func paced(b *testing.B, server *replica, idleURL string, push func() hook) {
	waits := map[string][]time.Duration{server.url: make([]time.Duration, b.N), idleURL: make([]time.Duration, b.N)}
	var senders sync.WaitGroup
	start := time.Now()
	for i := range b.N {
		h, due := push(), start.Add(time.Duration(i)*time.Second/200)
		time.Sleep(time.Until(due))
		for url, took := range waits {
			senders.Go(func() {
				assert.Equal(b, http.StatusAccepted, server.post(url, h, server.app.WebhookSecret))
				took[i] = time.Since(due)
			})
		}
	}
	senders.Wait()
	percentile := func(url string, p int) float64 {
		return slices.Sorted(slices.Values(waits[url]))[b.N*p/100].Seconds() * 1000
	}
	for _, p := range []int{50, 99} {
		b.ReportMetric(percentile(server.url, p)/percentile(idleURL, p), fmt.Sprint("x-idle-server-at-p", p))
		b.ReportMetric(percentile(server.url, p), fmt.Sprint("ms-at-p", p))
	}
}

// flatOut has 32 senders that never pause give the same deliveries to the idle server, and then to the real one.
func flatOut(b *testing.B, server *replica, idleURL string, push func() hook) {
	var all []hook
	for range b.N {
		all = append(all, push())
	}
	seconds := func(url string) float64 {
		hooks, start := make(chan hook), time.Now()
		var senders sync.WaitGroup
		for range 32 {
			senders.Go(func() {
				for h := range hooks {
					assert.Equal(b, http.StatusAccepted, server.post(url, h, server.app.WebhookSecret))
				}
			})
		}
		for _, h := range all {
			hooks <- h
		}
		close(hooks)
		senders.Wait()
		return time.Since(start).Seconds()
	}
	floor, took := seconds(idleURL), seconds(server.url)
	b.ReportMetric(took/floor, "x-idle-server")
	b.ReportMetric(float64(b.N)/took, "deliveries/s")
}

func reportMemory(b *testing.B, server *replica) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.cmd.Process.Pid))
	if err != nil {
		return
	}
	var kilobytes float64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &kilobytes)
	require.NoError(b, err)
	b.ReportMetric(kilobytes*1024/1e6, "server-MB")
	if parsers := server.metric("dtplan_parser_memory_bytes_count"); parsers > 0 {
		b.ReportMetric(server.metric("dtplan_parser_memory_bytes_sum")/parsers/1e6, "parser-MB")
	}
}

// BenchmarkRepository plans the last commits of the git repository that DTPLAN_BENCH_REPO names, each as a pull request
// of a repository that the server has not seen, and then the whole project.
func BenchmarkRepository(b *testing.B) {
	dir := os.Getenv("DTPLAN_BENCH_REPO")
	if dir == "" {
		b.Skip("set DTPLAN_BENCH_REPO to a git repository")
	}
	w := newWorld(b, githubtest.NewUnchecked(b), scratchDatabase(b))
	server := startProgram(w, buildProgram(b))
	requests := func(event string, payload []byte) float64 {
		before := len(w.github.Requests("/repos/"))
		server.send(event, payload)
		return float64(len(w.github.Requests("/repos/")) - before)
	}
	var counts []float64
	var pull *githubtest.Pull
	commits, err := exec.Command("git", "-C", dir, "rev-list", "--first-parent", "--min-parents=1", fmt.Sprint("-n", b.N), "HEAD").Output()
	require.NoError(b, err)
	require.NotEmpty(b, commits, "%s has only one commit", dir)
	for i := strings.Count(string(commits), "\n"); i > 0; i-- {
		repo := w.install(fmt.Sprint("acme/real", i), 1)
		base := githubtest.Commit{SHA: strings.Repeat("a", 40), Files: filesAt(b, dir, fmt.Sprint("HEAD~", i))}
		head := githubtest.Commit{SHA: strings.Repeat("b", 40), Files: filesAt(b, dir, fmt.Sprint("HEAD~", i-1)), Parents: []string{base.SHA}}
		repo.Add(base)
		repo.Add(head)
		w.github.Locked(func() { repo.Branches["main"] = base.SHA })
		pull = repo.Open(githubtest.Pull{Head: head.SHA})
		counts = append(counts, requests("pull_request", pull.Event("opened")))
		require.NotEqual(b, "Not planned", repo.Checks(head.SHA)[0].Output.Title)
	}
	slices.Sort(counts)
	b.ReportMetric(counts[len(counts)/2], "requests/median-plan")
	b.ReportMetric(slices.Max(counts), "requests/largest-plan")
	reportMemory(b, server)

	before := server.metric("dtplan_parser_memory_bytes_sum")
	b.ReportMetric(requests("issue_comment", pull.Comment("maintainer", "/plan project").Event("created")), "requests/project")
	b.ReportMetric((server.metric("dtplan_parser_memory_bytes_sum")-before)/1e6, "project-parser-MB")
	w.only(pull, "project-plan")
}

func filesAt(b *testing.B, dir, revision string) files {
	packed, err := exec.Command("git", "-C", dir, "archive", revision).Output()
	require.NoError(b, err, "git archive %s in %s", revision, dir)
	all, archive := files{}, tar.NewReader(bytes.NewReader(packed))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(b, err)
		if header.Typeflag == tar.TypeReg {
			content, err := io.ReadAll(archive)
			require.NoError(b, err)
			all[header.Name] = string(content)
		}
	}
}

// BenchmarkRequests counts the requests for one plan, with its comment and check run, in a repository of 1,000 files.
func BenchmarkRequests(b *testing.B) {
	w := newWorld(b, githubtest.NewUnchecked(b), scratchDatabase(b))
	server, many := startProgram(w, buildProgram(b)), files{}
	for i := range 1000 {
		dir := []string{"hub", fmt.Sprint("pkg", i/20)}[min(i/20, 1)]
		many[fmt.Sprintf("%s/f%d.go", dir, i)] = fmt.Sprintf("package %s\n\nfunc f%d() {}\n", dir, i)
	}
	counts := map[string]int{}
	count := func(name string, event []byte) {
		before := len(w.github.Requests("/repos/"))
		server.send("pull_request", event)
		counts[name] += len(w.github.Requests("/repos/")) - before
	}
	for i := range b.N {
		repo := w.install(fmt.Sprint("acme/large", i), 1)
		base := repo.Commit(repo.Branches["main"], many)
		w.github.Locked(func() { repo.Branches["main"] = base })
		pull := openRisky(repo, githubtest.Pull{})
		count("requests/first-plan", pull.Event("opened"))
		pull.Push(repo.Commit(pull.Head, files{"hub/hub.go": riskyHub + "// Reworded.\n"}))
		count("requests/next-push", pull.Event("synchronize"))
		count("requests/quiet-pull", repo.Open(githubtest.Pull{Head: repo.Commit(base, files{"README.md": "# The hub\n"})}).Event("opened"))
	}
	for name, sum := range counts {
		b.ReportMetric(float64(sum)/float64(b.N), name)
	}
	reportMemory(b, server)
}
