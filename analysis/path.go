package analysis

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/claim"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/scenario"
)

var notInSlug = regexp.MustCompile(`[^a-z0-9]+`)

// documentPath names the plan after its first hypothesis, and not after a commit or branch, so that it stays put from one
// push to the next and is the same however the change was given.
func (p *planner) documentPath(ranked []scenario.Candidate) string {
	const longestSlug = 60
	name := "change"
	switch {
	case p.Project:
		return claim.PlansFolder + "project.md"
	case len(ranked) > 0 && ranked[0].Func != nil:
		name = ranked[0].Func.FullName() + " " + ranked[0].Rule
	case len(ranked) > 0:
		name = stemOf(ranked[0].Evidence[0].File) + " " + ranked[0].Rule
	case len(p.plan.Files) > 0:
		name += " to " + stemOf(p.plan.Files[0])
	}
	slug := notInSlug.ReplaceAllString(strings.Join(phrase.Words(name), "-"), "-")
	slug = strings.Trim(slug[:min(len(slug), longestSlug)], "-")
	// The plan of an earlier change keeps its name.
	file := claim.PlansFolder + slug + ".md"
	for number := 2; ; number++ {
		if _, err := fs.Stat(p.Base, file); err != nil {
			return file
		}
		file = fmt.Sprintf("%s%s-%d.md", claim.PlansFolder, slug, number)
	}
}

func stemOf(file string) string {
	return strings.TrimSuffix(path.Base(file), path.Ext(file))
}
