// Package model describes a system from what its functions do, and says what they take for granted.
package model

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// sighting is a fact about one function. Of two, the one with more weight tells more about the system.
type sighting struct {
	text   string
	line   int
	weight int
	in     *effect.Summary
}

type aspect struct {
	name string
	// see returns the zero value where the function shows nothing.
	see func(*effect.Summary) sighting
}

var aspects = []aspect{
	{"entry points", entryPoint},
	{"tenancy", tenancy},
	{"persistence", strongest(effect.Sync, effect.Commit, effect.Rename, effect.Query, effect.Flush, effect.Write)},
	{"replication", named(`replicat*, append entries, install snapshot, request vote, campaign, become leader, become follower, step down, failover`, "is named for replication or elections")},
	{"ordering", strongest(effect.Sort)},
	{"retries", retries},
	{"observability", observability},
	{"boundaries", strongest(effect.Publish, effect.Ack, effect.RemoteWrite, effect.Connect, effect.Remote, effect.CacheWrite)},
}

// Aspects names the sides of the system model.
func Aspects() (names []string) {
	for _, a := range aspects {
		names = append(names, a.name)
	}
	return names
}

var verbs = map[effect.Kind]string{
	effect.Sync: "syncs to disk with", effect.Commit: "commits with", effect.Rename: "renames a file with", effect.Query: "queries a database with",
	effect.Flush: "flushes with", effect.Write: "writes with", effect.Sort: "sorts with", effect.Publish: "publishes with", effect.Ack: "acknowledges with",
	effect.RemoteWrite: "changes remote state with", effect.Connect: "connects with", effect.Remote: "calls out with", effect.CacheWrite: "fills a cache with",
}

// Describe gives every aspect at most that many facts, from as many folders as it can, after the systems that belong to it.
func Describe(funcs []*effect.Summary, systems []report.System, most int) []report.Aspect {
	var described []report.Aspect
	for _, a := range aspects {
		var seen []sighting
		for _, s := range funcs {
			if found := a.see(s); found.text != "" {
				found.in = s
				seen = append(seen, found)
			}
		}
		row := report.Aspect{Name: a.name, Facts: systemFacts(systems, a.name)}
		for _, found := range spread(seen, most) {
			row.Facts = append(row.Facts, report.ModelFact{Text: report.Code(found.in.Func.FullName()) + " " + found.text, Source: found.place()})
		}
		described = append(described, row)
	}
	return described
}

func (s sighting) place() report.Place {
	return report.Place{File: s.in.Func.File.Path, Line: cmp.Or(s.line, s.in.Func.Line)}
}

// spread picks the weightiest sightings, and a second from one folder only when every folder has had one.
func spread(seen []sighting, most int) []sighting {
	slices.SortStableFunc(seen, func(a, b sighting) int { return b.weight - a.weight })
	earlier := map[string]int{}
	for i, s := range seen {
		folder := path.Dir(s.in.Func.File.Path)
		seen[i].weight -= 100 * earlier[folder]
		if source.KindOf(s.in.Func.File.Path) != source.Product {
			seen[i].weight -= 250
		}
		earlier[folder]++
	}
	slices.SortStableFunc(seen, func(a, b sighting) int { return b.weight - a.weight })
	return seen[:min(len(seen), most)]
}

// strongest sees the first of the kinds that a function has.
func strongest(kinds ...effect.Kind) func(*effect.Summary) sighting {
	return func(s *effect.Summary) (best sighting) {
		for _, e := range s.Effects {
			if at := slices.Index(kinds, e.Kind); at >= 0 && len(kinds)-at > best.weight {
				best = sighting{text: verbs[e.Kind] + " " + callOf(e), line: e.Line(), weight: len(kinds) - at}
				if e.Statement != nil {
					best.text = "runs " + e.Statement.Verb + " on " + report.Code(e.Statement.Table)
				}
			}
		}
		return best
	}
}

func callOf(e *effect.Effect) string {
	const longest = 40
	if spelling := e.Spelling(); len(spelling) <= longest {
		return report.Code(spelling)
	}
	return report.Code(e.Name)
}

func named(phrases, text string) func(*effect.Summary) sighting {
	set := phrase.List(phrases)
	return func(s *effect.Summary) sighting {
		if !set.In(phrase.Words(s.Func.Name)) {
			return sighting{}
		}
		return sighting{text: text, weight: min(len(s.Effects), 99)}
	}
}

