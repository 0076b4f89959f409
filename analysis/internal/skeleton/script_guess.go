package skeleton

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

type scriptPhrasing struct {
	*draft
	source string
	// built is whether sut exists.
	built bool
}

func fillScript(d *draft) {
	d.guess(&scriptPhrasing{draft: d, source: d.text(d.home.Path)})
	if d.traits["typed"] && !d.usesSut() && strings.Contains("\n"+d.guesses["build"], "\nconst sut") {
		d.guesses["build"] += "\nvoid sut;"
	}
}

// load spells the home module. It is loaded inside the test, so that a skipped test runs none of it.
func (p *scriptPhrasing) load() string {
	extension := path.Ext(p.home.Path)
	target := relative(path.Dir(p.file), strings.TrimSuffix(p.home.Path, extension))
	compiled := strings.Replace(strings.TrimSuffix(extension, "x"), "ts", "js", 1)
	switch written := scriptImport.FindStringSubmatch(p.source + p.text(p.near)); {
	case p.home.Language == syntax.JavaScript || written != nil && strings.HasSuffix(written[1], "ts"):
		target += extension
	case compiled != ".js" || written != nil && written[1] != "":
		target += compiled
	case written == nil && scriptNodeESM.MatchString(p.textAbove(path.Dir(p.file), "tsconfig.json")):
		target += compiled
	}
	if p.traits["commonjs"] {
		return fmt.Sprintf("require(%+q)", target)
	}
	return fmt.Sprintf("await import(%+q)", target)
}

// export spells what the module exports under a name, with the module in the variable given.
func (p *scriptPhrasing) export(variable, name string) (string, bool) {
	const kind = `(abstract |async )?(class|function\*?|const|let)`
	// A type checker may know nothing of a JavaScript module.
	checkable := !p.traits["typed"] || p.home.Language == syntax.TypeScript
	switch {
	case matches(`(?m)^export `+kind+` %s\b|^export \{([^}]*,)?\s*%s\s*(,[^}]*)?\}|exports\.%s =|^module\.exports = \{([^}]*,)?\s*%s\s*[,}]`, name, p.source):
		return variable + "." + name, checkable
	case matches(`(?m)^export default (`+kind+` )?%s\b`, name, p.source):
		return variable + ".default", checkable
	case matches(`(?m)^module\.exports = (`+kind+` )?%s\b`, name, p.source) && p.traits["commonjs"]:
		return variable, true
	}
	return variable + "." + name, false
}

func (p *scriptPhrasing) build() string {
	target := "const sut = "
	if p.family.name == crashRecovery {
		target = "return "
	}
	if p.fn.Owner == "" {
		_, p.built = p.export("sut", p.fn.Name)
		return snippet{broken: !p.built}.in("//", target+p.load()+";")
	}
	class, exported := p.export("code", p.fn.Owner)
	owner, all := p.typeNamed(p.fn.Owner), p.constructors()
	p.built = exported && owner != nil && matches(`\bclass %s\b`, owner.Name, p.source) && !matches(`abstract class %s\b`, owner.Name, p.source)
	made := snippet{before: "const code = " + p.load() + ";\n", text: "new " + class + "()"}
	if len(all) > 0 {
		list := p.arguments(all[0], p.setting)
		made.text = "new " + class + list.text
		p.built = p.built && !list.broken && !scriptHidden.MatchString(p.sourceLine(all[0].Line))
	} else if p.traits["typed"] {
		// The constructor of a base class may need arguments.
		p.built = p.built && !matches(`class %s\b[^{]*\bextends\b`, p.fn.Owner, p.source)
	}
	made.broken = !p.built
	return made.in("//", target+made.text+";")
}

// Without types, only its name says what a constructor's parameter is.
var (
	scriptDuration = regexp.MustCompile(`^(timeout|interval|delay)$|(Timeout|Interval|Delay|Ms)$`)
	scriptBound    = regexp.MustCompile(`^(max|min)([A-Z]|$)`)
	scriptLabel    = regexp.MustCompile(`^(id|name)$|(Id|Name)$`)
)

func (p *scriptPhrasing) setting(v syntax.Var) string {
	switch {
	case p.family.name == leaseExpiry && clockName.MatchString(v.Name) && (v.Type == "" || v.Type == "() => number"):
		return "clock"
	case p.family.name == leaseExpiry && ttlName.MatchString(v.Name) && (v.Type == "" || v.Type == "number"):
		return "ttl"
	case v.Type == "" && scriptDuration.MatchString(v.Name):
		return "1000"
	case v.Type == "" && scriptBound.MatchString(v.Name):
		v.Type = "number"
	case v.Type == "" && scriptLabel.MatchString(v.Name):
		v.Type = "string"
	case v.Type == "" && !amountName.MatchString(v.Name):
		v.Type = "object"
	}
	return p.value(v, "8")
}

func (p *scriptPhrasing) value(v syntax.Var, number string) string {
	switch {
	case v.Type == "number" || v.Type == "" && v.Value == nil && amountName.MatchString(v.Name):
		return number
	case v.Type == "string" || v.Type == "any" || v.Type == "unknown" || v.Type == "" && v.Value == nil && !p.traits["typed"]:
		return quoteOr(number, "String(%s)")
	case v.Type == "boolean":
		return "false"
	}
	label := ""
	if identifier.MatchString(v.Name) {
		label = "/* " + v.Name + " */ "
	}
	return label + "{}" + p.typed(" as never")
}

