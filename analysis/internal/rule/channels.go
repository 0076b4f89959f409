package rule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	stopWords  = phrase.List("done, stop*, quit*, clos*, shutdown*, shutting, cancel*, exit*, ctx, context, dying, dead, die, abort*, term*, kill*, halt*, finish*, interrupt*, running, alive, active, signal, sig*, destroyed, disposed")
	timerWords = phrase.List("after, timer*, tick*, timeout*, deadline*, sleep, expir*")
	slotWords  = phrase.List("sem, sema, semaphore, slot*, token*, limit*, throttl*, permit*, lock, mu, pool")
)

// capacity returns the size that a channel is made with, as written, "0" for none, or "" if it is not known.
func capacity(e *effect.Effect) string {
	made := e.In.Resolve(e.Subject)
	if !made.Is(syntax.New) && e.Target != "" {
		made = firstValue(e.In.Package, e.Target)
	} else if made.Is(syntax.Field) {
		// Where the holder's type is not known, the field's name has to do.
		made = firstValue(e.In.Package, "."+made.Text)
	}
	switch {
	case !made.Is(syntax.New) || !strings.Contains(made.Text, "chan"):
		return ""
	case len(made.Kids) == 0:
		return "0"
	}
	return made.Kid(0).String()
}

type builtWith struct{}

// firstValue returns what a field is first given, in a literal of its type or in a store, or nil.
func firstValue(pkg *effect.Package, target string) *syntax.Node {
	return effect.Memo(pkg, builtWith{}, func() map[string]*syntax.Node {
		values := map[string]*syntax.Node{}
		keep := func(target string, value *syntax.Node) {
			if values[target] == nil && value != nil && value.Text != "nil" {
				values[target] = value
			}
		}
		for _, in := range pkg.Funcs() {
			for n := range in.Func.Body.All() {
				for _, pair := range n.Kids {
					if n.Kind == syntax.New && pair.Is(syntax.Pair) {
						keep(n.Text+"."+pair.Kid(0).Last(), in.Resolve(pair.Kid(1)))
						keep("."+pair.Kid(0).Last(), in.Resolve(pair.Kid(1)))
					}
				}
			}
		}
		for _, e := range pkg.All(effect.Store) {
			keep(e.Target, e.In.Resolve(e.Value))
		}
		return values
	})[target]
}

// armNames spells the awaited operations of a select. The default is "default".
func armNames(selection *syntax.Node) []string {
	var names []string
	for _, arm := range selection.Kids {
		names = append(names, cmp.Or(arm.Kid(0).String(), "default"))
	}
	return names
}

func hasDefault(e *effect.Effect) bool {
	return e.Select != nil && slices.Contains(armNames(e.Select), "default")
}

// hasWayOut reports whether a channel operation can be given up.
func hasWayOut(e *effect.Effect) bool {
	return e.Select != nil && (hasDefault(e) || named(stopWords, armNames(e.Select)...) || named(timerWords, armNames(e.Select)...))
}

// blocks reports whether e waits for another thread, for as long as that takes.
func blocks(e *effect.Effect) bool {
	switch e.Kind {
	case effect.Send:
		// A buffer of one is the usual way to leave a single reply without waiting.
		size := capacity(e)
		fixed := size == "1" || size != "" && size != "0" && e.Target == ""
		return !hasDefault(e) && !fixed && (e.Select == nil || !named(timerWords, armNames(e.Select)...)) && !unboundedSend(e)
	case effect.Receive:
		return !hasDefault(e) && !named(timerWords, e.Subject.String()) && !named(slotWords, e.Subject.Last()) &&
			(e.Select == nil || !named(timerWords, armNames(e.Select)...))
	case effect.Wait:
		return e.In.Func.File.Language == syntax.Go && strings.HasSuffix(e.In.TypeName(e.Subject), "Group") || e.Name == "join" && len(e.Args()) == 0
	}
	return false
}

// unboundedSend reports whether a send may be into a queue with no limit, which other languages' queues are by default.
func unboundedSend(e *effect.Effect) bool {
	// In Rust, only a bounded channel's send is of this kind.
	if language := e.In.Func.File.Language; language == syntax.Go || language == syntax.Rust {
		return false
	}
	made := firstValue(e.In.Package, e.Target)
	if field := e.In.Package.Field(e.Target); made == nil && field != nil {
		made = field.Value
	}
	sized := made.Is(syntax.Call) && len(made.Kids) > 1 || made.Is(syntax.New) && len(made.Kids) > 0
	return !sized
}
