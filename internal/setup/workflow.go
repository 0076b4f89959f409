package setup

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/textfile"
)

// workflow is an existing workflow file.
type workflow struct {
	path, name string
	// text is the file byte for byte, which a patch must match.
	text  string
	root  *yaml.Node
	calls []call
	tests []testStep
}

// call is a job of another workflow that uses this one.
type call struct {
	from *workflow
	job  *yaml.Node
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
	for _, w := range all {
		for _, from := range all {
			for _, id := range keys(child(from.root, "jobs")) {
				if job := child(from.root, "jobs", id); child(job, "uses").Value == "./"+w.path {
					w.calls = append(w.calls, call{from, job})
				}
			}
		}
	}
	for _, w := range all {
		w.findTests()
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
	return w, nil
}

func (w *workflow) runsOn(events ...string) bool {
	return slices.ContainsFunc(words(child(w.root, "on")), func(event string) bool { return slices.Contains(events, event) })
}

// withCallers returns the workflow, and then all that lead to it.
func (w *workflow) withCallers() []*workflow {
	all := []*workflow{w}
	for i := 0; i < len(all); i++ {
		for _, c := range all[i].calls {
			if !slices.Contains(all, c.from) {
				all = append(all, c.from)
			}
		}
	}
	return all
}

// startedBy returns those of withCallers that one of the events starts.
func (w *workflow) startedBy(events ...string) []*workflow {
	return slices.DeleteFunc(w.withCallers(), func(top *workflow) bool { return !top.runsOn(events...) })
}

// pullRequestRuns returns the workflows under whose names this one runs for a pull request.
func (w *workflow) pullRequestRuns() []*workflow {
	return w.startedBy("pull_request", "pull_request_target", "merge_group")
}

// checksChanges tells continuous integration from a release, or a job that is started by hand or by the clock.
func (w *workflow) checksChanges() bool {
	return len(w.pullRequestRuns()) > 0 || slices.ContainsFunc(w.startedBy("push"), func(top *workflow) bool {
		filters := keys(child(top.root, "on", "push"))
		return slices.Contains(filters, "branches") || slices.Contains(filters, "branches-ignore") || !slices.Contains(filters, "tags")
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

// holds reports whether a key or a value anywhere in a node matches.
func holds(node *yaml.Node, pattern *regexp.Regexp) bool {
	seen := map[*yaml.Node]bool{}
	var search func(*yaml.Node) bool
	search = func(n *yaml.Node) bool {
		if n = cmp.Or(n.Alias, n); seen[n] {
			return false
		}
		seen[n] = true
		return pattern.MatchString(n.Value) || slices.ContainsFunc(n.Content, search)
	}
	return search(node)
}
