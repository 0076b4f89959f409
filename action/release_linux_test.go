package action

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/testtool"
)

// release is a copy of the Action without its Go source, and a server for its archives.
type release struct {
	t            *testing.T
	action, dist string
	url          string
	downloads    atomic.Int32
}

const archiveName = "dtplan_1.2.3_linux_" + runtime.GOARCH + ".tar.gz"

func newRelease(t *testing.T) *release {
	t.Parallel()
	testtool.Need(t, "curl")
	testtool.Need(t, "shasum")
	r := &release{t: t, action: t.TempDir(), dist: t.TempDir()}
	write(t, r.action, files{"action/run.sh": read(t, "run.sh")})
	for _, args := range [][]string{{"init", "--quiet", "--template="}, {"add", "."}, {"commit", "--quiet", "--message=Start"}} {
		r.git(args...)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/owner/name/releases/download/v1.2.3/{file}", func(w http.ResponseWriter, request *http.Request) {
		http.Redirect(w, request, "/assets/"+request.PathValue("file"), http.StatusFound)
	})
	routes.HandleFunc("/assets/{file}", func(w http.ResponseWriter, request *http.Request) {
		r.downloads.Add(1)
		http.ServeFile(w, request, filepath.Join(r.dist, request.PathValue("file")))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	r.url = server.URL + "/owner/name"
	return r
}

func (r *release) git(args ...string) string { return gitIn(r.t, r.action, "", args...) }

func execute(t *testing.T, dir string, env []string, args ...string) (string, int) {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(append(cleanEnv(), "no_proxy=127.0.0.1"), env...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (r *release) script(name string, args ...string) (string, int) {
	path, err := filepath.Abs("../scripts/" + name)
	require.NoError(r.t, err)
	return execute(r.t, r.action, []string{"DTPLAN_BUILD_FLAGS="}, append([]string{path}, args...)...)
}

func (r *release) publish() {
	out, status := r.script("release-tag", "v1.2.3", r.dist, r.url)
	require.Zero(r.t, status, out)
	r.git("checkout", "--quiet", "v1")
}

// pack stands in for the real archive, with a shell script for a binary.
func (r *release) pack(name, script string) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	script = "#!/bin/sh\n[ \"$1\" = version ] && exit\n" + script
	require.NoError(r.t, archive.WriteHeader(&tar.Header{Name: "dtplan", Mode: 0o755, Size: int64(len(script))}))
	_, err := archive.Write([]byte(script))
	require.NoError(r.t, errors.Join(err, archive.Close(), zipped.Close()))
	write(r.t, r.dist, files{name: packed.String()})
}

func (r *release) step(temp string, env ...string) (string, int) {
	arch := map[string]string{"amd64": "X64", "arm64": "ARM64"}[runtime.GOARCH]
	env = append([]string{"RUNNER_OS=Linux", "RUNNER_ARCH=" + arch, "RUNNER_TEMP=" + temp}, env...)
	return execute(r.t, temp, env, "bash", filepath.Join(r.action, "action/run.sh"))
}

func TestTheActionDownloadsARealArchiveThatPlansAndTraces(t *testing.T) {
	r := newRelease(t)
	out, status := r.script("release-archive", "v1.2.3", r.dist)
	require.Zero(t, status, out)
	r.publish()
	notices, _ := execute(t, r.dist, nil, "tar", "-xzOf", archiveName, "THIRD-PARTY-LICENSES")
	assert.Contains(t, notices, "==== github.com/google/go-github/v62 ====")
	out, status = execute(t, r.dist, nil, "shasum", "--check", "--ignore-missing", "checksums.txt")
	assert.Zero(t, status, out)

	temp := t.TempDir()
	p := newProject(t, files{"go.mod": hub["go.mod"], "hub/hub.go": safeHub, "shop_test.go": pollutedShop["shop_test.go"]}, riskyHub)
	env := p.environment(job{}, temp)
	out, status = r.step(temp, env...)
	assert.Zero(t, status, out)
	assert.Contains(t, out, "dtplan v1.2.3")
	assert.Contains(t, p.only(), "hub.go#L16")

	out, status = r.step(temp, append(env, "INPUT_RUN=go test -vet=off .", "INPUT_BUDGET=1h")...)
	assert.Equal(t, 1, status, out)
	assert.Contains(t, out, "TestQuiet is flaky")
	assert.EqualValues(t, 1, r.downloads.Load(), "once in a job")
}

func TestWithoutAGoodArchiveTheActionIsBuilt(t *testing.T) {
	for name, c := range map[string]struct {
		spoil   func(*release)
		env     string
		warning string
	}{
		"replaced":         {func(r *release) { r.pack(archiveName, "echo tampered") }, "A=", "does not have the checksum"},
		"gone":             {func(r *release) { _ = os.Remove(filepath.Join(r.dist, archiveName)) }, "A=", "could not be downloaded"},
		"another platform": {func(*release) {}, "RUNNER_ARCH=ARM", ""},
		"not a release":    {func(r *release) { r.git("checkout", "--quiet", "v1^") }, "A=", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRelease(t)
			r.pack(archiveName, "echo downloaded it")
			r.publish()
			c.spoil(r)
			// The real build is tested under act.
			tools := t.TempDir()
			write(t, tools, files{"go.txt": "#!/bin/sh\n[ $1 = version ] && exec echo go1.26\nwhile [ $1 != -o ]; do shift; done\n" +
				"mkdir -p \"$(dirname \"$2\")\"; printf '#!/bin/sh\\necho built it' >\"$2\"; chmod +x \"$2\"\n"})
			// A copy made by another process cannot be open for writing in one of our children.
			execute(t, tools, nil, "install", "go.txt", "go")
			out, status := r.step(t.TempDir(), c.env, "PATH="+tools+":"+os.Getenv("PATH"))
			assert.Zero(t, status)
			assert.Contains(t, out, "built it")
			assert.NotRegexp(t, "tampered|downloaded it", out)
			assert.Contains(t, out, c.warning)
			assert.Equal(t, c.warning != "", strings.Contains(out, "::warning"))
		})
	}
}

func TestWithNoDtplanAtAllOnlyTheTestsDecide(t *testing.T) {
	r := newRelease(t)
	for _, c := range []struct {
		env    []string
		status int
	}{
		{nil, 0},
		{[]string{"INPUT_RUN=exit 9", "INPUT_FROM=test.log"}, 0},
		{[]string{"INPUT_RUN=exit 9", "INPUT_MODE=Confirm"}, 0},
		{[]string{"INPUT_RUN=exit 9"}, 9},
		{[]string{`INPUT_RUN=test -z "$INPUT_GITHUB_TOKEN"`, "INPUT_GITHUB_TOKEN=secret"}, 0},
		{[]string{"INPUT_RUN=true", "GITHUB_EVENT_NAME=issue_comment"}, 2},
		{[]string{"INPUT_RUN=true", "GITHUB_EVENT_NAME=pull_request", "GITHUB_RUN_ATTEMPT=2", "GITHUB_TRIGGERING_ACTOR=github-actions[bot]"}, 1},
	} {
		out, status := r.step(t.TempDir(), c.env...)
		assert.Equal(t, c.status, status, "%v: %s", c.env, out)
		assert.Contains(t, out, "::warning title=dtplan::dtplan could not be installed")
	}
}

func TestACrashFailsOnlyAStepThatRunsTests(t *testing.T) {
	r := newRelease(t)
	r.pack(archiveName, "exit $STATUS")
	r.publish()
	temp := t.TempDir()
	out, status := r.step(temp, "STATUS=137")
	assert.Zero(t, status)
	assert.Contains(t, out, "::warning title=dtplan::dtplan ended with status 137")
	_, status = r.step(temp, "STATUS=2")
	assert.Equal(t, 2, status, "a mistake in the workflow")
	_, status = r.step(temp, "STATUS=137", "INPUT_RUN=make test")
	assert.Equal(t, 137, status)
}

func TestTheMajorTagFollowsTheNewestRelease(t *testing.T) {
	r := newRelease(t)
	start := r.git("rev-parse", "HEAD")
	for _, c := range []struct{ version, major string }{
		{"v1.9.0", "v1.9.0"}, {"v1.10.0", "v1.10.0"}, {"v1.9.1", "v1.10.0"}, {"v1.11.0-rc.1", "v1.10.0"}, {"v2.0.0", "v1.10.0"},
	} {
		r.pack("dtplan_"+c.version[1:]+"_linux_amd64.tar.gz", "")
		out, status := r.script("release-tag", c.version, r.dist, r.url)
		require.Zero(t, status, out)
		assert.Equal(t, r.git("rev-parse", c.major), r.git("rev-parse", "v1"), c.version)
	}
	assert.Equal(t, start, r.git("rev-parse", "HEAD"))
	assert.Empty(t, r.git("status", "--porcelain"))
	for _, version := range []string{"v1.9.0", "1.12", "v3.0.0"} {
		_, status := r.script("release-tag", version, r.dist, r.url)
		assert.NotZero(t, status, version)
	}
}
