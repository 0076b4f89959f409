package setup

import (
	"cmp"
	"fmt"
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

// confirmJobs returns the YAML of one job for each language and folder that is tested. Of several test jobs it takes the
// one with the most services, under which the fewest tests skip.
func (p *Proposal) confirmJobs(sources []*workflow, app bool) string {
	type choice struct {
		kind, id string
		job      *yaml.Node
		notes    []string
	}
	var chosen, refused []choice
	for _, w := range sources {
		if !w.checksChanges() || len(w.startedBy("pull_request_target", "issue_comment", "workflow_run")) > 0 {
			continue
		}
		for _, test := range w.tests {
			if test.indirect != "" || child(test.step, "with", "from").Value != "" {
				continue
			}
			c := &carrier{workflow: w, test: test}
			scripts, _ := w.expand(test.job, c.input("run"))
			runner := runnerName.FindString(strings.Join(scripts, "\n"))
			next := choice{kind: cmp.Or(languageOf[runner], runner) + " in " + cmp.Or(c.input("working-directory"), "."), id: test.jobID}
			var obstacle string
			if next.job, obstacle = c.confirmJob(app); obstacle != "" {
				next.notes = []string{fmt.Sprintf("%s: job %s has no counterpart in %s, as %s.", w.path, test.jobID, confirmFile, obstacle)}
				refused = append(refused, next)
				continue
			}
			if len(c.left) > 0 {
				next.notes = []string{fmt.Sprintf("%s runs tests that a model may have written, so it gets no secret. Of job %s in %s it lacks %s. Tests that need those cannot be confirmed.",
					confirmFile, test.jobID, w.path, strings.Join(c.left, ", "))}
			}
			if i := slices.IndexFunc(chosen, func(old choice) bool { return old.kind == next.kind }); i < 0 {
				chosen = append(chosen, next)
			} else if len(keys(child(next.job, "services"))) > len(keys(child(chosen[i].job, "services"))) {
				chosen[i] = next
			}
		}
	}
	jobs := mapping()
	for _, c := range chosen {
		id := unusedID(c.id, func(id string) bool { return slices.Contains(keys(jobs), id) })
		steps := child(c.job, "steps")
		steps.Content = append(steps.Content, parsed(execute("confirm upload", id)))
		set(jobs, id, c.job)
	}
	refused = slices.DeleteFunc(refused, func(r choice) bool {
		return slices.ContainsFunc(chosen, func(c choice) bool { return c.kind == r.kind })
	})
	for _, c := range append(chosen, refused...) {
		for _, note := range c.notes {
			p.note("%s", note)
		}
	}
	if len(chosen) == 0 {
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
