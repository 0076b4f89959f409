package setup

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/textfile"
)

// workflow is an existing workflow file.
type workflow struct {
	path, name string
	// text is the file byte for byte, which a patch must match.
	text  string
	root  *yaml.Node
	tests []testStep
}

// testStep is a step that runs tests, through the Action or not.
type testStep struct {
	jobID     string
	job, step *yaml.Node
}

func (p *Proposal) readWorkflows(tree fs.FS) (all []*workflow) {
	// A repository need not have the folder.
	entries, _ := fs.ReadDir(tree, workflowDir)
	for _, entry := range entries {
		name := path.Join(workflowDir, entry.Name())
		if ext := path.Ext(name); entry.IsDir() || ext != ".yml" && ext != ".yaml" {
			continue
		}
		if w, err := readWorkflow(tree, name); err != nil {
			p.note("%s was left out: %v.", name, err)
		} else {
			all = append(all, w)
		}
	}
	return all
}

func readWorkflow(tree fs.FS, name string) (*workflow, error) {
	if info, err := fs.Stat(tree, name); err == nil && info.Size() > largestFile {
		return nil, fmt.Errorf("%w: the limit is %s", textfile.ErrTooLarge, textfile.Size(largestFile))
	}
	text, err := fs.ReadFile(tree, name)
	if err != nil {
		return nil, err
	}
	return parseWorkflow(name, string(text))
}

func parseWorkflow(name, text string) (*workflow, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(textfile.Decode([]byte(text)), &document); err != nil {
		return nil, err
	}
	w := &workflow{path: name, text: text, root: &yaml.Node{}}
	if len(document.Content) > 0 {
		w.root = document.Content[0]
	}
	w.name = cmp.Or(child(w.root, "name").Value, name)
	jobs := child(w.root, "jobs")
	for _, id := range keys(jobs) {
		job := child(jobs, id)
		for _, step := range child(job, "steps").Content {
			if runsTests(child(step, "run").Value) || usesAction(step) {
				w.tests = append(w.tests, testStep{id, job, step})
			}
		}
	}
	return w, nil
}

func usesAction(step *yaml.Node) bool {
	return strings.Contains(child(step, "uses").Value, "/dtplan-action@") && child(step, "with", "run").Value+child(step, "with", "from").Value != ""
}

var (
	commandEnd  = regexp.MustCompile(`\n|&&|\|\|?|;`)
	testCommand = regexp.MustCompile(`(?:^|\s)(?:go test|gotestsum|pytest|tox|jest|vitest|cargo (?:\+\S+ )?test|(?:npm|yarn|pnpm)(?: run)? test(?::\S+)?)(?:\s|$)|` +
		`(?:^|\s)(?:make|just|task|hatch)(?: [^\n]*)? (?:\w+[-_])*(?:unit|rich|go)?tests?(?:[-_:/]\w+)*(?:\s|$)|^\s*(?:bash |sh )?\S*/(?:run[-_])?tests?(?:\.sh)?(?:\s|$)`)
	noTestRun = regexp.MustCompile(`^\s*(?:#|echo\b)|\s(?:install|add|--version|--no-run|-bench\S*|-fuzz\S*|(?:\S*[-_:/])?(?:lint|types|typing|typecheck|mypy|docs|benchmarks?))(?:\s|$)|\btest:(?:setup|prepare|build|pip)|\s-m (?:ensure)?pip\b|go test .*-c\b`)
	// makeFolder is no target, whatever its name.
	makeFolder = regexp.MustCompile(`(\bmake\b.*) -C +\S+`)
)

func runsTests(script string) bool {
	return slices.ContainsFunc(commandEnd.Split(strings.ReplaceAll(script, "\\\n", " "), -1), func(command string) bool {
		command = makeFolder.ReplaceAllString(command, "$1")
		return testCommand.MatchString(command) && !noTestRun.MatchString(command)
	})
}

func (w *workflow) runsOn(events ...string) bool {
	return slices.ContainsFunc(words(child(w.root, "on")), func(event string) bool { return slices.Contains(events, event) })
}

func (w *workflow) runsOnPullRequests() bool { return w.runsOn("pull_request", "merge_group") }

// callsTestsOf reports whether a job is another of these workflows, one that has tests.
func (w *workflow) callsTestsOf(all []*workflow) bool {
	return slices.ContainsFunc(child(w.root, "jobs").Content, func(job *yaml.Node) bool {
		return slices.ContainsFunc(all, func(called *workflow) bool {
			return len(called.tests) > 0 && child(job, "uses").Value == "./"+called.path
		})
	})
}

// child follows keys through mappings, and returns an empty node where one is missing.
func child(node *yaml.Node, path ...string) *yaml.Node {
	for _, key := range path {
		i := slices.Index(keys(node), key)
		if i < 0 {
			return &yaml.Node{}
		}
		node = node.Content[2*i+1]
		node = cmp.Or(node.Alias, node)
	}
	return node
}

func keys(node *yaml.Node) (names []string) {
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		names = append(names, node.Content[i].Value)
	}
	return names
}

// words reads a value that may be one name, a list of names, or a mapping from them.
func words(node *yaml.Node) (names []string) {
	if node.Kind == yaml.MappingNode {
		return keys(node)
	}
	for _, item := range node.Content {
		names = append(names, item.Value)
	}
	if node.Value != "" {
		names = append(names, node.Value)
	}
	return names
}
