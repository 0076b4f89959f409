package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

// question is one part of a condition.
type question = *syntax.Node

func newScan(c *change.Change) *scan {
	s := &scan{Change: c, drift: drift(c), matches: map[*change.Pair][]change.Match{}, asked: map[question]bool{}, unasked: map[question]bool{}, moved: departed(c)}
	for _, p := range c.Pairs {
		s.matches[p] = c.Matches(p)
	}
	// A condition is new only if it is new both as written and with its locals replaced by their values:
	// naming a condition, or inlining one, changes only one of the two.
	added, removed := map[question]int{}, map[question]int{}
	for _, resolve := range []bool{false, true} {
		for _, d := range change.Diff(c, func(in *effect.Summary) []change.Item[question] { return keyedQuestions(in, resolve) }) {
			for _, q := range d.Added {
				added[q]++
				s.asked[q] = added[q] == 2
			}
			for _, q := range d.Removed {
				removed[q]++
				s.unasked[q] = removed[q] == 2
			}
		}
	}
	for _, p := range c.Pairs {
		s.forgetReworded(p)
	}
	return s
}

// onBothSides reports whether an effect of one side of a change has its match on the other.
func (s *scan) onBothSides(p *change.Pair, e *effect.Effect) bool {
	return slices.ContainsFunc(s.matches[p], func(m change.Match) bool { return m.Before == e || m.After == e })
}

func keyedQuestions(in *effect.Summary, resolve bool) []change.Item[question] {
	var items []change.Item[question]
	seen := map[string]bool{}
	for _, q := range slices.Concat(questions(in), implied(in)) {
		asked := q
		if resolve {
			asked = inlined(in, q)
		}
		if key := change.Question(in, asked); !seen[key] {
			seen[key] = true
			items = append(items, change.Item[question]{Key: key, Value: q})
		}
	}
	return items
}

// inlined replaces the locals of an expression that are assigned once by their values.
func inlined(in *effect.Summary, n *syntax.Node) *syntax.Node {
	if n.Is(syntax.Name) {
		return in.Resolve(n)
	}
	if n == nil || n.Kind == syntax.Closure {
		return n
	}
	copied := *n
	copied.Kids = make([]*syntax.Node, len(n.Kids))
	for i, kid := range n.Kids {
		copied.Kids[i] = inlined(in, kid)
	}
	return &copied
}

// questions lists what a function asks, in its conditions and in the truth values that it computes.
func questions(in *effect.Summary) []question {
	var found []question
	immaterial := map[*syntax.Node]bool{}
	for n := range in.Func.Body.All() {
		counts := n.Is(syntax.Loop) && n.Kid(2) != nil && !named(retryWords, n.Kid(1).String())
		if counts || n.Is(syntax.If) && change.Inert(n.Kid(2)) && change.Inert(n.Kid(3)) {
			immaterial[n.Kid(1)] = true
		}
	}
	for _, e := range in.Effects {
		cond := e.Node
		switch e.Kind {
		case effect.Guard:
		case effect.Return:
			cond = truthValue(e.Node.Kid(0), returnsTruth(in.Func) && e.Frame() == nil && !e.Node.Is(syntax.Throw))
		case effect.Bind:
			cond = truthValue(e.Value, false)
		default:
			continue
		}
		if !immaterial[cond] {
			found = append(found, slices.DeleteFunc(change.Atoms(cond), func(q question) bool { return trivial(in, q) })...)
		}
	}
	return found
}

func returnsTruth(f *syntax.Func) bool {
	return len(f.Results) == 1 && (f.Results[0].Type == "bool" || f.Results[0].Type == "boolean") || predicateName.MatchString(f.Name)
}

func truthValue(n *syntax.Node, known bool) *syntax.Node {
	if n != nil && n.Kind < syntax.Block && (known || n.Is(syntax.Binary) && (comparison(n) || n.Text == "&&" || n.Text == "||")) {
		return n
	}
	return nil
}

