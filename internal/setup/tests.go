package setup

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// testStep is a step that runs tests, through the Action or not.
type testStep struct {
	jobID     string
	job, step *yaml.Node
	// indirect, unless it is empty, says why there is no test command to wrap. step may then be the job itself.
	indirect string
}

func (w *workflow) findTests() {
	jobs := child(w.root, "jobs")
	for _, id := range keys(jobs) {
		job, before := child(jobs, id), len(w.tests)
		if confirms(job) {
			continue
		}
		for _, step := range child(job, "steps").Content {
			switch action, _, _ := strings.Cut(child(step, "uses").Value, "@"); {
			case usesAction(step) || w.mayMatch(job, child(step, "run").Value, runsTests):
				w.tests = append(w.tests, testStep{jobID: id, job: job, step: step})
			case w.handsOnTests(job, child(step, "with")):
				w.tests = append(w.tests, testStep{id, job, step, "it runs its tests through " + action})
			}
		}
		if len(w.tests) == before && len(w.pullRequestRuns()) > 0 && w.seemsToTest(id, job) {
			w.tests = append(w.tests, testStep{id, job, job, "it seems to run tests, but with no command that dtplan knows"})
		}
	}
}

func usesAction(step *yaml.Node) bool {
	return strings.Contains(child(step, "uses").Value, "/dtplan-action@") && child(step, "with", "run").Value+child(step, "with", "from").Value != ""
}

// mayMatch reports whether a script matches in any of a job's legs.
func (w *workflow) mayMatch(job *yaml.Node, script string, matches func(string) bool) bool {
	scripts, _ := w.expand(job, script)
	return slices.ContainsFunc(scripts, matches)
}

var commandInput = regexp.MustCompile(`(?i)command|cmd|run|script`)

// handsOnTests reports whether an action, such as one that retries, is given a test command.
func (w *workflow) handsOnTests(job, with *yaml.Node) bool {
	return slices.ContainsFunc(keys(with), func(input string) bool {
		return commandInput.MatchString(input) && w.mayMatch(job, child(with, input).Value, runsTests)
	})
}

var (
	namesTests    = regexp.MustCompile(`(?i)(?:^|[^a-z])(?:(?:unit|py|go)?test(?:s|ing|suite)?|e2e|integration|smoke|specs?)(?:[^a-z]|$)`)
	likelyCommand = regexp.MustCompile(`(?m)(?:^|[\s/])(?:make(?: -\S+)*(?: all| check| ci)?\s*$|(?:nox|ctest|rspec|mocha|unittest)(?:\s|$)|` +
		`(?:mvnw?|gradlew?|sbt|bazel|dotnet|mix|mage|bun|deno) (?:.* )?(?:test|verify|check)\b)`)
)

// seemsToTest errs towards yes, which costs a note and a look at the job's log when it fails.
func (w *workflow) seemsToTest(id string, job *yaml.Node) bool {
	called := child(job, "uses").Value
	if strings.HasPrefix(called, "./") {
		// That workflow's jobs are looked at themselves.
		return false
	}
	return namesTests.MatchString(id+" "+child(job, "name").Value+" "+called) || slices.ContainsFunc(child(job, "steps").Content, func(step *yaml.Node) bool {
		return namesTests.MatchString(child(step, "name").Value) && !preparation.MatchString(child(step, "name").Value) ||
			w.mayMatch(job, child(step, "run").Value, likelyCommand.MatchString)
	})
}

var (
	preparation = regexp.MustCompile(`(?i)^(?:install|upload|download|publish|cache|set ?up)\b`)
	commandEnd  = regexp.MustCompile(`\n|&&|\|\|?|;`)
	testCommand = regexp.MustCompile(`(?:^|\s)(?:go test|gotestsum|ginkgo|pytest|tox|jest|vitest|cargo (?:\+\S+ )?(?:test|nextest run)|(?:npm|yarn|pnpm)(?: run)? test(?::\S+)?)(?:\s|$)|` +
		`(?:^|\s)(?:make|just|task|hatch)(?: [^\n]*)? (?:\w+[-_])*(?:unit|rich|go)?tests?(?:[-_:/]\w+)*(?:\s|$)|^\s*(?:bash |sh )?\S*/(?:run[-_])?tests?(?:\.sh)?(?:\s|$)`)
	noTestRun = regexp.MustCompile(`^\s*(?:#|echo\b)|\s(?:install|add|--version|--no-run|-bench\S*|-fuzz\S*|(?:\S*[-_:/])?(?:lint|types|typing|typecheck|mypy|docs|benchmarks?))(?:\s|$)|\btest:(?:setup|prepare|build|pip)|\s-m (?:ensure)?pip\b|go test .*-c\b|ginkgo (?:version|build)`)
	// makeFolder is no target, whatever its name.
	makeFolder = regexp.MustCompile(`(\bmake\b.*) -C +\S+`)
)

func runsTests(script string) bool {
	return slices.ContainsFunc(commandEnd.Split(strings.ReplaceAll(script, "\\\n", " "), -1), func(command string) bool {
		command = makeFolder.ReplaceAllString(command, "$1")
		return testCommand.MatchString(command) && !noTestRun.MatchString(command)
	})
}
