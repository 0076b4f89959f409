// Package setup proposes the workflows that bring dtplan into a repository. It writes nothing itself.
package setup

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/org/dtplan-action/internal/config"
)

const (
	actionRef   = "org/dtplan-action@v1"
	uploadRef   = "actions/upload-artifact@v7"
	downloadRef = "actions/download-artifact@v8"
	workflowDir = ".github/workflows"

	planFile, planName = workflowDir + "/dtplan.yml", "dtplan"
	testFile, testName = workflowDir + "/dtplan-test.yml", "Tests"
	reportFile         = workflowDir + "/dtplan-report.yml"

	traceable = "go test, pytest, jest, vitest or cargo test"
)

// Proposal is what a repository needs.
type Proposal struct {
	Languages []string
	// Files may exist already, and must then be left alone.
	Files []File
	// Patch is a unified diff that makes existing test steps use the Action, or empty.
	Patch string
	// Notes holds sentences on what is left to the user.
	Notes []string

	pins pins
}

// File is a workflow to write.
type File struct {
	Path, Text string
	// Purpose completes "It ...".
	Purpose string
}

// Options is what the user has chosen.
type Options struct {
	// App means that the GitHub App does the planning and posting, so only tests need a workflow.
	App bool
	// Model is PROVIDER/NAME or empty, and ModelURL its address if that is not the provider's own.
	Model, ModelURL string
}

// Propose looks at a repository.
func Propose(tree fs.FS, options Options) (Proposal, error) {
	settings, err := config.Load(tree)
	if err != nil {
		return Proposal{}, err
	}
	var p Proposal
	var jobs []testJob
	p.Languages, jobs = detect(tree, settings)
	existing := p.readWorkflows(tree)
	p.pins = findPins(existing)
	watched := p.patchTests(existing, options.App)
	sources := existing
	switch {
	case slices.ContainsFunc(existing, func(w *workflow) bool { return len(w.tests) > 0 }):
		if p.Patch != "" && len(jobs) == 0 {
			p.note("No sign of %s was found. Tests of another framework cannot be traced, and do not need the patch.", traceable)
		}
	case len(jobs) > 0:
		watched = append(watched, testName)
		p.add(testFile, "test.yml", "runs the tests with a read-only token, and traces what fails; its steps are inferred, so check them", map[string]any{"Name": testName, "Jobs": jobs, "Issues": settings.TrackingIssues})
		if inferred, err := parseWorkflow(testFile, p.Files[0].Text); err == nil {
			inferred.findTests()
			sources = []*workflow{inferred}
		}
	default:
		p.note("No tests of %s were found, so nothing is traced.", traceable)
	}
	confirms := ""
	if jobs := p.confirmJobs(sources, options.App); jobs != "" {
		confirms = confirmFile
		p.add(confirmFile, "confirm.yml", "runs the plan's tests with the test jobs' services and set-up, read-only and with no secret",
			map[string]any{"Name": confirmName, "App": options.App, "Jobs": jobs})
		p.checkConfirm(existing, options.App)
	}
	if !options.App {
		p.add(planFile, "plan.yml", "plans each pull request", map[string]any{"Name": planName, "Options": options, "Confirms": confirms, "Artifact": planArtifact})
		p.add(reportFile, "report.yml", "posts for forks and read-only jobs, and answers commands, once it is on the default branch",
			map[string]any{"Watched": append([]string{planName}, watched...), "Plan": planName, "Confirms": confirms, "Options": options, "Issues": settings.TrackingIssues})
		p.checkWatched(existing, watched)
		p.checkModel(existing, options.Model)
	}
	p.checkPins()
	return p, nil
}

func (p *Proposal) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); note != "" && !slices.Contains(p.Notes, note) {
		p.Notes = append(p.Notes, note)
	}
}

// patchTests fills in the patch, and returns the names of the workflows whose results are to be posted.
func (p *Proposal) patchTests(existing []*workflow, app bool) (watched []string) {
	for _, w := range existing {
		for _, top := range w.pullRequestRuns() {
			if len(w.tests) > 0 && !slices.Contains(watched, top.name) {
				watched = append(watched, top.name)
			}
		}
		patch, notes := w.patch(app, p.pins)
		p.Patch += patch
		for _, note := range notes {
			p.note("%s", note)
		}
	}
	if slices.ContainsFunc(p.Notes, func(note string) bool { return strings.Contains(note, notWrapped) }) && len(watched) > 0 {
		p.note("When a job that is not wrapped fails on a pull request, its failed tests are still read from its log and posted, without a cause.")
	}
	return watched
}

// checkWatched tells what an earlier reporting workflow, which is never overwritten, has come to lack.
func (p *Proposal) checkWatched(existing []*workflow, watched []string) {
	for _, w := range existing {
		if w.path != reportFile {
			continue
		}
		for _, name := range watched {
			if !slices.Contains(words(child(w.root, "on", "workflow_run", "workflows")), literalPattern(name)) {
				p.note("%s: add %s to on.workflow_run.workflows, or its failures are not posted.", w.path, scalar(literalPattern(name)))
			}
		}
	}
}

// checkModel tells what is left to do before a model reads a change.
func (p *Proposal) checkModel(existing []*workflow, model string) {
	if model == "" {
		return
	}
	for _, w := range existing {
		if (w.path == planFile || w.path == reportFile) && !strings.Contains(w.text, "model: "+scalar(model)) {
			p.note("%s does not name this model. Delete it and run this command again, or give its step the inputs model and model-key.", w.path)
		}
	}
	p.note("Save the model's key as the repository's secret DTPLAN_MODEL_KEY. Each pull request's diff, and the code around it, will be sent to %s.", model)
}

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Delims("[[", "]]").Funcs(template.FuncMap{
	"action": func() string { return actionRef }, "upload": func() string { return uploadRef }, "download": func() string { return downloadRef },
	"scalar": scalar, "pattern": literalPattern,
}).ParseFS(templateFiles, "templates/*"))

func execute(name string, data any) string {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return text.String()
}

func (p *Proposal) add(path, name, purpose string, data map[string]any) {
	p.Files = append(p.Files, File{Path: path, Text: p.pins.apply(execute(name, data)), Purpose: purpose})
}

var plainScalar = regexp.MustCompile(`^[A-Za-z][\w./-]*(?: [\w./=-]+)*$`)

// scalar spells text as one YAML string.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !slices.Contains([]string{"true", "false", "null"}, strings.ToLower(text)) {
		return text
	}
	// Go's escapes are all YAML's too.
	return fmt.Sprintf("%q", text)
}

var patternCharacter = regexp.MustCompile(`[*?+!\[\]\\]`)

// literalPattern escapes a workflow's name for a list in which GitHub reads patterns.
func literalPattern(name string) string { return patternCharacter.ReplaceAllString(name, `\$0`) }
