package bot

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// patch is a verified fix, with the words in which each of its edits is suggested.
type patch struct {
	*report.TraceFix
	body func(report.TraceEdit) string
}

// tracePatches leaves out a claimed patch, since one click commits a suggestion.
func tracePatches(legs []Leg) (patches []patch) {
	for _, leg := range legs {
		for _, r := range leg.Trace.Results {
			if !leg.Claimed && !leg.Queue && r.Fix != nil && r.Fix.Verified && len(r.Fix.Edits) > 0 {
				patches = append(patches, patch{r.Fix, func(edit report.TraceEdit) string { return render.TraceSuggestion(r, edit) }})
			}
		}
	}
	return patches
}

// suggest offers patches as review suggestions.
func (b *Bot) suggest(ctx context.Context, pr github.PullRequest, patches []patch) error {
	if len(patches) == 0 || !pr.Open {
		return nil
	}
	files, err := b.GitHub.ChangedFiles(ctx, b.Repo, pr.Number)
	if err != nil {
		return err
	}
	posted, err := b.GitHub.ReviewComments(ctx, b.Repo, pr.Number)
	if err != nil {
		return err
	}
	for _, fix := range patches {
		for _, suggestion := range suggestions(fix, files, pr.HeadSHA) {
			if slices.ContainsFunc(posted, func(old github.ReviewComment) bool { return sameSuggestion(old, suggestion) }) {
				continue
			}
			if err := b.GitHub.CreateReviewComment(ctx, b.Repo, pr.Number, suggestion); err != nil {
				return err
			}
			posted = append(posted, suggestion)
		}
	}
	return nil
}

func sameSuggestion(a, b github.ReviewComment) bool {
	first, _, _ := strings.Cut(a.Body, "\n")
	return a.Path == b.Path && a.LastLine == b.LastLine && strings.HasPrefix(b.Body, strings.TrimSpace(first)+"\n")
}

// suggestions returns one for each edit, or none: a patch without its import would break the build.
func suggestions(fix patch, files []github.ChangedFile, head string) []github.ReviewComment {
	var all []github.ReviewComment
	for _, edit := range fix.Edits {
		i := slices.IndexFunc(files, func(f github.ChangedFile) bool { return f.Path == edit.File })
		if i < 0 || edit.Line < 1 || edit.EndLine < edit.Line {
			return nil
		}
		shown, tested := side(files[i].Patch, '+'), side(fileSection(fix.Patch, edit.File), '-')
		// Tests run on the merge commit, where a line may have another number than in the head.
		for n := edit.Line; n <= edit.EndLine; n++ {
			if shown[n].hunk == 0 || shown[n].hunk != shown[edit.Line].hunk || tested[n].hunk == 0 {
				return nil
			}
		}
		for n, line := range tested {
			if n >= edit.Line-3 && n <= edit.EndLine+3 && shown[n].hunk != 0 && shown[n].text != line.text {
				return nil
			}
		}
		all = append(all, github.ReviewComment{
			Comment: github.Comment{Body: marker("fix-"+digest(edit.Text)) + fix.body(edit)},
			Commit:  head, Path: edit.File, FirstLine: edit.Line, LastLine: edit.EndLine,
		})
	}
	return all
}

type diffLine struct {
	hunk int
	text string
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d{1,9})\S* \+(\d{1,9})\S* @@`)

// side returns, by number, the lines that one file's hunks show of its old ('-') or new ('+') version.
func side(patch string, sign byte) map[int]diffLine {
	lines, hunk, next := map[int]diffLine{}, 0, 0
	for line := range strings.Lines(patch) {
		if header := hunkHeader.FindStringSubmatch(line); header != nil {
			hunk++
			if next, _ = strconv.Atoi(header[1]); sign == '+' {
				next, _ = strconv.Atoi(header[2])
			}
		} else if hunk > 0 && (line[0] == ' ' || line[0] == sign) {
			lines[next] = diffLine{hunk, strings.TrimRight(line[1:], "\r\n")}
			next++
		}
	}
	return lines
}

var fileHeader = regexp.MustCompile(`(?m)^--- .*\n\+\+\+ (?:b/)?([^\t\n]*).*\n`)

// fileSection returns the hunks that a patch has for one file.
func fileSection(patch, file string) string {
	sections := fileHeader.Split(patch, -1)
	for i, header := range fileHeader.FindAllStringSubmatch(patch, -1) {
		if header[1] == file {
			return sections[i+1]
		}
	}
	return ""
}
