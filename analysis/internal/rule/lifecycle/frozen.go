package lifecycle

import (
	"regexp"
	"slices"
	"unicode"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	passingWords = phrase.List("pending, paused, pausing, busy, blocked, progress, suspended, throttled, revok*, rebalancing, " +
		"reconnecting, flushing, syncing, loading, refreshing, waiting, inflight")
	// A variable of such a name is there to stand for the zero value.
	zeroWords   = phrase.List("zero*, empty, blank, default*, null, nil, none, unset")
	atomicStore = regexp.MustCompile(`^Store(Int|Uint)\d*$`)
)

// FrozenState finds a variable that is tested but can never change, and a flag for a passing state that is never lowered.
func FrozenState(in *effect.Summary) []*hazard.Hazard {
	found := stuckFlags(in)
	for _, use := range in.Of(effect.Guard, effect.AtomicLoad) {
		for _, name := range testedNames(use) {
			local := in.Local(name)
			if local == nil || !declares(local) || code.Named(zeroWords, name.Text) {
				continue
			}
			if form := frozen(in, local); form != "" {
				h := hazard.New(form, name.Text).As(form).On("use", in, name).On("declared", in, local.Declared)
				found = append(found, h)
			}
		}
	}
	return found
}

func declares(local *effect.Local) bool {
	return local.Declared.Is(syntax.Assign) && local.Declared.Text == ":="
}

// testedNames returns the variables that an effect loads, or tests as they are.
func testedNames(use *effect.Effect) []*syntax.Node {
	if use.Is(effect.AtomicLoad) {
		return []*syntax.Node{use.Subject}
	}
	var names []*syntax.Node
	for _, atom := range change.Atoms(use.Node) {
		if code.Comparison(atom) {
			names = append(names, atom.Kids...)
		} else {
			names = append(names, atom)
		}
	}
	return names
}

// frozen says in which way a variable can never change, or returns "".
func frozen(in *effect.Summary, local *effect.Local) string {
	if len(local.Values) == 0 {
		// The tree does not show whether it is the address that goes somewhere, so any other mention may set it.
		tests := 0
		for _, use := range in.Of(effect.Guard) {
			tests += len(slices.DeleteFunc(testedNames(use), func(n *syntax.Node) bool { return in.Local(n) != local }))
		}
		if code.Written(in, syntax.Go) && local.Mentions == 1+tests+inLogs(in, local) {
			return "unset"
		}
		return ""
	}
	first := code.Literal(local.Values[0])
	if first == "" || first == "nil" {
		return ""
	}
	values := slices.Clone(local.Values)
	for _, e := range in.Effects {
		if atomicStore.MatchString(e.Name) && in.Local(e.Node.Kid(1)) == local {
			values = append(values, e.Node.Kid(2))
		}
	}
	if len(values) == 1 || slices.ContainsFunc(values, func(n *syntax.Node) bool { return code.Literal(n) != first }) {
		return ""
	}
	return "constant"
}

func inLogs(in *effect.Summary, local *effect.Local) int {
	return len(in.Where(func(e *effect.Effect) bool { return e.Is(effect.Log) && in.Mentions(e.Node, local) }))
}

func stuckFlags(in *effect.Summary) []*hazard.Hazard {
	var found []*hazard.Hazard
	for _, e := range in.Of(effect.Store) {
		if code.Literal(e.Value) != "true" || !code.Named(passingWords, e.Name) || e.SetsUp() || unicode.IsUpper(rune(e.Name[0])) {
			continue
		}
		uses := in.Package.Named(e.Name)
		read := code.First(uses, func(x *effect.Effect) bool { return x.Is(effect.Read) })
		lowered := code.First(uses, func(x *effect.Effect) bool { return x.Is(effect.Store) && code.Literal(x.Value) != "true" && !x.Fresh })
		if read != nil && lowered == nil {
			found = append(found, hazard.New(e.Name, e.Name).At("raised", e).At("read", read).With("flag", e.Name))
		}
	}
	return found
}
