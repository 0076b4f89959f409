package syntax

import (
	"regexp"
	"strings"
)

// maxMacroDepth bounds the work on nested macros, whose text is parsed again at each level.
const maxMacroDepth = 6

// reparse parses text that starts on line. It returns nil unless all of it is Rust.
func (r *rustReader) reparse(text string, line int) *concrete {
	if r.macroDepth > maxMacroDepth {
		return nil
	}
	parsed, err := parseConcrete(r.ctx, rustGrammar, text, line)
	if err != nil || parsed.partial {
		return nil
	}
	return parsed.root
}

// inside is the text between a macro's brackets.
func inside(tokens *concrete) string {
	if len(tokens.source()) < 2 {
		return ""
	}
	return tokens.text[1 : len(tokens.text)-1]
}

// macroItems reads the items that a macro wraps, as those that stand for cfg attributes do.
func (r *rustReader) macroItems(c *concrete, scope rustScope) {
	r.macroDepth++
	defer func() { r.macroDepth-- }()
	if tokens := c.find("token_tree"); tokens != nil {
		r.items(r.reparse(inside(tokens), tokens.line), scope)
	}
}

func (r *rustReader) macro(c *concrete) *Node {
	r.macroDepth++
	defer func() { r.macroDepth-- }()
	callee, tokens := r.value(c.get("macro")), c.find("token_tree")
	if tokens == nil {
		return callee
	}
	switch callee.Last() {
	case "select", "select_biased":
		return r.selection(c, tokens)
	case "matches":
		if test := r.matches(tokens); test != nil {
			return test
		}
	}
	arguments := r.macroArguments(tokens)
	switch callee.Last() {
	case "vec":
		return at(c, New, "list", arguments...)
	case "panic", "unreachable", "unimplemented", "todo":
		return at(c, Throw, "", call(tokens, callee, arguments...))
	case "error":
		// Without its "!", the logging macro would pass for a function that makes an error.
		return call(tokens, at(c, Field, "error", at(c, Name, "log")), arguments...)
	case "bail":
		return at(c, Return, "", call(c, at(c, Name, "Err"), arguments...))
	}
	return call(tokens, callee, arguments...)
}

// macroArguments reads the text as arguments, then as statements, and failing both, each argument that is an expression.
func (r *rustReader) macroArguments(tokens *concrete) []*Node {
	if len(tokens.kids) <= 2 {
		return nil
	}
	if parsed := r.reparse("f("+inside(tokens)+");", tokens.line); parsed != nil {
		arguments := r.values(parsed.part(0).part(0).get("arguments").parts())
		for i, n := range arguments {
			if n.Kind == Assign && n.Text == "=" {
				arguments[i] = beside(n, Pair, "", n.Kids[0].Kids[0], n.Kids[1].Kids[0])
			}
		}
		return arguments
	}
	if tokens.has(";") {
		if parsed := r.reparse("{"+inside(tokens)+"}", tokens.line); parsed != nil {
			return r.body(parsed.part(0)).Kids
		}
	}
	var arguments []*Node
	for _, run := range r.split(tokens) {
		arguments = append(arguments, r.fragment(tokens, run))
	}
	return arguments
}

// split cuts a macro's tokens at its commas.
func (r *rustReader) split(tokens *concrete) [][]*concrete {
	var runs [][]*concrete
	start := 1
	for i, token := range r.chain(tokens.kids) {
		if token.is(",") || i == len(tokens.kids)-1 {
			if i > start {
				runs = append(runs, tokens.kids[start:i])
			}
			start = i + 1
		}
	}
	return runs
}

// between returns the text of a run of parent's kids.
func between(parent *concrete, run []*concrete) string {
	last := run[len(run)-1]
	return parent.text[run[0].offset-parent.offset : last.offset+len(last.text)-parent.offset]
}

// tracingSigil matches the key and the mark before a field of a tracing macro, as in key = %value.
var tracingSigil = regexp.MustCompile(`^([\w.]+ *[=:] *)?[%?]|^[\w.]+ *(= |: )`)

// fragment lowers a run of tokens that should be one expression.
func (r *rustReader) fragment(parent *concrete, run []*concrete) *Node {
	if len(run) == 0 {
		return at(parent, Other, "…")
	}
	text := between(parent, run)
	if parsed := r.reparse("("+tracingSigil.ReplaceAllString(text, "")+");", run[0].line); parsed != nil {
		return r.value(parsed.part(0))
	}
	return at(run[0], Other, strings.Join(strings.Fields(text), " "))
}

// matches spells matches!(value, pattern) as the test of an "if let".
func (r *rustReader) matches(tokens *concrete) *Node {
	runs := r.split(tokens)
	if len(runs) != 2 {
		return nil
	}
	parsed := r.reparse("match "+between(tokens, runs[0])+" {"+between(tokens, runs[1])+" => ()}", runs[0][0].line)
	match := parsed.part(0).part(0)
	pattern := match.get("body").part(0).get("pattern")
	if pattern == nil {
		return nil
	}
	test := matching(r.value(match.get("value")), r.pattern(pattern.part(0)))
	if guard := pattern.get("condition"); guard != nil {
		return beside(test, Binary, "&&", test, r.value(guard))
	}
	return test
}

// selection reads the arms of select!, each "pattern = future, if guard => handler".
func (r *rustReader) selection(c, tokens *concrete) *Node {
	n := at(c, Select, "")
	rest := r.chain(tokens.kids[1:max(1, len(tokens.kids)-1)])
	for len(rest) > 0 {
		arrow := indexOfToken(rest, "=>")
		if arrow+1 >= len(rest) {
			break
		}
		head, end := rest[:arrow], arrow+2
		if semicolon := indexOfToken(head, ";"); semicolon < len(head) {
			head = head[semicolon+1:]
		}
		if !strings.HasPrefix(rest[arrow+1].text, "{") {
			end = arrow + 1 + indexOfToken(rest[arrow+1:], ",")
		}
		if len(head) > 0 {
			n.Kids = append(n.Kids, at(head[0], Case, "", r.awaited(tokens, head), asBlock(r.fragment(tokens, rest[arrow+1:end]))))
		}
		if rest = rest[end:]; len(rest) > 0 && rest[0].is(",") {
			rest = rest[1:]
		}
	}
	return n
}

// indexOfToken returns the length of run if the token is not in it.
func indexOfToken(run []*concrete, text string) int {
	for i, token := range run {
		if token.text == text {
			return i
		}
	}
	return len(run)
}

// awaited is what an arm of select! waits for. Only "default" waits for nothing: "else" runs once every other arm is closed.
func (r *rustReader) awaited(parent *concrete, head []*concrete) *Node {
	list := at(head[0], List, "")
	equals := indexOfToken(head, "=")
	switch {
	case len(head) == 1 && head[0].text == "default":
	case equals == len(head):
		list.Kids = []*Node{r.fragment(parent, head[:max(1, min(indexOfToken(head, "->"), indexOfToken(head, ",")))])}
	default:
		future := head[equals+1:]
		operation := at(head[0], Await, "", r.fragment(parent, future[:indexOfToken(future, ",")]))
		var bound []*Node
		for _, token := range head[:equals] {
			bound = append(bound, names(rustBindings(token))...)
		}
		if len(bound) > 0 && bound[0].Text != "_" {
			operation = assign(head[0], ":=", bound, operation)
		}
		list.Kids = []*Node{operation}
	}
	return list
}
