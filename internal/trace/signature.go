package trace

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
)

// Temporary paths, addresses, ports, times and counts differ from run to run.
var incidental = regexp.MustCompile(`(?:/[\w.@+-]+){2,}|0x[0-9a-fA-F]+|\b[0-9a-f]{8,}\b|\d+(?:\.\d+)?(?:[nµum]?s\b)?`)

// sameFailure reports whether a run failed as the symptom did.
func sameFailure(want, got runner.Failure) bool {
	switch {
	case want.Kind == runner.KindTimeout || got.Kind == runner.KindTimeout:
		return want.Kind == got.Kind
	case want.Kind == runner.KindRace && got.Kind == runner.KindRace:
		return len(want.Race) == 0 || slices.ContainsFunc(want.Race, func(p report.Place) bool { return mentions(got.Race, p) })
	case want.Kind == runner.KindRace:
		return false
	case want.Message == "" && len(want.Places) == 0:
		// Some reports say no more than that the test failed.
		return got.Kind != runner.KindRace
	case (want.Kind == runner.KindPanic) != (got.Kind == runner.KindPanic):
		return false
	case len(want.Places) > 0 && len(got.Places) > 0:
		// An early line may be mere logging, which every run has. The last one is a complaint.
		return mentions(got.Places, want.Places[len(want.Places)-1]) || mentions(want.Places, got.Places[len(got.Places)-1])
	}
	return sameMessage(want, got)
}

func sameMessage(a, b runner.Failure) bool {
	gist := func(message string) string {
		return incidental.ReplaceAllString(strings.Join(strings.Fields(firstLine(message)), " "), "#")
	}
	return gist(a.Message) == gist(b.Message)
}

func mentions(places []report.Place, place report.Place) bool {
	return slices.ContainsFunc(places, func(p report.Place) bool { return p.Line == place.Line && sameFile(p.File, place.File) })
}

// sameFile allows for a log that gives only the end of a path, or a path on another machine.
func sameFile(a, b string) bool {
	return a == b || strings.HasSuffix(a, "/"+b) || strings.HasSuffix(b, "/"+a)
}
