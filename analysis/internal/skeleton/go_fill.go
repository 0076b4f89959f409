package skeleton

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// goFillers guess at the operation and the observation. A family that is not here gets a plain call.
var goFillers = map[string]func(*goGuesser){
	concurrentCallers: (*goGuesser).fillCallers,
	crashRecovery:     (*goGuesser).fillCrash,
	duplicateDelivery: (*goGuesser).fillDelivery,
	leaseExpiry:       (*goGuesser).fillLease,
	staleCache:        (*goGuesser).fillCache,
	twoTenants:        (*goGuesser).fillTenants,
	noisyNeighbour:    func(g *goGuesser) { g.act("call", g.fn, always("tenant")) },
	stopDuringWork:    (*goGuesser).fillStop,
	leaderChange:      func(g *goGuesser) { g.act("call", g.fn, always("value")) },
	lostReply:         func(g *goGuesser) { g.act("call", g.fn, always("n")) },
}

func fillGo(d *draft) {
	d.imports = map[string]string{}
	g := &goGuesser{draft: d, names: goNames(d), ready: map[string]bool{}}
	switch {
	case slices.ContainsFunc(goBuiltins, func(name string) bool { return g.names[name] }):
		// The package has redefined what the test needs, so the test stands outside it.
		d.Package += "_test"
		return
	case d.family.name == mixedFormats:
		g.fillFormats()
		return
	case d.fn == nil:
		return
	}
	d.fn = d.carrier()
	made := g.build()
	d.guesses["build"] = made.text
	goFillers[d.family.name](g)
	if g.built && !d.usesSut() {
		d.guesses["build"] += "\n_ = sut"
	}
	// A call that needs review may need more set-up too, and none is safe on a doubtful set-up.
	sure := made.sure && d.settled["call"]
	d.settled["build"], d.settled["call"], d.settled["observe"] = sure, sure, sure && d.settled["observe"]
}

func always(expression string) func(string) string {
	return func(string) string { return expression }
}

func returnsError(fn *syntax.Func) bool {
	return len(fn.Results) > 0 && fn.Results[len(fn.Results)-1].Type == "error"
}

func (g *goGuesser) call(fn *syntax.Func, number func(string) string) snippet {
	call := g.invoke(fn, func(v syntax.Var) snippet { return g.value(v, scopeOf(fn), number) })
	// What is unexported may count on its caller for a lock or a check.
	call.sure = call.sure && !call.broken && fn.Owner != "" && (fn.Exported || locks(fn)) && g.confined(fn, 0)
	return call
}

// act fills a slot with a call that yields its error, and reports whether the guess is sure.
func (g *goGuesser) act(slot string, fn *syntax.Func, number func(string) string) bool {
	call := g.call(fn, number)
	switch {
	case !returnsError(fn):
		if len(fn.Results) > 0 {
			// go vet objects to some results being dropped in silence.
			call.text = strings.Repeat("_, ", len(fn.Results)-1) + "_ = " + call.text
		}
		g.guesses[slot] = call.code(call.text + "\nreturn nil")
	case len(fn.Results) == 1:
		g.guesses[slot] = call.code("return " + call.text)
	default:
		g.guesses[slot] = call.code(strings.Repeat("_, ", len(fn.Results)-1) + "err := " + call.text + "\nreturn err")
	}
	return call.sure
}

// look fills the observation with a call's first result, put into format.
func (g *goGuesser) look(fn *syntax.Func, number func(string) string, format string) bool {
	call := g.call(fn, number)
	if len(fn.Results) == 1 {
		g.guesses["observe"] = call.code("return " + fmt.Sprintf(format, call.text))
	} else {
		g.guesses["observe"] = call.code("got" + strings.Repeat(", _", len(fn.Results)-1) + " := " + call.text + "\nreturn " + fmt.Sprintf(format, "got"))
	}
	return call.sure
}

// reachesFinding reports whether a first call of the function gets to the line that the finding is about.
func (g *goGuesser) reachesFinding() bool {
	return g.fn.Line <= g.line && g.line <= g.fn.EndLine && g.reaches(g.fn, g.fn.Body(), g.line, false)
}