func comparison(n *syntax.Node) bool {
	return ordered(n) || n.Is(syntax.Binary) && (n.Text == "==" || n.Text == "!=")
}

func ordered(n *syntax.Node) bool {
	return n.Is(syntax.Binary) && (n.Text == "<" || n.Text == "<=" || n.Text == ">" || n.Text == ">=")
}

// trivial reports whether a question only asks if a call failed, or stands for one that is listed where it is computed.
func trivial(in *effect.Summary, q question) bool {
	if q.Is(syntax.Literal) || q.Is(syntax.Name) && truthValue(in.Resolve(q), false) != nil {
		return true
	}
	return effect.IsErrorTest(q) && (!q.Is(syntax.Binary) && len(q.Kids) < 3 || q.Kid(1).Is(syntax.Literal) || q.Kid(1).Last() == "Err")
}

// among returns the parts of e's checks that are in a set.
func among(set map[question]bool, e *effect.Effect) []question {
	var found []question
	for _, check := range e.Checks {
		for _, q := range change.Atoms(check.Cond) {
			for _, part := range change.Atoms(e.In.Resolve(q)) {
				if set[q] {
					found = append(found, q)
					break
				} else if set[part] {
					found = append(found, part)
				}
			}
		}
	}
	return found
}

var presenceName = regexp.MustCompile(`^(ok|found|exists|is_?[eE]mpty|is_some|is_none|isinstance|hasattr|isArray|bool|callable|length|size)$`)

// presence reports whether a question only asks if something is there, or of what type it is.
func presence(q question) bool {
	if q.Is(syntax.Binary) {
		other := q.Kid(1)
		if literal(q.Kid(0)) == "nil" {
			return true
		}
		return other.Is(syntax.Literal) && (other.Text == "nil" || (other.Text == "0" || other.Text == "1" && (q.Text == "<" || q.Text == ">=" || q.Text == "==")) && change.Sized(q.Kid(0)) != nil) ||
			other.Is(syntax.String) && other.Text == "" || q.Text == "instanceof" && !effect.IsError(q.Kid(0)) || strings.HasPrefix(q.Kid(0).String(), "typeof")
	}
	return presenceName.MatchString(q.Last()) || q.Is(syntax.Index) || q.Is(syntax.Assign)
}

// asksForReceiver reports whether a question only asks if what an effect acts through is there.
func asksForReceiver(q question, e *effect.Effect) bool {
	return strings.HasPrefix(e.Spelling(), q.String()+".")
}

// governed returns the gravest effect that runs or not by the answer to a question, or nil.
func governed(in *effect.Summary, q question) *effect.Effect {
	var found *effect.Effect
	for _, e := range in.Effects {
		if gravity(e) > gravity(found) && len(among(map[question]bool{q: true}, &effect.Effect{In: in, Checks: nearChecks(e)})) > 0 {
			found = e
		}
	}
	if found != nil {
		return found
	}
	return in.First(func(e *effect.Effect) bool {
		last := e.Checks[max(len(e.Checks), 1)-1:]
		return e.Outcome == effect.Failure && len(last) > 0 && !last[0].Passed && len(among(map[question]bool{q: true}, &effect.Effect{In: in, Checks: last})) > 0
	})
}

// nearChecks leaves out the early exits before the last, which all that follows them has passed.
func nearChecks(e *effect.Effect) []effect.Check {
	var near []effect.Check
	last := true
	for _, check := range slices.Backward(e.Checks) {
		if !check.Passed || last && !effect.IsErrorTest(check.Cond) {
			near = append(near, check)
		}
		last = last && (!check.Passed || effect.IsErrorTest(check.Cond))
	}
	return near
}

// when spells a check as the condition under which its branch runs.
func when(check effect.Check) string {
	if check.Holds {
		return code(check.Cond.String())
	}
	if check.Cond.Is(syntax.Unary) && check.Cond.Text == "!" {
		return code(check.Cond.Kid(0).String())
	}
	return code(check.Cond.String()) + " is false"
}
