package bot

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

const (
	// artifactPrefix starts the names of the artifacts that are looked into.
	artifactPrefix = "dtplan"
	// GitHub allows 256 legs in a matrix.
	maxArtifacts    = 256
	maxArtifactSize = 8 << 20
	maxReportSize   = 8 << 20
	maxName         = 200
)

// allowance is how much the reports of a run may hold together, or what is left of that.
type allowance struct{ bytes, reports, results int64 }

var runAllowance = allowance{bytes: 16 << 20, reports: 2 * maxArtifacts, results: 10_000}

var errAllowance = fmt.Errorf("%w: a run may have %d reports, with %s and %d results in all",
	textfile.ErrTooLarge, runAllowance.reports, textfile.Size(runAllowance.bytes), runAllowance.results)

var commitID = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// HasReports reports whether a run has uploaded anything for dtplan.
func (b *Bot) HasReports(ctx context.Context, run int64) (bool, error) {
	artifacts, err := b.artifacts(ctx, run)
	return len(artifacts) > 0, err
}

func (b *Bot) artifacts(ctx context.Context, run int64) ([]github.Artifact, error) {
	artifacts, err := b.GitHub.Artifacts(ctx, b.Repo, run)
	return slices.DeleteFunc(artifacts, func(a github.Artifact) bool { return a.Expired || !strings.HasPrefix(a.Name, artifactPrefix) }), err
}

// runReports is what a run has uploaded, as far as that could be read.
type runReports struct {
	legs     []Leg
	confirms []*report.Confirm
	unread   error
}

// uploaded reads the reports that a run uploaded. Which run and head a leg belongs to comes from origin, since a report says
// whatever the run's code wanted it to. One that is not valid is left out.
func (b *Bot) uploaded(ctx context.Context, origin Leg) (found runReports) {
	var artifacts []github.Artifact
	artifacts, found.unread = b.artifacts(ctx, origin.Run)
	left := runAllowance
	for _, artifact := range artifacts[:min(len(artifacts), maxArtifacts)] {
		packed, err := b.GitHub.ArtifactZip(ctx, b.Repo, artifact.ID, maxArtifactSize)
		if _, limited := errors.AsType[*github.RateLimitError](err); limited || ctx.Err() != nil {
			found.unread = err
			return found
		} else if err != nil && !github.IsNotFound(err) && !errors.Is(err, textfile.ErrTooLarge) {
			found.unread = err
			continue
		}
		var reports uploads
		if err == nil {
			reports, err = unpackReports(packed, &left)
		}
		if err != nil {
			b.warn("artifact %q was left out, in whole or in part: %v", report.Clip(artifact.Name, maxName), err)
		}
		// Each further download would only use up the rate limit.
		if errors.Is(err, errAllowance) {
			break
		}
		// The job may have had a release that hid less.
		b.secrets().Report(&reports.confirms)
		found.confirms = append(found.confirms, reports.confirms...)
		for _, saved := range reports.traces {
			b.secrets().Report(&saved.Trace)
			leg := origin
			leg.Name, leg.Step = report.Clip(cmp.Or(saved.Job.Name, artifact.Name), maxName), report.Clip(saved.Job.Step, maxName)
			leg.Attempt, leg.Trace = min(cmp.Or(max(saved.Job.Attempt, 0), origin.Attempt), origin.Attempt), &saved.Trace
			leg.Green = saved.Job.Green
			// A claim must not lead its reader to code other than the pull request's.
			if !origin.Claimed && commitID.MatchString(saved.Job.Commit) {
				leg.Commit = saved.Job.Commit
			}
			found.legs = append(found.legs, leg)
		}
	}
	return found
}

// unpackReports reads an artifact in memory, and charges what it unpacks to left. Nothing of it touches the disk.
// A file that is no valid report gives an error beside the others.
func unpackReports(packed []byte, left *allowance) (reports uploads, invalid error) {
	const mostFiles = 100
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return uploads{}, err
	}
	if len(archive.File) > mostFiles {
		return uploads{}, fmt.Errorf("it holds %d files, over the limit of %d", len(archive.File), mostFiles)
	}
	for _, file := range archive.File {
		if path.Ext(file.Name) != ".json" || !file.Mode().IsRegular() {
			continue
		}
		// The zip reader fails a file that outgrows its stated size.
		if file.UncompressedSize64 > maxReportSize {
			invalid = fmt.Errorf("%w: a report may have %s", textfile.ErrTooLarge, textfile.Size(maxReportSize))
			continue
		}
		left.bytes, left.reports = left.bytes-int64(file.UncompressedSize64), left.reports-1
		if min(left.bytes, left.reports) < 0 {
			return uploads{}, errAllowance
		}
		found, err := readReport(file)
		invalid = cmp.Or(invalid, err)
		if left.results -= found.results(); left.results < 0 {
			return uploads{}, errAllowance
		}
		reports.traces, reports.confirms = append(reports.traces, found.traces...), append(reports.confirms, found.confirms...)
	}
	return reports, invalid
}

func readReport(file *zip.File) (uploads, error) {
	content, err := file.Open()
	if err != nil {
		return uploads{}, err
	}
	defer content.Close()
	data, err := textfile.Read(content, maxReportSize)
	if err != nil {
		return uploads{}, err
	}
	return parseUpload(data)
}