var (
	httpParameter  = regexp.MustCompile(`http\.ResponseWriter|(gin|echo)\.Context|fiber\.Ctx|HttpServletRequest|HttpRequest`)
	routeAttribute = regexp.MustCompile(`^(\w+\.)*(route|get|post|put|patch|delete|\w+Mapping|GET|POST|PUT|DELETE|Get|Post|Put|Delete)\b`)
	taskAttribute  = regexp.MustCompile(`^(\w+\.)*(task|shared_task|\w+Listener|Scheduled|subscriber)\b`)
	rpcParameter   = regexp.MustCompile(`^\*\w*(pb|v\d\w*|proto)\.\w+Request$|StreamObserver<|^(tonic::)?Request<`)
	tenantWords    = phrase.List(`tenant*, org id, organi*, workspace id, account id, realm`)
	counterCall    = regexp.MustCompile(`(?i)^(inc|incr|increment|dec|decrement|add|sub|set|observe|record|mark)$`)
	metricCall     = regexp.MustCompile(`^(Observe|WithLabelValues|labels|IncrCounter|MeasureSince|SetGauge|StartSpan|startSpan|start_span|start_as_current_span)$`)
)

func entryPoint(s *effect.Summary) sighting {
	f := s.Func
	size := min(len(s.Effects), 30)
	for _, attribute := range f.Attributes {
		if routeAttribute.MatchString(attribute) {
			return sighting{text: "serves HTTP", weight: 40 + size}
		} else if taskAttribute.MatchString(attribute) {
			return sighting{text: "runs as a task or listener", weight: 40 + size}
		}
	}
	for _, parameter := range f.Params {
		if strings.Contains(parameter.Type, "Re") && rpcParameter.MatchString(parameter.Type) && f.Exported {
			return sighting{text: "takes a remote call's request", weight: 40 + size}
		} else if strings.ContainsAny(parameter.Type, ".H") && httpParameter.MatchString(parameter.Type) {
			return sighting{text: "serves HTTP", weight: 40 + size}
		}
	}
	switch {
	case f.Name == "main":
		return sighting{text: "starts a program", weight: 60}
	case f.Exported && !f.Constructor && (f.Owner == "" || f.Owner[:1] != strings.ToLower(f.Owner[:1])):
		return sighting{text: "is public", weight: size}
	}
	return sighting{}
}

func tenancy(s *effect.Summary) sighting {
	for _, parameter := range s.Func.Params {
		if len(parameter.Name) > 4 && tenantWords.In(phrase.Words(parameter.Name)) {
			return sighting{text: "takes " + report.Code(parameter.Name), weight: min(len(s.Effects), 99)}
		}
	}
	return sighting{}
}

var retryWords = phrase.List(`retry, retries, retrying, backoff, attempt, attempts`)

// retrying returns an effect in a loop that shows the loop to be one of attempts, or nil.
func retrying(s *effect.Summary) *effect.Effect {
	named := retryWords.In(phrase.Words(s.Func.Name))
	counted := map[*effect.Scope]bool{}
	return s.First(func(e *effect.Effect) bool {
		loop := e.Loop()
		if loop == nil || !e.IsCall() {
			return false
		}
		if _, known := counted[loop]; !known {
			counted[loop] = named || countsAttempts(loop.Node)
		}
		return counted[loop]
	})
}

// countsAttempts reports whether a loop runs over attempts, or counts them or backs off as it goes.
func countsAttempts(loop *syntax.Node) bool {
	names := func(n *syntax.Node) bool {
		for part := range n.All() {
			if (part.Is(syntax.Name) || part.Is(syntax.Field)) && len(part.Text) > 4 && retryWords.In(phrase.Words(part.Text)) {
				return true
			}
		}
		return false
	}
	if loop.Is(syntax.Range) {
		return names(loop.Kid(0)) || names(loop.Kid(1))
	}
	return names(loop)
}

func retries(s *effect.Summary) sighting {
	if e := retrying(s); e != nil {
		return sighting{text: "tries again in a loop", line: e.Line(), weight: min(len(s.Effects), 99)}
	}
	return sighting{}
}

func observability(s *effect.Summary) (best sighting) {
	for _, e := range s.Effects {
		switch {
		case e.Name == "" || !e.IsCall() && e.Kind != effect.Log:
		case len(e.Name) > 5 && strings.ContainsAny(e.Name[:1], "OWlIMSs") && metricCall.MatchString(e.Name):
			return sighting{text: "records a metric or span with " + callOf(e), line: e.Line(), weight: 2}
		case e.Kind == effect.Log && counterCall.MatchString(e.Name):
			return sighting{text: "records a metric with " + callOf(e), line: e.Line(), weight: 2}
		case e.Kind == effect.Log && best.text == "":
			best = sighting{text: "logs with " + callOf(e), line: e.Line(), weight: 1}
		}
	}
	return best
}
