package script

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	constructed = regexp.MustCompile(`^new ([\w$.]+(?:<.*>)?)\(`)
	hookOnce    = regexp.MustCompile(`^\s*(before|after)All\(`)
)

// rebuild gives a variable of the file its first value again before each test.
func (f *file) rebuild(name string) bool {
	declaration := regexp.MustCompile(`^\s*(?:const|let|var) ` + regexp.QuoteMeta(name) + `(: [^=]+?)?(?: = (.*)|;?)$`)
	at := f.Find(0, declaration)
	if name == "" || at < 0 {
		return false
	}
	match, end, indent := declaration.FindStringSubmatch(f.Lines[at]), f.End(at), f.Indent(at)
	if match[2] == "" {
		return f.repeatHooks(at, name)
	}
	if strings.Contains(match[2], "require(") {
		return false
	}
	annotation := match[1]
	if class := constructed.FindStringSubmatch(match[2]); annotation == "" && f.typed() && class != nil {
		annotation = ": " + class[1]
	}
	if annotation != "" || !f.typed() {
		f.add(at, indent, "let "+name+annotation+";")
		for line := at; line <= end; line++ {
			f.Replace(line)
		}
	} else {
		// The first value stays, since the variable's type is inferred from it.
		f.Replace(at, indent+"let "+name+" = "+match[2])
	}
	// Other declarations may follow.
	after := end + 1
	for after < len(f.Lines)-1 && regexp.MustCompile(`^`+indent+`(?:const|let|var) `).MatchString(f.Lines[after]) {
		after = f.End(after) + 1
	}
	f.add(after, indent, "", f.use("beforeEach")+"(() => {")
	f.Insert(after, indent+f.Unit, name+" = "+match[2])
	for _, line := range f.Lines[at+1 : end+1] {
		f.Insert(after, f.Unit, line)
	}
	f.add(after, indent, "});")
	return true
}

// repeatHooks turns the beforeAll that sets a variable, and the afterAll that uses it, into hooks for each test.
func (f *file) repeatHooks(from int, name string) bool {
	mention, found := regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`\b`), false
	for at := f.Find(from, hookOnce); at >= 0; at = f.Find(at+1, hookOnce) {
		if slices.ContainsFunc(f.Lines[at:f.End(at)+1], mention.MatchString) {
			when := hookOnce.FindStringSubmatch(f.Lines[at])[1]
			f.Replace(at, strings.Replace(f.Lines[at], when+"All", f.use(when+"Each"), 1))
			found = true
		}
	}
	return found
}

// reload has each test require a module anew, which is the only way to reset what that keeps to itself.
func (f *file) reload(module string) bool {
	stem := regexp.QuoteMeta(strings.TrimSuffix(path.Base(module), path.Ext(module)))
	required := regexp.MustCompile(`^(?:const|let|var) (\{[\w$, ]+\}|[\w$]+)( = require\(['"]\.[^'"]*\b` + stem + `(?:\.\w+)?['"]\));?$`)
	at, first := f.Find(0, required), f.Find(0, firstTest)
	if module == "" || f.framework != jest || f.typed() || at < 0 || first < at {
		return false
	}
	match := required.FindStringSubmatch(f.Lines[at])
	statement := match[1] + match[2]
	if strings.HasPrefix(statement, "{") {
		statement = "(" + statement + ")"
	}
	f.Replace(at)
	f.add(f.Above(first), "", "let "+strings.Trim(match[1], "{ }")+";", "", f.use("beforeEach")+"(() => {",
		"\t"+f.use("jest")+".resetModules();", "\t"+statement+";", "});", "")
	return true
}
