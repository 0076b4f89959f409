package store

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/rule/code"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/syntax"
)

// role is how a word stands in code.
type role uint8

const (
	asCall role = iota
	asOption
	asValue
)

type spelling struct {
	role role
	word string
}

var spellings = sync.OnceValue(func() map[spelling][]catalog.Safeguard {
	all := map[spelling][]catalog.Safeguard{}
	for _, entry := range catalog.Safeguards() {
		for role, words := range map[role][]string{asCall: entry.Calls, asOption: entry.Options, asValue: entry.Values} {
			for _, word := range words {
				key := spelling{role, fold(word)}
				all[key] = append(all[key], entry)
			}
		}
	}
	return all
})

// fold makes IfNoneMatch, if_none_match and If-None-Match one word.
func fold(word string) string { return strings.ToLower(separators.Replace(word)) }

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// formOf returns the form of the safeguard that a word of a file is, or "".
func formOf(word spelling, file *syntax.File, receiver string) string {
	const longest = 40
	if len(word.word) > longest {
		return ""
	}
	for _, entry := range spellings()[spelling{word.role, fold(word.word)}] {
		if entry.Applies(string(file.Language), append(slices.Collect(maps.Values(file.Imports)), receiver)) {
			return entry.Form
		}
	}
	return ""
}

// scriptWord returns the form of the safeguard that a command or an option in a Redis script is, or "".
func scriptWord(word string) string {
	script := &syntax.File{Language: "lua"}
	return cmp.Or(formOf(spelling{asValue, word}, script, "redis"), formOf(spelling{asCall, word}, script, "redis"))
}

// readOptions finds the calls, options and constants below n that are safeguards. subject names what the statement
// around n acts on: the client of its outermost call, or the variable that it fills.
func (u *unit) readOptions(file *syntax.File, n *syntax.Node, subject string) {
	if n == nil || effect.IsLog(n) {
		return
	}
	note := func(role role, word, text string) {
		if form := formOf(spelling{role, word}, file, subject); form != "" {
			u.safeguards = append(u.safeguards, safeguard{form: form, text: text, line: n.Line, protects: subject, inCode: true})
		}
	}
	kids := n.Kids
	switch n.Kind {
	case syntax.Block:
		subject = ""
	case syntax.Assign:
		if target, value := n.Kid(0).Kid(0), n.Kid(1).Kid(0); !value.Is(syntax.Await) && !value.Is(syntax.Call) || target.Is(syntax.Field) {
			subject = target.Root()
			if target.Is(syntax.Field) && isOn(value) {
				note(asOption, target.Text, target.Text)
			}
		}
	case syntax.Call:
		u.calls[n.Last()] = receiverOf(n)
		u.callCount++
		subject = cmp.Or(subject, receiverOf(n))
		if !slices.ContainsFunc(n.Kids, turnsTransactionOff) {
			note(asCall, n.Last(), n.Last())
		}
		u.readKey(n)
		if n.Kid(0).Is(syntax.Field) {
			kids = append([]*syntax.Node{n.Kid(0).Kid(0)}, kids[1:]...)
		}
	case syntax.Pair:
		if key := n.Kid(0); key != nil && isOn(n.Kid(1)) {
			note(asOption, key.Text, key.Text)
		}
		kids = kids[min(1, len(kids)):]
	case syntax.Field, syntax.Name:
		u.names[n.Text]++
		if n.Is(syntax.Field) {
			note(asValue, n.Text, n.Text)
		}
	case syntax.String:
		note(asValue, n.Text, n.Text)
	}
	for _, kid := range kids {
		u.readOptions(file, kid, subject)
	}
}

func isOn(value *syntax.Node) bool {
	return !slices.Contains([]string{"false", "nil", "0"}, code.Literal(value))
}

func turnsTransactionOff(argument *syntax.Node) bool {
	return argument.Is(syntax.Pair) && argument.Kid(0).Last() == "transaction" && !isOn(argument.Kid(1))
}

// receiverOf names the client at the start of a chain of calls: "db" for s.db.Txn(ctx).If(c).Commit().
func receiverOf(call *syntax.Node) string {
	name := ""
	for n := call; n != nil; n = n.Kid(0) {
		if n.Is(syntax.Call) {
			name = n.Kid(0).Kid(0).Last()
		}
	}
	return name
}

var setCommand = regexp.MustCompile(`^(?i:p?set(nx|ex)?)$`)

// readKey notes a Redis SET whose key is made in a way that other functions can share.
func (u *unit) readKey(call *syntax.Node) {
	if len(call.Kids) < 3 || !setCommand.MatchString(call.Last()) {
		return
	}
	key := call.Kid(1)
	if key.Last() == "ctx" {
		key = call.Kid(2)
	}
	if !key.Is(syntax.Name) && strings.Contains(strings.ToLower(key.Last()), "key") && len(key.Last()) > len("key") {
		u.writes = append(u.writes, target{"SET " + key.Last(), call.Line})
	}
}

var attributeWord = regexp.MustCompile(`\w+`)

func (u *unit) readAttribute(file *syntax.File, attribute string) {
	for _, word := range attributeWord.FindAllString(quoted.ReplaceAllString(attribute, ""), -1) {
		if form := cmp.Or(formOf(spelling{asCall, word}, file, ""), formOf(spelling{asValue, word}, file, "")); form != "" {
			u.safeguards = append(u.safeguards, safeguard{form: form, text: word, line: u.line, inCode: true})
		}
	}
}
