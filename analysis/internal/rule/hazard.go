package rule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// hazard is a finding before it is known to be new.
type hazard struct {
	// rule overrides the name of the rule that found it.
	rule string
	// key is the same for the same hazard on both sides of a change, so it holds no line and no local's name.
	key string
	// places starts with the one to look at first.
	places []place
	// own counts the places that the rule itself gave.
	own int
	// weight ranks the hazard, and sets its confidence.
	weight int
	// surface overrides the rule's. If both are empty, it is that of the code.
	surface              string
	title, detail, trial string
	subjects             []string
	// alike holds other places with the same fault. If the change leaves one alone, the fault is not new.
	alike []*effect.Effect
	// before, if set, says what the function's earlier version did instead.
	before func(base *effect.Summary) string
}

// The least weights of the confidences.
const (
	medium = 40
	high   = 75
)

func confidence(weight int) report.Confidence {
	switch {
	case weight >= high:
		return report.High
	case weight >= medium:
		return report.Medium
	}
	return report.Low
}

// place is a line of a function.
type place struct {
	in   *effect.Summary
	line int
}

func at(effects ...*effect.Effect) []place {
	var places []place
	for _, e := range effects {
		if e != nil {
			places = append(places, place{e.In, e.Line()})
		}
	}
	return places
}

func (p place) String() string { return fmt.Sprintf("%s:%d", path.Base(p.in.Func.File.Path), p.line) }

// say is Sprintf for findings. A function or a piece of syntax is set as code; so is an effect, followed by its place.
func say(format string, values ...any) string {
	spelled := slices.Clone(values)
	for i, value := range values {
		switch v := value.(type) {
		case *effect.Summary:
			spelled[i] = code(v.Func.FullName())
		case *syntax.Node:
			spelled[i] = code(v.String())
		case *effect.Effect:
			spelled[i] = code(v.Spelling()) + " " + cite(v)
		}
	}
	return fmt.Sprintf(format, spelled...)
}

func cite(e *effect.Effect) string { return "(" + at(e)[0].String() + ")" }

func code(text string) string {
	const longest = 90
	runes := []rune(strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "`", "'"))
	if len(runes) > longest {
		runes = append(runes[:longest-1], '…')
	}
	return "`" + string(runes) + "`"
}

// list joins the first few items as a sentence would.
func list(items []string) string {
	const most = 3
	switch n := len(items); {
	case n > most:
		return strings.Join(items[:most], ", ") + fmt.Sprintf(" and %d more", n-most)
	case n > 1:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}

// action says what an effect does, as in "sends on `ch` (hub.go:12)".
func action(e *effect.Effect) string {
	switch {
	case e.Statement != nil:
		return fmt.Sprintf("runs %s on %s %s", e.Statement.Verb, code(e.Statement.Table), cite(e))
	case e.Is(effect.Store) && e.Way == effect.Delete:
		return say("deletes from %s", e)
	case e.Is(effect.Store) && e.Way == effect.Insert:
		return say("adds to %s", e)
	case e.Is(effect.Store) && e.Way == effect.Replace && e.Value.Is(syntax.Literal):
		return say("sets %s to %s %s", e.Subject, e.Value, cite(e))
	case e.Is(effect.Store):
		return say("writes %s", e)
	case e.Is(effect.Return):
		return "fails " + cite(e)
	case e.Is(effect.Read):
		return say("reads %s", e)
	case e.Is(effect.Lock, effect.ReadLock) && e.Callee == nil:
		return say("takes %s %s", e.Subject, cite(e))
	case e.Is(effect.Spawn) && !e.Node.Is(syntax.Call):
		return "starts a goroutine " + cite(e)
	case e.Node.Is(syntax.Call):
		return say("calls %s", e)
	case e.Is(effect.Send):
		return say("sends on %s", e)
	}
	return say("waits on %s", e)
}

// doing is action without the place, for a title.
func doing(e *effect.Effect) string { return strings.TrimSuffix(action(e), " "+cite(e)) }

// noting names a function, and says so if the diff does not show it.
func (s *scan) noting(in *effect.Summary) string {
	if s.PairOf(in) == nil {
		return say("%s, which is unchanged,", in)
	}
	return say("%s", in)
}

// through says what the last effect of a chain of calls does, starting from the first.
func through(chain []*effect.Effect) string {
	if len(chain) == 1 {
		return action(chain[0])
	}
	last := chain[len(chain)-1]
	if len(chain) == 2 {
		return action(chain[0]) + ", which " + action(last)
	}
	return say("%s, and through it %s, which %s", action(chain[0]), last.In, action(last))
}