// counter finds the function's tally and the method that shows it.
func (g *goGuesser) counter() (tally, *syntax.Func) {
	count, ok := tallyOf(g.fn)
	if !ok {
		return count, nil
	}
	return count, g.sibling(func(fn *syntax.Func) bool {
		return count.shows(fn) && len(fn.Results) == 1 && goWideNumber.MatchString(fn.Results[0].Type)
	})
}

func (g *goGuesser) fillCallers() {
	if g.traits["contest"] {
		g.tell("call", g.fn, g.call(g.fn, keyOrCaller))
		return
	}
	if g.traits["counts"] {
		sure := g.act("call", g.fn, always("1"))
		if count, getter := g.counter(); getter != nil {
			format := map[bool]string{true: "%s", false: "int(%s)"}[getter.Results[0].Type == "int"]
			g.settled["observe"] = g.look(getter, always("1"), format)
			g.settled["call"] = sure && g.accepts(g.fn) && g.reachesFinding() && g.reaches(g.fn, g.fn.Body(), count.line, true)
		}
		return
	}
	// Few keys, so that callers meet on them.
	sure := g.act("call", g.fn, always("1+n%3"))
	peer := g.rival()
	if peer != nil {
		sure = g.act("peer", peer, always("1+n%3")) && g.accepts(peer) && sure
	}
	clashes := peer != nil && writesAny(fieldsUsed(g.fn)...)(peer) || writesAny(fieldsUsed(g.fn)...)(g.fn)
	g.settled["call"] = sure && clashes && !g.traits["stalls"] && g.reachesFinding()
}

// rival picks what to run against the function: the finding's peer, or else a method that changes what it uses.
func (g *goGuesser) rival() *syntax.Func {
	// A second read lock waits only behind a writer.
	if read := fieldsCalled(g.fn, "RLock"); g.traits["hangs"] && len(read) > 0 {
		if writer := g.sibling(func(fn *syntax.Func) bool { return slices.Contains(fieldsCalled(fn, "Lock"), read[0]) }); writer != nil && writer != g.fn {
			return writer
		}
	}
	if g.peer != nil && !stopName.MatchString(g.peer.Name) || g.fn.Owner == "" {
		return g.peer
	}
	changes := writesAny(fieldsUsed(g.fn)...)
	return g.sibling(func(fn *syntax.Func) bool {
		return fn.Name != g.fn.Name && !stopName.MatchString(fn.Name) && !startName.MatchString(fn.Name) && locks(fn) && changes(fn)
	})
}

func (g *goGuesser) fillCrash() {
	g.act("call", g.fn, always("n"))
	if g.traits["files"] || !g.built || !strings.HasPrefix(g.guesses["build"], "sut := ") {
		return
	}
	g.guesses["restart"] = "// " + strings.Replace(strings.ReplaceAll(g.guesses["build"], "\n", " "), ":=", "=", 1)
}

func (g *goGuesser) fillDelivery() {
	identified := false
	sure := g.act("call", g.fn, func(name string) string {
		if idName.MatchString(name) {
			identified = true
			return "n"
		}
		return "1"
	})
	if !identified {
		g.act("call", g.fn, always("n"))
	}
	if count, getter := g.counter(); getter != nil {
		// A tally that is kept by id does not show through one key.
		g.settled["observe"] = g.look(getter, always("1"), "fmt.Sprint(%s)") && !slices.ContainsFunc(getter.Params, func(v syntax.Var) bool {
			return idName.MatchString(v.Name)
		})
		g.settled["call"] = sure && identified && !g.traits["fails"] && g.accepts(g.fn) && g.reachesFinding() &&
			g.reaches(g.fn, g.fn.Body(), count.line, false)
	}
}

