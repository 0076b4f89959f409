package hygiene

import (
	"regexp"
	"slices"

	"github.com/org/dtplan-action/internal/syntax"
)

var (
	realSleep = regexp.MustCompile(`^(time\.Sleep|(time|asyncio|gevent|trio|anyio|(\w+\.)*[tT]hread|tokio\.time|(\w+\.)*TimeUnit\.\w+)\.sleep` +
		`|(node:)?timers/promises\.setTimeout|time\.After)$|\.waitForTimeout$`)
	// JavaScript has no sleep of its own, so every project writes one.
	scriptSleep = regexp.MustCompile(`(^|\.)(sleep|delay)$`)
	pausedClock = regexp.MustCompile(`start_paused`)
)

func sleeps(t *test) []habit {
	if _, _, line := t.attribute(pausedClock); line > 0 {
		return nil
	}
	var found []habit
	for _, n := range t.waits(nil, t.Body()) {
		found = append(found, habit{"sleep-as-wait", n.String(), n.Line, t.title() + " sleeps for a fixed time, where a slow runner needs it to wait for a condition."})
	}
	return found
}

// waits appends the sleeps on the test's own path. One in a loop polls, and one in a callback plays slow work.
func (t *test) waits(found []*syntax.Node, n *syntax.Node) []*syntax.Node {
	switch {
	case n == nil, n.Is(syntax.Loop), n.Is(syntax.Select), n.Is(syntax.Closure), n.Is(syntax.Spawn):
		return found
	case n.Is(syntax.Range) && !hasSubtest(n):
		return found
	case isSubtest(n):
		return t.waits(found, n.Kid(2).Kid(1))
	case n.Is(syntax.Block):
		for i, statement := range n.Kids {
			if statement.Is(syntax.Call) && t.callee(statement) == "tokio.time.pause" {
				break
			}
			if sleep := t.sleepIn(statement); sleep != nil && i < len(n.Kids)-1 {
				found = append(found, sleep)
			}
			found = t.waits(found, statement)
		}
		return found
	}
	for _, kid := range n.Kids {
		found = t.waits(found, kid)
	}
	return found
}

func isSubtest(n *syntax.Node) bool {
	return n.Is(syntax.Call) && n.Last() == "Run" && n.Kid(2).Is(syntax.Closure)
}

func hasSubtest(loop *syntax.Node) bool {
	return loop.Kid(2) != nil && slices.ContainsFunc(loop.Kid(2).Kids, isSubtest)
}

// sleepIn returns the call, if the whole statement is a sleep of some length.
func (t *test) sleepIn(statement *syntax.Node) *syntax.Node {
	n := statement
	if n.Is(syntax.Await) || n.Is(syntax.Receive) {
		n = n.Kid(0)
	}
	if !n.Is(syntax.Call) || n.Kid(1).String() == "0" {
		return nil
	}
	script := t.File.Language == syntax.JavaScript || t.File.Language == syntax.TypeScript
	if name := t.callee(n); realSleep.MatchString(name) || script && scriptSleep.MatchString(name) {
		return n
	}
	return nil
}
