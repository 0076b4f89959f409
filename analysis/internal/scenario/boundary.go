package scenario

import (
	"path"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// mostJoined is how many surfaces one run may probe before the scenario splits into arms.
const mostJoined = 3

// crossing is a way in which data or load can get across a boundary.
type crossing struct {
	name  string
	words phrase.Set
	probe string
	// oracle is empty where the scenario's own applies.
	oracle string
}

var (
	crossings = []crossing{
		{"export", phrase.List(`export*, download*, dump*, backup*, csv`), "Export one side's data", ""},
		{"cache", phrase.List(`cache*, lru, memoiz*`), "Warm the cache as one side, then ask for the same id as the other", ""},
		{"background-job", phrase.List(`job, jobs, worker*, cron, sweep*, reconcil*, background`), "Run the background work with both sides' items waiting", ""},
		{"metrics", phrase.List(`metric*, prometheus, statsd`), "Read the metrics that one side may see", "No series or label names the other side."},
	}
	boundaryKeys = phrase.List(`tenant*, org, organi*, account*, workspace*, namespace*, realm*, customer*, user id, client id`)
)

func (b *builder) boundaryOf(id string, f Candidate, fairness bool) *report.ScenarioBoundary {
	boundary := &report.ScenarioBoundary{
		Surfaces:        []string{"api"},
		PositiveControl: "Each tenant reads back every value that it stored, so an empty answer cannot pass for isolation.",
		NegativeControl: "One tenant asks for an id that only the other has, and is told the same as for an id that nobody has.",
		LookAlikes:      []string{"acme", "ACME", "acme2", "acme:1", "acme/../other"},
		Oracle:          "No answer to one tenant holds a value that only the other wrote.",
	}
	if fairness {
		boundary.PositiveControl = "The light caller alone is served in full; its latency is the baseline."
		boundary.NegativeControl = "The heavy caller is seen to wait or be refused, so the limit was reached."
		boundary.Oracle = "Every light call is served, within three times the baseline at the 95th percentile."
	}
	arms := []report.ScenarioArm{{ID: id + "/api", Probe: f.Experiment.Workload, Oracle: boundary.Oracle}}
	funcs, oracles := b.beside(f), 1
	for _, c := range crossings {
		at := slices.IndexFunc(funcs, func(g *syntax.Func) bool { return c.words.In(phrase.Words(g.FullName())) })
		if at < 0 {
			continue
		}
		arm := report.ScenarioArm{ID: id + "/" + c.name, Probe: c.probe + ", through " + report.Code(funcs[at].FullName()) + ".", Oracle: boundary.Oracle}
		if c.oracle != "" {
			arm.Oracle, oracles = c.oracle, oracles+1
		}
		boundary.Surfaces, arms = append(boundary.Surfaces, c.name), append(arms, arm)
	}
	if len(arms) > mostJoined || oracles > 1 {
		boundary.Arms = arms
	}
	boundary.Keys = keysOf(f, funcs)
	return boundary
}

func (b *builder) beside(f Candidate) []*syntax.Func {
	if f.Func == nil {
		return nil
	}
	// A folder that cannot be listed shows no further surface.
	files, _ := b.Head.Package(path.Dir(f.Func.File.Path), f.Func.File.Language)
	funcs := []*syntax.Func{f.Func}
	for _, file := range files {
		funcs = append(funcs, file.Funcs...)
	}
	return slices.DeleteFunc(funcs, func(g *syntax.Func) bool { return g.Test })
}

func keysOf(f Candidate, funcs []*syntax.Func) []string {
	const mostKeys = 3
	names := slices.Clone(f.Subjects)
	for _, g := range funcs {
		for _, parameter := range g.Params {
			names = append(names, parameter.Name)
		}
	}
	var keys []string
	for _, name := range names {
		if len(keys) < mostKeys && boundaryKeys.In(phrase.Words(name)) && !slices.Contains(keys, report.Code(name)) {
			keys = append(keys, report.Code(name))
		}
	}
	if len(keys) == 0 {
		return []string{"the caller's identity; no parameter here names it"}
	}
	return keys
}
