package setup

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/github"
)

const (
	confirmFile, confirmName = workflowDir + "/dtplan-confirm.yml", "dtplan confirm"

	// planArtifact does not start with "dtplan", since it is no report.
	planArtifact = "plan-dtplan"
)

var (
	runnerName = regexp.MustCompile(`\b(?:go test|gotestsum|ginkgo)\b|\b(?:pytest|tox|hatch)\b|\b(?:jest|vitest|npm|yarn|pnpm)\b|\bcargo\b`)
	languageOf = map[string]string{"gotestsum": "go test", "ginkgo": "go test", "tox": "pytest", "hatch": "pytest",
		"jest": "npm", "vitest": "npm", "yarn": "npm", "pnpm": "npm"}
)

// narrowed matches a command that picks some of the tests: by name, by file, by Go package, or by a target such as test-bench.
var narrowed = regexp.MustCompile(`(?m) -(?:run|k)\b|_test\.go\b|test\w*\.py\b|\b(?:make|just|npm|yarn|pnpm) .*\btest[-_:]\w|\bgo test\b.* \.(?:/[\w/-]*)?(?: |$)`)

// counterpart is a test step's job, turned into one that confirms.
type counterpart struct {
	// runner is empty where the command does not show it, as with make.
	runner, dir, id string
	// job is nil if it cannot be copied.
	job  *yaml.Node
	note string
	// merit is compared item by item.
	merit []int
}

func newCounterpart(w *workflow, test testStep, app bool) counterpart {
	c := &carrier{workflow: w, test: test}
	scripts, _ := w.expand(test.job, c.input("run"))
	script := strings.Join(scripts, "\n")
	runner := runnerName.FindString(script)
	made := counterpart{runner: cmp.Or(languageOf[runner], runner), dir: path.Clean(c.input("working-directory")), id: test.jobID}
	job, obstacle := c.confirmJob(app)
	if obstacle != "" {
		made.note = fmt.Sprintf("%s: job %s has no counterpart in %s, as %s.", w.path, test.jobID, confirmFile, obstacle)
		return made
	}
	if len(c.left) > 0 {
		made.note = fmt.Sprintf("%s runs tests that a model may have written, so it gets no secret. Of job %s in %s it lacks %s. Tests that need those cannot be confirmed.",
			confirmFile, test.jobID, w.path, strings.Join(c.left, ", "))
	}
	// With the most services, the fewest tests skip. A minute of macOS costs about ten of Linux.
	made.job, made.merit = job, []int{point(!narrowed.MatchString(script)), len(keys(child(job, "services"))), point(c.linux)}
	return made
}

func point(earned bool) int {
	if earned {
		return 1
	}
	return 0
}

// bestCounterparts returns one for each language and folder that is tested.
func bestCounterparts(sources []*workflow, app bool) (best []counterpart) {
	var all []counterpart
	for _, w := range sources {
		if !w.checksChanges() || len(w.startedBy("pull_request_target", "issue_comment", "workflow_run")) > 0 {
			continue
		}
		for _, test := range w.tests {
			if test.indirect == "" && child(test.step, "with", "from").Value == "" {
				all = append(all, newCounterpart(w, test, app))
			}
		}
	}
	for _, c := range all {
		if i := slices.IndexFunc(all, func(other counterpart) bool { return other.dir == c.dir && other.runner != "" }); i >= 0 {
			c.runner = cmp.Or(c.runner, all[i].runner)
		}
		if i := slices.IndexFunc(best, func(old counterpart) bool { return old.dir == c.dir && old.runner == c.runner }); i < 0 {
			best = append(best, c)
		} else if slices.Compare(c.merit, best[i].merit) > 0 {
			best[i] = c
		}
	}
	return best
}

// confirmJobs returns the jobs of confirmFile as YAML, or "" if there are none.
func (p *Proposal) confirmJobs(sources []*workflow, app bool) string {
	jobs := mapping()
	for _, c := range bestCounterparts(sources, app) {
		if c.note != "" {
			p.note("%s", c.note)
		}
		if c.job != nil {
			id := unusedID(c.id, func(id string) bool { return slices.Contains(keys(jobs), id) })
			steps := child(c.job, "steps")
			steps.Content = append(steps.Content, parsed(execute("confirm upload", id)))
			set(jobs, id, c.job)
		}
	}
	if len(jobs.Content) == 0 {
		return ""
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(mapping(word("jobs"), jobs)); err != nil {
		p.note("%s could not be written: %v.", confirmFile, err)
		return ""
	}
	return text.String()
}

// confirmJob returns the test job as far as its test step, with the Action in that step's place.
func (c *carrier) confirmJob(app bool) (job *yaml.Node, obstacle string) {
	if job, obstacle = c.carry(); obstacle != "" {
		return nil, obstacle
	}
	with := mapping(word("mode"), word("confirm"), word("plan"), word("app"))
	steps := child(job, "steps")
	if !app {
		steps.Content = append(steps.Content, parsed(execute("confirm download", planArtifact)))
		set(with, "plan", word("${{ runner.temp }}/"+planArtifact+"/plan.json"))
	}
	_, otherShell := github.Shell(cmp.Or(c.input("shell"), "bash"))
	if run := c.copy(word(c.input("run"))); otherShell == nil && !c.unavailable(run) {
		set(with, "run", c.kept(run))
	}
	if dir := c.input("working-directory"); dir != "" {
		set(with, "working-directory", c.kept(c.copy(word(dir))))
	}
	step := mapping(word("id"), word("dtplan-confirm"), word("uses"), word(actionRef), word("with"), with)
	if env := c.variables(child(c.test.step, "env")); len(env.Content) > 0 {
		set(step, "env", env)
	}
	steps.Content = append(steps.Content, step)
	return job, c.finish(job)
}

// input returns what a test step has for "run", "shell" or "working-directory", whether it is wrapped or not.
func (c *carrier) input(key string) string {
	if usesAction(c.test.step) {
		return child(c.test.step, "with", key).Value
	}
	return c.setting(c.test, key)
}

// confirms reports whether a job runs a plan's tests, and so none of the project's own.
func confirms(job *yaml.Node) bool {
	return slices.ContainsFunc(child(job, "steps").Content, func(step *yaml.Node) bool {
		return strings.Contains(child(step, "uses").Value, "/dtplan-action@") && child(step, "with", "mode").Value == "confirm"
	})
}

// checkConfirm tells what earlier workflows, which are never overwritten, lack for the confirm jobs.
func (p *Proposal) checkConfirm(existing []*workflow, app bool) {
	for _, w := range existing {
		if !app && w.path == planFile && !strings.Contains(w.text, confirmFile) {
			p.note("%s does not call %s, so no plan is confirmed. Delete it and %s, and run this command again.", w.path, confirmFile, reportFile)
		}
	}
}
