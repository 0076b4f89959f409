package setup

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/github"
)

const followInstead = `; save its output, and follow it with the Action's input "from"`

var (
	// portable is one command that means the same to every shell, PowerShell included.
	portable = regexp.MustCompile(`^[\w ./:=,@+-]*\n*$`)
	// A runner's labels may say that it has bash as its default. GitHub's own Windows runners at least have bash.
	unixRunner    = regexp.MustCompile(`(?i)ubuntu|linux|macos`)
	hostedWindows = regexp.MustCompile(`^windows-(?:latest|\d+)(?:-arm)?$`)
	// These public images have bash, in any but their smallest variants.
	imageWithBash = regexp.MustCompile(`^(?:(?:docker\.io/|public\.ecr\.aws/docker/)?(?:library/)?(?:golang|node|python|pypy|rust|ubuntu|debian|buildpack-deps|fedora|rockylinux|almalinux|amazonlinux)|` +
		`mcr\.microsoft\.com/playwright)(?:[:@]|$)`)
	usesSecret = regexp.MustCompile(`\$\{\{[^}]*\bsecrets\b`)
)

// obstacle says why a step might not work the same through the Action, or returns "".
func (w *workflow) obstacle(test testStep) string {
	script := child(test.step, "run").Value
	privileged := w.startedBy("pull_request_target", "issue_comment", "workflow_run")
	switch {
	case test.indirect != "":
		return test.indirect
	case len(privileged) > 0:
		return "a pull request can start " + privileged[0].path + " with secrets and a write token, where dtplan runs no tests"
	case strings.Contains(script, "GITHUB_OUTPUT") || outputsAreRead(test):
		return "its outputs would be lost" + followInstead
	case usesSecret.MatchString(script):
		return `a report quotes the script, which has a secret written into it; pass that in "env"`
	case test.step.Kind != yaml.MappingNode || test.step.Style == yaml.FlowStyle || test.step.Anchor != "" || child(test.job, "steps").Anchor != "" || test.job.Anchor != "":
		return "it is written on one line, or shared through an anchor"
	}
	return w.shellObstacle(test)
}

func outputsAreRead(test testStep) bool {
	id := regexp.QuoteMeta(child(test.step, "id").Value)
	return id != "" && holds(test.job, regexp.MustCompile(`(?i)\(\s*steps\s*\)|\bsteps(?:\.\*|\.`+id+`|\['`+id+`'\])(?:\.outputs|\['outputs'\]|\s*\))`))
}

func (w *workflow) shellObstacle(test testStep) string {
	shell := w.setting(test, "shell")
	if _, err := github.Shell(cmp.Or(shell, "bash")); err != nil {
		return "the Action runs bash or sh, not " + shell + followInstead
	}
	if strings.Contains(shell, "bash") {
		return ""
	}
	if image := containerImage(test.job); image != "" {
		if !w.always(test.job, image, func(name string) bool { return imageWithBash.MatchString(name) && !strings.Contains(name, "alpine") }) {
			return `the Action needs bash, which its container may lack; if it has bash, give the step "shell: bash"`
		}
		return ""
	}
	runner := child(test.job, "runs-on")
	if runner.Kind == yaml.MappingNode {
		runner = child(runner, "labels")
	}
	fits := func(labels string) bool {
		return unixRunner.MatchString(labels) || hostedWindows.MatchString(labels) && (shell != "" || w.isPortable(test))
	}
	switch labels := strings.Join(words(runner), " "); {
	case w.always(test.job, labels, fits):
		return ""
	case w.mayMatch(test.job, labels, func(l string) bool { return strings.Contains(strings.ToLower(l), "windows") }):
		return "on Windows it runs in PowerShell, and the Action runs bash" + followInstead
	}
	return `its runner may be Windows, where it would run in PowerShell; if it is not, give the step "shell: bash -e {0}"`
}

// always reports whether all that a job's text can stand for is known, and fits.
func (w *workflow) always(job *yaml.Node, text string, fits func(string) bool) bool {
	values, known := w.expand(job, text)
	return known && !slices.ContainsFunc(values, func(value string) bool { return !fits(value) })
}

func (w *workflow) isPortable(test testStep) bool {
	return w.always(test.job, child(test.step, "run").Value, portable.MatchString)
}

func containerImage(job *yaml.Node) string {
	return cmp.Or(child(job, "container").Value, child(job, "container", "image").Value)
}

// shellInput returns what keeps a step's shell as it is, or "" where the Action's default does.
func (w *workflow) shellInput(test testStep) string {
	shell := w.setting(test, "shell")
	switch {
	case shell == "bash" || shell == "" && w.isPortable(test):
		return ""
	case shell == "" && containerImage(test.job) != "":
		return "sh"
	}
	return cmp.Or(shell, "bash -e {0}")
}
