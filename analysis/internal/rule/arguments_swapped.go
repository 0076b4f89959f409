package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var argumentsSwapped = rule{name: "arguments-swapped", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	for _, call := range in.Effects {
		callee := declarationOf(call)
		if callee == nil || callee == in.Func {
			continue
		}
		args, params := call.Args(), callee.Params
		i, j, ok := crossed(call, params)
		if !ok || named(turnWords, in.Func.Name, call.Name) || callsStraight(call, params, i, j) {
			continue
		}
		declared := place{in.Package.Of(callee), callee.Line}
		found = append(found, hazard{
			key: call.Name + " " + params[i].Name, weight: 84, places: append(at(call), declared), subjects: []string{args[i].String(), args[j].String()},
			title:  say("%s passes %s and %s the wrong way round", in, args[i], args[j]),
			detail: say("It %s with %s for the parameter %s, and %s for %s (%s).", action(call), args[i], code(params[i].Name), args[j], code(params[j].Name), declared),
			trial:  say("run %s with %s and %s set apart; each must have its own effect", in, args[i], args[j]),
		})
	}
	return found
}}

var (
	// turnWords names functions whose job may be to exchange two things.
	turnWords = phrase.List("swap*, revers*, invers*, invert*, flip*, mirror*, transpos*, undo*, revert*, reply, rollback")
	// sideWords names the two sides of something, which one caller may see the other way round.
	sideWords = phrase.List("left, right, lhs, rhs, src, source, dst, dest*, target, from, to, old, new, prev*, next, first, second, local, remote, in, out, input, output, other, width, height")
)

type methodsByName struct{}

// declarationOf returns the function that a call with several arguments runs, or nil. For a method of a Go interface it is
// one that implements it, provided that all such name their parameters alike.
func declarationOf(call *effect.Effect) *syntax.Func {
	if len(call.Args()) < 2 {
		return nil
	}
	if call.Callee != nil {
		return call.Callee
	}
	pkg := call.In.Package
	if receiver := pkg.Type(call.In.TypeName(call.Node.Kid(0).Kid(0))); receiver == nil || !receiver.Interface || call.In.Func.File.Language != syntax.Go {
		return nil
	}
	methods := effect.Memo(pkg, methodsByName{}, func() map[string][]*syntax.Func {
		all := map[string][]*syntax.Func{}
		for _, in := range pkg.Funcs() {
			if in.Func.Owner != "" {
				all[in.Func.Name] = append(all[in.Func.Name], in.Func)
			}
		}
		return all
	})[call.Name]
	if len(methods) == 0 || len(methods) > commonDeed || len(methods[0].Params) != len(call.Args()) || slices.ContainsFunc(methods, func(f *syntax.Func) bool {
		return !slices.EqualFunc(f.Params, methods[0].Params, func(a, b syntax.Var) bool { return a.Name == b.Name })
	}) {
		return nil
	}
	return methods[0]
}

// crossed returns two arguments that each go by the name of the other's parameter.
func crossed(call *effect.Effect, params []syntax.Var) (i, j int, ok bool) {
	args := call.Args()
	n := min(len(args), len(params), commonDeed)
	for i := range n {
		if bears(args[i], params[i]) {
			continue
		}
		for j := range n {
			// With two types, the compiler has checked the order.
			mixable := params[i].Type == params[j].Type || call.In.Func.File.Language == syntax.Python
			if mixable && bears(args[i], params[j]) && !bears(args[j], params[j]) && recalls(args[j], params[i], params[j]) && !named(sideWords, params[i].Name, params[j].Name) {
				return min(i, j), max(i, j), true
			}
		}
	}
	return 0, 0, false
}

// bears reports whether an argument has a parameter's name, in any spelling, and perhaps with more words in front.
func bears(arg *syntax.Node, param syntax.Var) bool {
	const shortest = 4
	name := strings.Join(phrase.Words(param.Name), "")
	if !arg.Is(syntax.Name) && !arg.Is(syntax.Field) || len(name) < shortest || strings.ContainsAny(param.Name, "0123456789") {
		return false
	}
	words := phrase.Words(arg.Text)
	for from := range words {
		if strings.Join(words[from:], "") == name {
			return true
		}
	}
	return false
}

// recalls reports whether an argument's last word is in the name of one parameter, and not in that of another.
func recalls(arg *syntax.Node, param, other syntax.Var) bool {
	const shortest = 3
	words := phrase.Words(arg.Text)
	if !arg.Is(syntax.Name) && !arg.Is(syntax.Field) || len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	return bears(arg, param) || len(last) >= shortest && strings.Contains(strings.ToLower(param.Name), last) && !strings.Contains(strings.ToLower(other.Name), last)
}

// callsStraight reports whether the same function also makes the call the other way round, and so means both.
func callsStraight(call *effect.Effect, params []syntax.Var, i, j int) bool {
	return slices.ContainsFunc(call.In.Effects, func(e *effect.Effect) bool {
		return e != call && e.Name == call.Name && len(e.Args()) > j && slices.ContainsFunc([]int{i, j}, func(k int) bool {
			return bears(e.Args()[k], params[k]) || usesName(e.Args()[k], params[k].Name)
		})
	})
}
