package rule

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var unguardedField = rule{name: "unguarded-field", inspect: unguarded}

type unguardedIn struct{ *effect.Summary }

// unguarded is kept, since unsynchronizedField leaves out what it finds.
func unguarded(in *effect.Summary) []hazard {
	return effect.Memo(in.Package, unguardedIn{in}, func() []hazard { return findUnguarded(in) })
}

func findUnguarded(in *effect.Summary) []hazard {
	var found []hazard
	// Writes come first, since one use of a field speaks for the rest.
	for _, e := range slices.Concat(in.Of(effect.Store), in.Of(effect.Read)) {
		if e.Target == "" || e.SetsUp() || beforeStart(e) || !racy(e) {
			continue
		}
		g := guardOf(in.Package, e.Target)
		if g == nil || e.MayHold(g.lock) || len(e.Held) > 0 && e.Is(effect.Read) || ownCopy(e) || published(e) {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(g.uses), func(use *effect.Effect) bool { return use.In == in && use.Frame() == e.Frame() })
		exceptions := len(g.bare) - 1
		if len(others) == 0 || exceptions*2 > len(others) || e.Is(effect.Read) && !others[0].Is(effect.Store) {
			continue
		}
		peer := others[0]
		if e.Is(effect.Read) && e.Frame() == nil && soleWriter(in, others) {
			continue
		}
		// One function proves little where the lock is another type's, or is only held while starting.
		// A method of the guarded type itself cannot reach such a lock, so its caller holds it or has a copy.
		if owner(g.lock) != owner(e.Target) && (len(others) == 1 || in.Func.Owner == owner(e.Target) && strings.Contains(g.lock, ".")) || startMethod.MatchString(peer.In.Func.Name) && !slices.ContainsFunc(others[1:], ofKind(effect.Store)) {
			continue
		}
		hold, _ := holdAround(peer, g.lock)
		h := hazard{
			key: e.Target, weight: max(70+3*min(len(others), 4)-8*exceptions, 56), places: at(e, peer),
			title:    say("%s can now race with %s on %s", in, peer.In, code(e.Name)),
			detail:   say("%s %s without %s. %s %s under that lock%s.", in, action(e), lockFor(e, hold), peer.In, action(peer), asDo(len(others)-1, "use it under the lock too")),
			trial:    say("run %s and %s at once under the race detector", in, peer.In),
			subjects: []string{e.Subject.String(), lockOf(hold).String()},
		}
		if peer.In == in {
			h.title = say("%s can now race with itself on %s", in, code(e.Name))
		}
		if in.Func.File.Language != syntax.Go {
			h.trial = say("run %s and %s from several threads; no update of %s may be lost or seen halfway", in, peer.In, code(e.Name))
		}
		if e.Scope.Inner(effect.Detached) != nil {
			h.detail += " This closure runs later, so no lock that is held around it covers it."
		}
		if e.Is(effect.Store) {
			h.weight += 6
		}
		// Starting and configuring are mostly over before the value is shared.
		if e.Is(effect.Store) && whileStarting(e) && !stopMethod.MatchString(peer.In.Func.Name) || e.Is(effect.Read) && len(others) == 1 && named(configWords, e.Name) {
			h.weight = medium - 5
		}
		found = append(found, h)
	}
	return found
}

// soleWriter reports whether a private function makes every write to a field, through helpers of its own.
func soleWriter(in *effect.Summary, uses []*effect.Effect) bool {
	return !in.Func.Exported && !slices.ContainsFunc(uses, func(use *effect.Effect) bool {
		callers := in.Package.Callers(use.In.Func)
		return use.Is(effect.Store) && (use.In.Func.Exported || len(callers) == 0 || slices.ContainsFunc(callers, func(call *effect.Effect) bool { return call.In != in || call.Later() }))
	})
}

// racy reports whether the language lets this use go wrong without a lock.
func racy(e *effect.Effect) bool {
	switch e.In.Func.File.Language {
	case syntax.Go, syntax.Java:
		return true
	case syntax.Python:
		// One read, or one plain assignment, is atomic.
		return e.Is(effect.Store) && e.Way != effect.Replace
	}
	return false
}

// ownCopy reports whether a field is reached through a local that holds a value of its own: a copy, or one handed over.
func ownCopy(e *effect.Effect) bool {
	root := e.Subject.Root()
	local := e.In.Locals[root]
	if local == nil || root == e.In.Func.Self || !e.Subject.Kid(0).Is(syntax.Name) {
		return false
	}
	return e.In.Func.File.Language == syntax.Go && !strings.HasPrefix(e.In.TypeOf(e.Subject.Kid(0)), "*") ||
		e.In.Resolve(e.Subject.Kid(0)).Is(syntax.Call) || e.In.Resolve(e.Subject.Kid(0)).Is(syntax.Receive)
}

// published reports whether a read of another value's field follows a wait, which may order it after the write.
func published(e *effect.Effect) bool {
	return e.Is(effect.Read) && e.Subject.Root() != e.In.Func.Self && e.In.First(func(x *effect.Effect) bool {
		return x.Is(effect.Receive, effect.Wait) && x.Index < e.Index
	}) != nil
}

var startMethod = regexp.MustCompile(`^_*(?i:start(ing|up)?|open|run|serve|provision)$`)

// beforeStart reports whether a store builds a field in a start method, before that starts any thread.
func beforeStart(e *effect.Effect) bool {
	return e.Is(effect.Store) && e.Value.Is(syntax.New) && e.Frame() == nil && e.Loop() == nil && startMethod.MatchString(e.In.Func.Name) &&
		e.In.First(func(x *effect.Effect) bool { return x.Index < e.Index && x.Does(effect.Spawn) }) == nil
}

var configWords = phrase.List("config, conf, cfg, options, opts")

// whileStarting reports whether an effect is only reached from a start method, before that starts any thread.
func whileStarting(e *effect.Effect) bool {
	if e.Frame() != nil || e.In.First(func(x *effect.Effect) bool { return x.Index < e.Index && x.Does(effect.Spawn) }) != nil {
		return false
	}
	callers := e.In.Package.Callers(e.In.Func)
	return opensValue.MatchString(e.In.Func.Name) || !e.In.Func.Exported && len(callers) > 0 && !slices.ContainsFunc(callers, func(call *effect.Effect) bool {
		return call.Later() || !opensValue.MatchString(call.In.Func.Name)
	})
}

var opensValue = regexp.MustCompile(`^_*(?i:start|open|init)$|^(open|init)[A-Z]`)

// asDo counts the further functions that keep a convention.
func asDo(others int, what string) string {
	switch others {
	case 0:
		return ""
	case 1:
		verb, rest, _ := strings.Cut(what, " ")
		if verb == "do" {
			verb = "doe"
		}
		return "; one more function " + verb + "s " + rest
	}
	return fmt.Sprintf("; %d more functions %s", others, what)
}
