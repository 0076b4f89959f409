package app

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/org/dtplan-action/internal/testtool"
)

// browser drives headless Chromium through WebDriver.
type browser struct {
	t   *testing.T
	url string
}

type object = map[string]any

func newBrowser(t *testing.T) *browser {
	chromium := testtool.Need(t, "chromium")
	// Left to itself, it picks a port that is free for IPv6, and gives up if that is taken for IPv4.
	driver := exec.Command(testtool.Need(t, "chromedriver"), fmt.Sprint("--port=", testtool.Port(t)))
	output, err := driver.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, driver.Start())
	t.Cleanup(func() {
		_ = driver.Process.Kill()
		_ = driver.Wait()
	})
	b, started := &browser{t: t}, regexp.MustCompile(`successfully on port (\d+)`)
	for lines := bufio.NewScanner(output); b.url == "" && lines.Scan(); {
		if match := started.FindStringSubmatch(lines.Text()); match != nil {
			b.url = "http://127.0.0.1:" + match[1] + "/session"
		}
	}
	require.NotEmpty(t, b.url, "chromedriver did not start")
	go io.Copy(io.Discard, output) //nolint:errcheck // It only keeps the pipe from filling.

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
	}
	if os.Geteuid() == 0 {
		// Chromium does not start as root otherwise.
		args = append(args, "--no-sandbox")
	}
	var session struct{ SessionID string }
	b.call(http.MethodPost, "", object{"capabilities": object{"alwaysMatch": object{
		"goog:chromeOptions": object{"binary": chromium, "args": args}, "timeouts": object{"implicit": 120_000},
	}}}, &session)
	b.url += "/" + session.SessionID
	t.Cleanup(func() { b.call(http.MethodDelete, "", nil, nil) })
	return b
}

func (b *browser) call(method, path string, body object, value any) {
	b.t.Helper()
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body)
	}
	request, err := http.NewRequest(method, b.url+path, bytes.NewReader(encoded))
	require.NoError(b.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	require.Equal(b.t, http.StatusOK, response.StatusCode, "%s", answer)
	require.NoError(b.t, json.Unmarshal(answer, &struct{ Value any }{value}))
}

func (b *browser) open(url string) { b.call(http.MethodPost, "/url", object{"url": url}, nil) }

// find waits for an element, and returns its path.
func (b *browser) find(xpath string) string {
	b.t.Helper()
	var element map[string]string
	b.call(http.MethodPost, "/element", object{"using": "xpath", "value": xpath}, &element)
	return "/element/" + element["element-6066-11e4-a52e-4f735466cecf"]
}

func (b *browser) sees(text string) {
	b.t.Helper()
	b.find(`//main[contains(., "` + text + `")]`)
}

func (b *browser) fill(label, text string) {
	input := b.find(`//label[starts-with(normalize-space(), "` + label + `")]/input`)
	b.call(http.MethodPost, input+"/clear", object{}, nil)
	b.call(http.MethodPost, input+"/value", object{"text": text}, nil)
}

func (b *browser) press(button string) {
	b.call(http.MethodPost, b.find(`//button[. = "`+button+`"]`)+"/click", object{}, nil)
}
