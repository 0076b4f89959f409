package code

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

// Words by which a channel, a call or a condition shows what it is for.
var (
	StopWords = phrase.List("done, stop*, quit*, clos*, shutdown*, shutting, cancel*, exit*, ctx, context, dying, dead, die, " +
		"abort*, term*, kill*, halt*, finish*, interrupt*, running, alive, active, sig*, destroyed, disposed")
	TimerWords = phrase.List("after, timer*, tick*, timeout*, deadline*, sleep, expir*")
	RetryWords = phrase.List("retry*, retrie*, attempt*, tries, backoff*")
	slotWords  = phrase.List("sem, sema, semaphore, slot*, token*, limit*, throttl*, permit*, lock, mu, pool")
)

// Capacity returns the size that a channel is made with, as written, "0" for none, or "" if it is not known.
func Capacity(e *effect.Effect) string {
	made := e.In.Resolve(e.Subject)
	if made.Is(syntax.Field) || e.Target != "" {
		made = FirstValue(e.In.Package, made.Last())
	}
	switch {
	case !made.Is(syntax.New) || !strings.Contains(made.Text, "chan"):
		return ""
	case len(made.Kids) == 0:
		return "0"
	}
	return made.Kid(0).String()
}

type firstValueOf string

// FirstValue returns what a field of this name is first given, in a literal or in a store, or nil.
func FirstValue(pkg *effect.Package, field string) *syntax.Node {
	return effect.Memo(pkg, firstValueOf(field), func() *syntax.Node {
		for in := range pkg.Mentioning(field) {
			for n := range in.Func.Body().All() {
				name, value := n.Kid(0), n.Kid(1)
				if n.Is(syntax.Assign) {
					name, value = name.Kid(0), value.Kid(0)
				} else if !n.Is(syntax.Pair) {
					continue
				}
				if name.Last() == field && value != nil && Literal(value) != "nil" {
					return in.Resolve(value)
				}
			}
		}
		return nil
	})
}

// arms spells the awaited operations of the select that an effect is an arm of. The default is "default".
func arms(e *effect.Effect) []string {
	var names []string
	for i := 0; e.Select.Kid(i) != nil; i++ {
		names = append(names, cmp.Or(e.Select.Kid(i).Kid(0).String(), "default"))
	}
	return names
}

// HasDefault reports whether a channel operation is an arm of a select that never waits.
func HasDefault(e *effect.Effect) bool { return slices.Contains(arms(e), "default") }

// CanGiveUp reports whether a channel operation waits beside a stop signal or a timer.
func CanGiveUp(e *effect.Effect) bool {
	return Named(StopWords, arms(e)...) || Named(TimerWords, arms(e)...)
}

// OnlyStops reports whether every arm of an effect's select waits for something to stop.
func OnlyStops(e *effect.Effect) bool {
	return !slices.ContainsFunc(arms(e), func(arm string) bool { return !Named(StopWords, arm) })
}

// Blocks reports whether e waits for another thread, for as long as that takes.
func Blocks(e *effect.Effect) bool {
	if !e.Is(effect.Send, effect.Receive, effect.Wait) || HasDefault(e) || Named(TimerWords, arms(e)...) {
		return false
	}
	switch e.Kind {
	case effect.Send:
		return !hasRoom(e)
	case effect.Receive:
		return !Named(TimerWords, e.Subject.String()) && !Named(slotWords, e.Subject.Last())
	}
	if Written(e.In, syntax.Go) {
		return strings.HasSuffix(e.In.TypeName(e.Subject), "Group")
	}
	return e.Name == "join" && len(e.Args()) == 0
}

// hasRoom reports whether a send is into a buffer that is meant to have room for it.
func hasRoom(send *effect.Effect) bool {
	// In Rust, only a bounded channel's send is of this kind.
	if Written(send.In, syntax.Go, syntax.Rust) {
		// A buffer of one is the usual way to leave a single reply without waiting.
		size := Capacity(send)
		return size == "1" || size != "" && size != "0" && send.Target == ""
	}
	// Other languages' queues have no limit by default.
	made := FirstValue(send.In.Package, send.Subject.Last())
	if field := send.In.Package.Field(send.Target); made == nil && field != nil {
		made = field.Value
	}
	if made.Is(syntax.Call) {
		return len(made.Kids) == 1
	}
	return made.Kid(0) == nil
}
