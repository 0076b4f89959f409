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
	case want.Message == runner.CutShort().Message:
		return got.Kind == runner.KindTimeout || got.Kind == runner.KindExit
	case want.Kind == runner.KindTimeout || got.Kind == runner.KindTimeout:
		return want.Kind == got.Kind
	case want.Kind == runner.KindRace && got.Kind == runner.KindRace:
		return len(want.Race) == 0 || slices.ContainsFunc(want.Race, func(p report.Place) bool { return mentions(got.Race, p) })
	case want.Kind == runner.KindRace || got.Kind == runner.KindRace:
		return false
	case unsigned(want):
		return want.Kind == got.Kind && (want.Kind != runner.KindFailure || unsigned(got))
	case (want.Kind == runner.KindPanic) != (got.Kind == runner.KindPanic):
		return false
	case len(want.Places) > 0 && len(got.Places) > 0:
		// A later complaint may come of another fault, and an early line may be logging that every run has.
		return mentions(got.Places, want.Places[0]) && mentions(got.Places, want.Places[len(want.Places)-1])
	}
	return sameMessage(want, got)
}

// unsigned reports whether a log says no more than that the test failed.
func unsigned(f runner.Failure) bool { return f.Message == "" && len(f.Places) == 0 }

// adopts reports whether a failure under these conditions becomes the signature, for want of a recorded one.
func (q *inquiry) adopts(c runner.Conditions, f runner.Failure) bool {
	if f.Kind == runner.KindTimeout {
		return false
	}
	// What is brought about on purpose may be any failure at all, so only a hunt takes it.
	return q.want.Kind == "" || unsigned(q.want) && q.want.Kind != runner.KindTimeout && q.want.Kind != runner.KindRace && f.Kind != runner.KindRace &&
		plain(c) && len(distinct(c.Tests)) == len(c.Tests)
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
