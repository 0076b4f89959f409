// Package hazard is what a rule returns: the sites and facts of a finding that is not yet known to be new.
package hazard

import (
	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// Hazard is a way for some code to break a promise. The rule's catalog entry words it.
type Hazard struct {
	// Key is the same for the same hazard on both sides of a change, so it holds no line and no local's name.
	Key string
	// Form picks one of the forms of the rule's entry.
	Form string
	// Sites starts with the place to look at first.
	Sites    []finding.Site
	Facts    map[string]string
	Subjects []string
	// Confirm, if set, searches the package for the rest of the hazard, and reports whether it is there. That is costly,
	// so it is called only for a hazard that is new.
	Confirm func() bool
	// Before, if set, returns the sites that show what the function's earlier version did instead.
	Before func(base *effect.Summary) []finding.Site
}

// New starts a hazard about the named locks, fields or calls.
func New(key string, subjects ...string) *Hazard {
	return &Hazard{Key: key, Subjects: subjects, Facts: map[string]string{}}
}

// Confirmed calls Confirm, if there is one.
func (h *Hazard) Confirmed() bool { return h.Confirm == nil || h.Confirm() }

// As sets the form.
func (h *Hazard) As(form string) *Hazard {
	h.Form = form
	return h
}

// With adds a fact.
func (h *Hazard) With(name, value string) *Hazard {
	h.Facts[name] = value
	return h
}

// At adds the site of an effect, or those of a chain of calls. A nil effect adds none.
func (h *Hazard) At(role string, chain ...*effect.Effect) *Hazard {
	for _, e := range chain {
		if e != nil {
			h.Sites = append(h.Sites, SiteOf(role, e))
		}
	}
	return h
}

// On adds the site of a piece of a function's code.
func (h *Hazard) On(role string, in *effect.Summary, n *syntax.Node) *Hazard {
	site := line(role, in, n.Line)
	site.Code = n.In(in.Func.File.Language)
	h.Sites = append(h.Sites, site)
	return h
}

// Near adds the head's line that is about where a line of the base was.
func (h *Hazard) Near(p *change.Pair, was int) *Hazard {
	guess, nearest := p.Head.Func.Line+was-p.Base.Func.Line, p.Head.Func.Line
	for _, e := range p.Head.Effects {
		if e.Line() <= guess {
			nearest = max(nearest, e.Line())
		}
	}
	h.Sites = append(h.Sites, line("here", p.Head, nearest))
	return h
}

func line(role string, in *effect.Summary, number int) finding.Site {
	at := report.Evidence{File: in.Func.File.Path, Line: number, Function: in.Func.FullName(), Base: in.InBase()}
	return finding.Site{Role: role, Evidence: at, Func: in.Func}
}

// SiteOf says where an effect is, and what it does.
func SiteOf(role string, e *effect.Effect) finding.Site {
	site := line(role, e.In, e.Line())
	site.Verb, site.Code = "calls", e.Spelling()
	switch {
	case e.Statement != nil:
		site.Verb, site.Code = "runs "+e.Statement.Verb+" on", e.Statement.Table
	case e.Is(effect.Store) && e.Way == effect.Delete:
		site.Verb = "deletes from"
	case e.Is(effect.Store) && e.Way == effect.Insert:
		site.Verb = "adds to"
	case e.Is(effect.Store):
		site.Verb = "writes"
	case e.Is(effect.Read):
		site.Verb = "reads"
	case e.Is(effect.Lock, effect.ReadLock) && e.Callee == nil:
		site.Verb, site.Code = "takes", e.Subject.String()
	case e.Node.Is(syntax.Call):
	case e.Is(effect.Send):
		site.Verb = "sends on"
	default:
		site.Verb = "waits on"
	}
	return site
}
