package setup

import (
	"regexp"
	"slices"
	"strings"
)

// pins maps an action to the commit that the repository's workflows pin it to, with the comment beside that.
type pins map[string]string

var (
	pinned = regexp.MustCompile(`(?m)^[ -]*uses: +([\w./-]+)@([0-9a-f]{40}(?: +#[\w .+-]*)?)`)
	tagged = regexp.MustCompile(`(?m)uses: ([\w./-]+)@v\d+$`)
)

func findPins(all []*workflow) pins {
	found := pins{}
	for _, w := range all {
		for _, match := range pinned.FindAllStringSubmatch(w.text, -1) {
			found[match[1]] = strings.TrimSpace(match[2])
		}
	}
	return found
}

// apply replaces the tags in text of our own.
func (p pins) apply(text string) string {
	return tagged.ReplaceAllStringFunc(text, func(line string) string {
		if action := tagged.FindStringSubmatch(line)[1]; p[action] != "" {
			return "uses: " + action + "@" + p[action]
		}
		return line
	})
}

// checkPins names the tags that a proposal brings into a repository that pins.
func (p *Proposal) checkPins() {
	var added strings.Builder
	for line := range strings.Lines(p.Patch) {
		if strings.HasPrefix(line, "+") {
			added.WriteString(strings.TrimSpace(line) + "\n")
		}
	}
	for _, file := range p.Files {
		added.WriteString(file.Text)
	}
	var tags []string
	for _, line := range tagged.FindAllString(added.String(), -1) {
		tags = append(tags, strings.TrimPrefix(line, "uses: "))
	}
	if slices.Sort(tags); len(p.pins) > 0 && len(tags) > 0 {
		p.note("This repository pins actions to commits. Pin %s too before you commit: where GitHub enforces pins, a job with a tag does not start.",
			strings.Join(slices.Compact(tags), " and "))
	}
}