func (g *goGuesser) fillLease() {
	acquire := g.sibling(named(acquireName))
	for slot, fn := range map[string]*syntax.Func{"call": acquire, "observe": g.fn} {
		if fn == nil || len(fn.Results) == 0 || slot == "observe" && fn == acquire {
			continue
		}
		call := g.call(fn, always("holder"))
		call.text = strings.ReplaceAll(call.text, "time.Minute", "ttl")
		g.tell(slot, fn, call)
	}
}

// tell fills a slot with whether a call was granted, if its results show that.
func (g *goGuesser) tell(slot string, fn *syntax.Func, call snippet) {
	results := slices.Repeat([]string{"_"}, len(fn.Results))
	var granted []string
	if at := slices.IndexFunc(fn.Results, func(v syntax.Var) bool { return v.Type == "bool" }); at >= 0 {
		results[at], granted = "ok", append(granted, "ok")
	}
	if returnsError(fn) {
		results[len(results)-1], granted = "err", append(granted, "err == nil")
	}
	if len(granted) > 0 {
		g.guesses[slot] = call.code(strings.Join(results, ", ") + " := " + call.text + "\nreturn " + strings.Join(granted, " && "))
	}
}

func (g *goGuesser) fillStop() {
	g.act("call", g.fn, always("n"))
	if stop := g.sibling(named(stopName)); stop != nil {
		call := g.call(stop, always("1"))
		g.guesses["stop"] = call.code(call.text)
		if stop == g.fn {
			delete(g.guesses, "call")
		}
	}
}

func (g *goGuesser) fillCache() {
	writer, reader := g.storeRoles(false)
	sure := g.fillStore(writer, reader, []string{"key", "value"}, "%s")
	if writer != nil && g.removes() {
		sure = g.act("remove", g.fn, always("key")) && sure
	} else {
		sure = sure && (g.fn == writer || g.fn == reader)
	}
	g.settled["call"] = sure && g.reachesFinding()
	g.traits["shared"] = writer != nil && reader != nil && locks(writer) && locks(reader)
}

func (g *goGuesser) fillTenants() {
	writer, reader := g.storeRoles(true)
	sure := g.fillStore(writer, reader, []string{"tenant", "key", "value"}, "[]string{%s}")
	g.settled["call"] = sure && (g.fn == writer || g.fn == reader) && g.reachesFinding()
}

// fillStore fills the write and the read, and reports whether the one is sure to give back what the other stored.
func (g *goGuesser) fillStore(writer, reader *syntax.Func, arguments []string, list string) bool {
	if writer == nil {
		g.act("call", g.fn, inTurn(g.fn, arguments...))
		return false
	}
	sure := g.act("call", writer, inTurn(writer, arguments...)) && g.accepts(writer)
	if reader == nil || len(reader.Results) == 0 {
		return false
	}
	value := inputs(writer)[len(arguments)-1]
	result, format := reader.Results[0].Type, fmt.Sprintf(list, "fmt.Sprint(%s)")
	switch {
	case result == "string":
		format = list
	case result == "[]byte":
		format = fmt.Sprintf(list, "string(%s)")
	case result == "[]string" && list != "%s":
		result, format = "string", "%s"
	}
	_, simple := g.scalar(value.Type, scopeOf(writer), "1")
	g.settled["observe"] = g.look(reader, inTurn(reader, arguments[:len(arguments)-1]...), format)
	return sure && g.settled["observe"] && simple && result == value.Type && keepsAsGiven(writer, value.Name, reader)
}

// keepsAsGiven reports whether the writer stores its argument unchanged in a field, and the reader returns from there.
func keepsAsGiven(writer *syntax.Func, value string, reader *syntax.Func) bool {
	for n := range reader.Body().All() {
		if n.Is(syntax.Return) && (n.Kid(0).Is(syntax.Call) || n.Kid(0).Is(syntax.Binary)) {
			return false
		}
	}
	for n := range writer.Body().All() {
		if n.Is(syntax.Assign) && n.Text == "=" && n.Kid(0).Kid(0).Is(syntax.Index) && n.Kid(1).String() == value &&
			slices.Contains(fieldsUsed(reader), ownField(writer, n.Kid(0).Kid(0))) {
			return true
		}
	}
	return false
}
