package bot

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/remote"
	"github.com/org/dtplan-action/internal/report"
)

// locate turns the places that a log gives into paths of the commit. A log names a file from where its test ran, as Go
// does with "cache_test.go", and a link to that would lead nowhere or to a namesake.
func (b *Bot) locate(ctx context.Context, commit string, results []report.TraceResult) error {
	namesakes := map[string][]string{}
	for _, r := range results {
		if r.Symptom.Place != nil {
			namesakes[path.Base(r.Symptom.Place.File)] = nil
		}
	}
	if len(namesakes) == 0 {
		return nil
	}
	tree := b.tree(ctx, commit)
	if tree == nil {
		tree = remote.Source{GitHub: b.GitHub, Repo: b.Repo}.Files(ctx, commit)
	}
	err := fs.WalkDir(tree, ".", func(file string, entry fs.DirEntry, err error) error {
		if found, wanted := namesakes[path.Base(file)]; wanted && err == nil && !entry.IsDir() {
			namesakes[path.Base(file)] = append(found, file)
		}
		return err
	})
	if err != nil {
		// A part of the tree could hold only the wrong one.
		clear(namesakes)
	}
	for i := range results {
		r := &results[i]
		logged := r.Symptom.Place
		if logged == nil {
			continue
		}
		if file := pickFile(namesakes[path.Base(logged.File)], logged.File, r.Package); file != "" {
			r.Symptom.Place = &report.Place{File: file, Line: logged.Line}
		} else {
			r.Symptom.Place, r.Notes = nil, append(r.Notes, "It failed at "+report.Code(fmt.Sprint(logged.File, ":", logged.Line))+".")
		}
	}
	return err
}

// majorVersion is the part of a Go import path that is seldom a folder.
var majorVersion = regexp.MustCompile(`/v\d+/`)

// pickFile returns the file that a log means, or "" where that is not clear. Of those whose path ends as logged, that is
// the one whose folder ends the package's name, or else the only one.
func pickFile(files []string, logged, pkg string) string {
	var matches []string
	best := ""
	for _, file := range files {
		folder, match := strings.CutSuffix("/"+file, "/"+logged)
		if !match {
			continue
		}
		matches = append(matches, file)
		inPackage := strings.HasSuffix("/"+pkg, folder) || strings.HasSuffix(majorVersion.ReplaceAllString("/"+pkg+"/", "/"), folder+"/")
		if inPackage && len(file) > len(best) {
			best = file
		}
	}
	if len(matches) == 1 {
		return matches[0]
	}
	return best
}
