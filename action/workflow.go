package action

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/redact"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// workflow speaks the runner's protocol: inputs, outputs, the job summary and annotations.
// It is the part that github.com/sethvargo/go-githubactions could replace.
type workflow struct {
	environ []string
	stdout  io.Writer
	// secrets are hidden in all that the step says or saves. A trace adds those that it comes upon.
	secrets *redact.Secrets

	mu sync.Mutex
}

func newWorkflow(environ []string, stdout io.Writer) *workflow {
	w := &workflow{environ: environ, stdout: stdout, secrets: redact.New(environ)}
	w.secrets.AddCommand(w.input("run"))
	return w
}

func (w *workflow) getenv(name string) string { return proc.Getenv(w.environ, name) }

func (w *workflow) number(name string) int64 {
	n, _ := strconv.ParseInt(w.getenv(name), 10, 64)
	return n
}

func (w *workflow) serverURL() string {
	return strings.TrimRight(cmp.Or(w.getenv("GITHUB_SERVER_URL"), "https://github.com"), "/")
}

// input reads INPUT_NAME with hyphens, as the runner spells it, or with underscores, which every shell passes on.
func (w *workflow) input(name string) string {
	variable := "INPUT_" + strings.ToUpper(name)
	return strings.TrimSpace(cmp.Or(w.getenv(variable), w.getenv(strings.ReplaceAll(variable, "-", "_"))))
}

// inWorkspace resolves a path that an input gives.
func (w *workflow) inWorkspace(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(cmp.Or(w.getenv("GITHUB_WORKSPACE"), "."), path)
}

// The runner obeys "::" after any leading space, and "##[" anywhere in a line.
var commandStart = regexp.MustCompile(`(?m)^[\s\p{Z}]*::|##\[`)

func (w *workflow) log(text string) { w.logExactly(w.secrets.Text(text)) }

// logExactly is for a line that is read back from the log. Like any text it may quote anybody, so it is printed in a way
// that the runner takes for no command.
func (w *workflow) logExactly(text string) {
	w.print(commandStart.ReplaceAllStringFunc(strings.TrimRight(render.LogText(text), "\n"), func(start string) string {
		return start[:len(start)-1] + " " + start[len(start)-1:]
	}))
}

func (w *workflow) print(line string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	fmt.Fprintln(w.stdout, line)
}

// annotation is a message on the run's page and, with a file, beside that line of the diff.
type annotation struct {
	// level is "notice", "warning" or "error".
	level, file    string
	line           int
	title, message string
}

// maxAnnotations is how many of one level the runner shows for a step.
const maxAnnotations = 10

var (
	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func (w *workflow) annotate(a annotation) {
	a.title, a.message = w.secrets.Text(a.title), w.secrets.Text(a.message)
	properties := "title=" + propertyEscapes.Replace(report.Clip(render.LogText(cmp.Or(a.title, "dtplan")), 250))
	if a.file != "" {
		properties = fmt.Sprintf("file=%s,line=%d,%s", propertyEscapes.Replace(render.LogText(a.file)), max(a.line, 1), properties)
	}
	w.print(fmt.Sprintf("::%s %s::%s", a.level, properties, messageEscapes.Replace(report.Clip(render.LogText(a.message), 4000))))
}

func (w *workflow) warn(message string) { w.annotate(annotation{level: "warning", message: message}) }

func (w *workflow) output(name, value string) {
	if !strings.ContainsAny(value, "\r\n") {
		w.appendTo("GITHUB_OUTPUT", name+"="+value+"\n")
		return
	}
	// The file has no escapes, so the delimiter must be one that the value cannot foresee.
	w.appendTo("GITHUB_OUTPUT", fmt.Sprintf("%s<<%s\n%s\n%[2]s\n", name, rand.Text(), value))
}

// maxSummary is under the size at which the runner drops a step's whole summary, with room for a second report.
const maxSummary = 900_000

// summarize adds the first of the versions that fits to the job summary.
func (w *workflow) summarize(versions ...string) {
	for _, markdown := range versions {
		if len(markdown) <= maxSummary {
			w.appendTo("GITHUB_STEP_SUMMARY", markdown+"\n")
			return
		}
	}
}

func (w *workflow) appendTo(variable, text string) {
	path := w.getenv(variable)
	if path == "" {
		return
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		w.warn(fmt.Sprintf("writing %s: %v", variable, err))
	}
}

// tempDir makes a folder outside the checkout, which the runner removes when the job ends.
func (w *workflow) tempDir() (string, error) {
	return os.MkdirTemp(w.getenv("RUNNER_TEMP"), "dtplan-")
}

// save writes a file for later steps, and gives its path as an output.
func (w *workflow) save(output, name string, data []byte) error {
	dir, err := w.tempDir()
	if err != nil {
		return err
	}
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		return err
	}
	w.output(output, path)
	return nil
}
