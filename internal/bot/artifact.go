package bot

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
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
	maxRunReports   = 32 << 20
	maxResults      = 1000
	maxName         = 200
)

// SavedTrace is the file that a job uploads: the trace, and which leg it came from.
type SavedTrace struct {
	report.Trace
	Job struct {
		Name    string `json:"name"`
		Step    string `json:"step"`
		Attempt int    `json:"attempt"`
	} `json:"job"`
}

// Save encodes a leg's report for an artifact.
func (l Leg) Save() ([]byte, error) {
	saved := SavedTrace{Trace: *l.Trace}
	saved.Job.Name, saved.Job.Step, saved.Job.Attempt = l.Name, l.Step, l.Attempt
	return report.Marshal(&saved)
}

// uploadedLegs reads the reports that a run uploaded. All else about a leg comes from origin, since a report says
// whatever the run's code wanted it to. One that is not valid is left out.
func (b *Bot) uploadedLegs(ctx context.Context, origin Leg) ([]Leg, error) {
	artifacts, err := b.GitHub.Artifacts(ctx, b.Repo, origin.Run)
	if err != nil {
		return nil, err
	}
	artifacts = slices.DeleteFunc(artifacts, func(a github.Artifact) bool { return a.Expired || !strings.HasPrefix(a.Name, artifactPrefix) })
	var legs []Leg
	left := int64(maxRunReports)
	for _, artifact := range artifacts[:min(len(artifacts), maxArtifacts)] {
		packed, err := b.GitHub.ArtifactZip(ctx, b.Repo, artifact.ID, maxArtifactSize)
		if err != nil && !github.IsNotFound(err) && !errors.Is(err, textfile.ErrTooLarge) {
			return nil, err
		}
		var reports []SavedTrace
		if err == nil {
			reports, err = unpackReports(packed, &left)
		}
		if err != nil {
			b.warn("artifact %q was left out: %v", render.Clip(artifact.Name, maxName), err)
		}
		for _, saved := range reports {
			leg := origin
			leg.Name, leg.Step = render.Clip(cmp.Or(saved.Job.Name, artifact.Name), maxName), render.Clip(saved.Job.Step, maxName)
			leg.Attempt, leg.Trace = min(cmp.Or(max(saved.Job.Attempt, 0), origin.Attempt), origin.Attempt), &saved.Trace
			legs = append(legs, leg)
		}
	}
	return legs, nil
}

// unpackReports reads an artifact in memory, and charges what it unpacks to left. Nothing of it touches the disk.
func unpackReports(packed []byte, left *int64) ([]SavedTrace, error) {
	const mostFiles = 100
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, err
	}
	if len(archive.File) > mostFiles {
		return nil, fmt.Errorf("it holds %d files, over the limit of %d", len(archive.File), mostFiles)
	}
	var reports []SavedTrace
	for _, file := range archive.File {
		if path.Ext(file.Name) != ".json" || !file.Mode().IsRegular() {
			continue
		}
		// The zip reader fails a file that outgrows its stated size.
		if file.UncompressedSize64 > uint64(min(maxReportSize, *left)) {
			return nil, fmt.Errorf("%w: a report may have %s, and those of a run %s", textfile.ErrTooLarge, textfile.Size(maxReportSize), textfile.Size(maxRunReports))
		}
		*left -= int64(file.UncompressedSize64)
		saved, err := readReport(file)
		if err != nil {
			return nil, err
		}
		if saved != nil {
			reports = append(reports, *saved)
		}
	}
	return reports, nil
}

func readReport(file *zip.File) (*SavedTrace, error) {
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	data, err := textfile.Read(content, maxReportSize)
	if err != nil {
		return nil, err
	}
	return parseReport(data)
}

// parseReport returns nil for a document of another kind. A plan is one: those are always computed afresh.
func parseReport(data []byte) (*SavedTrace, error) {
	// Each "{}" would cost hundreds of bytes once decoded.
	if objects := bytes.Count(data, []byte("{")); objects > 100*maxResults {
		return nil, fmt.Errorf("%w: %d objects", textfile.ErrTooLarge, objects)
	}
	var saved SavedTrace
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, fmt.Errorf("it is not a report: %w", err)
	}
	if saved.Kind != "trace" {
		return nil, nil
	}
	saved.Status = cmp.Or(saved.Status, report.TraceDone)
	statuses := []string{report.TraceRunning, report.TraceRead, report.TraceDone, report.TraceOutOfBudget, report.TraceInterrupted}
	switch {
	case saved.Schema != report.Schema:
		return nil, fmt.Errorf("its schema is %d, and this version of dtplan reads %d", saved.Schema, report.Schema)
	case !slices.Contains(statuses, saved.Status):
		return nil, fmt.Errorf("unknown status %.40q", saved.Status)
	case len(saved.Results) > maxResults:
		return nil, fmt.Errorf("it holds %d results, over the limit of %d", len(saved.Results), maxResults)
	}
	for i := range saved.Results {
		if err := checkResult(&saved.Results[i]); err != nil {
			return nil, fmt.Errorf("result %d: %w", i+1, err)
		}
	}
	return &saved, nil
}

var causes = []string{
	"", report.CausePolluter, report.CauseBrittle, report.CauseNonIdempotent, report.CauseIteration, report.CauseSeed,
	report.CauseClock, report.CauseTimezone, report.CauseAsyncWait, report.CauseTimeout, report.CauseRace,
	report.CauseParallel, report.CausePort, report.CauseLeak, report.CauseNetwork, report.CauseOther,
}

func checkResult(r *report.TraceResult) error {
	// These are the publisher's to say.
	r.Legs, r.History = nil, ""
	switch {
	case !slices.Contains(report.TraceVerdicts, r.Verdict):
		return fmt.Errorf("unknown verdict %.40q", r.Verdict)
	case !slices.Contains(causes, r.Cause):
		return fmt.Errorf("unknown cause %.40q", r.Cause)
	}
	// A test may well fail in a library, so such a place is dropped, and the report kept.
	for _, place := range []**report.Place{&r.Root, &r.Symptom.Place} {
		if *place != nil && !fs.ValidPath((*place).File) {
			*place = nil
		}
	}
	r.Related = slices.DeleteFunc(r.Related, func(related report.TraceRelated) bool { return !fs.ValidPath(related.File) })
	return nil
}