func (p *scriptPhrasing) call(fn *syntax.Func, number func(string) string) snippet {
	line := p.sourceLine(fn.Line)
	call := snippet{text: "sut." + fn.Name, broken: !p.built || fn.Owner != p.fn.Owner}
	switch {
	case fn.Owner == "":
		var exported bool
		call.text, exported = p.export("sut", fn.Name)
		call.broken = call.broken || !exported
	case matches(`\b(static (\w+ )*|set )%s\b`, fn.Name, line):
		call.broken = true
	case scriptHidden.MatchString(line):
		call.text = `sut["` + fn.Name + `"]`
	}
	if !matches(`\bget %s\(`, fn.Name, line) {
		list := p.arguments(fn, func(v syntax.Var) string { return p.value(v, number(v.Name)) })
		call.text, call.broken = call.text+list.text, call.broken || list.broken
	}
	call.text = "await " + call.text
	return call
}

func (*scriptPhrasing) act(_ *syntax.Func, call snippet) string {
	return call.in("//", call.text+";")
}

func (*scriptPhrasing) give(fn *syntax.Func, call snippet, as shape) string {
	format := map[shape]string{asNumber: "Number(%s)", asText: "String(%s)", asList: "[%s]", asFlag: "Boolean(%s)"}[as]
	if as == asList && len(fn.Results) > 0 && listType.MatchString(fn.Results[0].Type) {
		format = "Array.from(%s)"
		call.broken = call.broken || strings.Contains(fn.Results[0].Type, "|")
	}
	return call.in("//", "return "+fmt.Sprintf(format, call.text)+";")
}

// scriptParameter takes a parameter apart: modifiers, a rest mark, a name or a pattern, and an optional mark.
var scriptParameter = regexp.MustCompile(`(?s)^(?:(?:@\w+\(.*?\)|public|private|protected|readonly|override)\s+)*(\.\.\.)?([\w$]+|\{.*?\}|\[.*?\])\s*(\?)?`)

// arguments spells the list up to the last parameter that is required. The shared tree does not say which are, and
// takes patterns apart, so this reads the source.
func (p *scriptPhrasing) arguments(fn *syntax.Func, value func(syntax.Var) string) snippet {
	written, ok := p.parameters(fn)
	overloads := regexp.MustCompile(`(?m)^\s*(\w+ )*`+regexp.QuoteMeta(fn.Name)+`[<(]`).FindAllString(p.source, 2)
	list := snippet{broken: !ok || p.traits["typed"] && (overloaded(fn) || len(overloads) > 1)}
	var all []string
	required := 0
	for _, one := range written {
		parts := scriptParameter.FindStringSubmatch(one)
		if parts == nil || parts[1] != "" || parts[2] == "this" {
			list.broken = list.broken || parts == nil || p.traits["typed"] && !strings.HasSuffix(one, "[]")
			break
		}
		var fields []string
		argument := "{}" + p.typed(" as never")
		for _, v := range fn.Params {
			if v.Name == parts[2] {
				argument = value(v)
			} else if parts[2][0] == '{' && matches(`[{,]\s*%s\s*[,}]`, v.Name, parts[2]) {
				fields = append(fields, v.Name+": "+strings.Replace(value(v), "/* "+v.Name+" */ ", "", 1))
			}
		}
		if len(fields) > 0 && !p.traits["typed"] {
			argument = "{ " + strings.Join(fields, ", ") + " }"
		}
		defaulted := slices.ContainsFunc(fn.Params, func(v syntax.Var) bool { return v.Name == parts[2] && v.Value != nil })
		if all = append(all, argument); parts[3] == "" && !defaulted {
			required = len(all)
		}
	}
	list.text = "(" + strings.Join(all[:required], ", ") + ")"
	return list
}

// parameters splits a function's parameter list as it is written, if it is in a usual place.
func (p *scriptPhrasing) parameters(fn *syntax.Func) ([]string, bool) {
	const mostLines = 40
	var header string
	for line := fn.Line; line < fn.Line+mostLines; line++ {
		header += p.sourceLine(line) + "\n"
	}
	opening := regexp.MustCompile(`^[^(\n]*\b` + regexp.QuoteMeta(fn.Name) + `\s*(= *(async *)?(function *)?)?(<[^()]*>)?\(`).FindString(header)
	header = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|=>|'[^'\n]*'|"[^"\n]*"`).ReplaceAllString(header[len(opening):], " ")
	var all []string
	for i, start, depth := 0, 0, 0; opening != "" && i < len(header); i++ {
		switch c := header[i]; {
		case depth == 0 && (c == ',' || c == ')'):
			if one := strings.TrimSpace(header[start:i]); one != "" {
				all = append(all, one)
			}
			if start = i + 1; c == ')' {
				return all, true
			}
		case strings.IndexByte("([{<", c) >= 0:
			depth++
		case strings.IndexByte(")]}>", c) >= 0:
			depth--
		}
	}
	return nil, false
}
