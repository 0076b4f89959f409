package store

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	luaComment   = regexp.MustCompile(`(?s)--\[\[.*?\]\]|--[^\n]*`)
	luaLocal     = regexp.MustCompile(`\blocal\s+(\w+)\s*=\s*([^\n;]+)`)
	luaCondition = regexp.MustCompile(`(?s)\b(?:if|elseif)\b(.*?)\bthen\b`)
	luaAndOr     = regexp.MustCompile(`\b(?:and|or)\b`)
	luaCommand   = regexp.MustCompile(`\b(?:redis\.p?call|rcall)\(\s*['"](\w+)['"]`)
	luaString    = regexp.MustCompile(`['"](\w+)['"]`)
	luaName      = regexp.MustCompile(`[A-Za-z_]\w*`)
	luaCallee    = regexp.MustCompile(`(\w+)\(`)
	luaReads     = regexp.MustCompile(`(?i)get|exists|card$|len$|count$|score$|member|range|rank$|ttl$|^type$|^time$|keys$|vals$|index$|pos$`)
)

// readLua takes from a script its writes, their options, and the checks on what it has read from Redis.
func (u *unit) readLua(script string, line int) {
	script = luaComment.ReplaceAllStringFunc(script, func(comment string) string {
		return strings.Repeat("\n", strings.Count(comment, "\n"))
	})
	var ends []int
	for at := range len(script) {
		if script[at] == '\n' {
			ends = append(ends, at)
		}
	}
	lineAt := func(offset int) int {
		above, _ := slices.BinarySearch(ends, offset)
		return line + above
	}
	for _, command := range luaCommand.FindAllStringSubmatch(script, -1) {
		if !luaReads.MatchString(command[1]) {
			u.work["command"]++
		}
	}
	for _, call := range luaCallee.FindAllStringSubmatch(script, -1) {
		u.calls[call[1]] = "script"
	}
	for _, at := range luaString.FindAllStringSubmatchIndex(script, -1) {
		word := script[at[2]:at[3]]
		if form := scriptWord(word); form != "" {
			u.safeguards = append(u.safeguards, safeguard{form: form, text: word, line: lineAt(at[0]), protects: "script"})
		}
	}
	if u.work["command"] == 0 {
		return
	}
	u.work["script"] = 1
	read := readInto(script)
	for _, at := range luaCondition.FindAllStringSubmatchIndex(script, -1) {
		for _, test := range luaAndOr.Split(script[at[2]:at[3]], -1) {
			if command := commandBehind(test, read); command != "" {
				u.safeguards = append(u.safeguards, safeguard{form: "script-check", key: command, text: trimmed(test), line: lineAt(at[0]), protects: "command"})
			}
		}
	}
}

// readInto maps the locals of a script to the commands that their values come from.
func readInto(script string) map[string]string {
	read := map[string]string{}
	for _, local := range luaLocal.FindAllStringSubmatch(script, -1) {
		read[local[1]] = cmp.Or(commandBehind(local[2], read), read[local[1]])
	}
	return read
}

// commandBehind returns the Redis command whose answer an expression uses, or "".
func commandBehind(expression string, read map[string]string) string {
	if command := luaCommand.FindStringSubmatch(expression); command != nil {
		return strings.ToUpper(command[1])
	}
	for _, name := range luaName.FindAllString(luaString.ReplaceAllString(expression, ""), -1) {
		if read[name] != "" {
			return read[name]
		}
	}
	return ""
}

// trimmed takes from a part of a condition the parentheses that belong to the whole.
func trimmed(test string) string {
	test = strings.TrimSpace(test)
	for strings.HasPrefix(test, "(") && strings.Count(test, "(") > strings.Count(test, ")") {
		test = test[1:]
	}
	for strings.HasSuffix(test, ")") && strings.Count(test, ")") > strings.Count(test, "(") {
		test = test[:len(test)-1]
	}
	return test
}
