package skeleton

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var rustDialect = dialect{
	languages: []syntax.Language{syntax.Rust}, templates: "rust", comment: "//",
	place: placeRust, command: rustCommand, fill: func(d *draft) { d.guess(rustPhrasing{d}) },
	stub: func([]string) string { return "todo!()" }, finish: finishRust,
}

var (
	rustStandard = strings.Fields("cell::RefCell collections::HashMap collections::HashSet collections::VecDeque env fs::File io mem sync::mpsc sync::Mutex thread")
	rustName     = regexp.MustCompile(`(?m)^\[(package|lib)\]\s*\n(?:[^\[\n].*\n|\n)*?name\s*=\s*["']([\w-]+)["']`)
	rustNumber   = regexp.MustCompile(`^([iu](8|16|32|64|128|size)|f32|f64)$`)
	rustNoAuto   = regexp.MustCompile(`(?m)^autotests\s*=\s*false`)
)

// placeRust writes an integration test: cargo finds nothing else without an edit to an existing file.
func placeRust(d *draft, name []string) {
	crate, _ := d.above(path.Dir(d.home.Path), "Cargo.toml")
	d.Name = strings.Join(name, "_")
	d.file = path.Join(crate, "tests", d.Name+".rs")
}

func rustCommand(s *subject, file string, _ ...string) string {
	crate, _ := s.above(path.Dir(file), "Cargo.toml")
	line := within(crate, "cargo test --test "+shellWord(strings.TrimSuffix(path.Base(file), ".rs")))
	if rustNoAuto.MatchString(s.text(path.Join(crate, "Cargo.toml"))) {
		line += " # once Cargo.toml lists it under [[test]]"
	}
	return line
}

func finishRust(_ *draft, text string) (string, error) {
	code := codeOnly(text, "//")
	var uses []string
	for _, imported := range rustStandard {
		if matches(`\b%s(::|<)`, imported[strings.LastIndex(imported, ":")+1:], code) {
			uses = append(uses, imported)
		}
	}
	if slices.Contains(uses, "fs::File") {
		uses = append(uses, "io::Write")
	}
	lines := "use std::time::{Duration, Instant};\nuse std::{" + strings.Join(uses, ", ") + "};\n"
	if strings.Contains(code, "SeqCst") {
		lines = "use std::sync::atomic::{Ordering::SeqCst, *};\n" + lines
	}
	return strings.Replace(text, "\nIMPORTS\n", "\n"+lines, 1), nil
}

// rustPhrasing writes its guesses as comments. Whether they compile rests on traits and features, which only rustc knows.
type rustPhrasing struct{ *draft }

// path spells the home module from outside the crate, and reports whether it is sure to be public.
func (p rustPhrasing) path() (string, bool) {
	dir, _ := p.above(path.Dir(p.home.Path), "Cargo.toml")
	spelled := "the_crate"
	for i, found := range rustName.FindAllStringSubmatch(p.text(path.Join(dir, "Cargo.toml")), -1) {
		if i == 0 || found[1] == "lib" {
			spelled = strings.ReplaceAll(found[2], "-", "_")
		}
	}
	dir = path.Join(dir, "src")
	parent := p.text(path.Join(dir, "lib.rs"))
	public := parent != ""
	if inner := strings.TrimSuffix(strings.TrimSuffix(below(dir, p.home.Path), ".rs"), "/mod"); inner != "lib" {
		for module := range strings.SplitSeq(inner, "/") {
			public = public && matches(`\bpub mod %s\b`, module, parent)
			spelled, dir = spelled+"::"+plain(module), path.Join(dir, module)
			parent = p.text(dir+".rs") + p.text(dir+"/mod.rs")
		}
	}
	return spelled, public && strings.Contains(p.sourceLine(p.fn.Line), "pub ")
}

// changes reports whether any method needs the only reference to sut, which closures cannot share without a lock.
func (p rustPhrasing) changes() bool {
	return slices.ContainsFunc(p.funcs(p.fn.Owner), func(fn *syntax.Func) bool {
		return fn.Exported && strings.Contains(p.sourceLine(fn.Line)+p.sourceLine(fn.Line+1), "&mut self")
	})
}

func (p rustPhrasing) build() string {
	module, public := p.path()
	var lines []string
	if !public {
		lines = append(lines, "If the crate does not export this code, move the file beside it as a #[cfg(test)] module.")
	}
	if slices.ContainsFunc(p.funcs(p.fn.Owner), func(fn *syntax.Func) bool { return fn.Async }) && p.family.name != crashRecovery {
		lines = append(lines, "let runtime = &*Box::leak(Box::new(tokio::runtime::Runtime::new().unwrap()));")
	}
	if p.fn.Owner != "" {
		made := module + "::" + p.fn.Owner + "::default()"
		if all := p.constructors(); len(all) > 0 {
			made = module + "::" + p.fn.Owner + "::new" + rustArguments(all[0], always("8"))
		}
		if p.changes() && p.family.name != crashRecovery {
			made = "std::sync::Mutex::new(" + made + ")"
		}
		switch {
		case p.family.name == crashRecovery:
		case p.traits["stalls"]:
			made = "let sut = &*Box::leak(Box::new(" + made + "));"
		default:
			made = "let sut = " + made + ";"
		}
		lines = append(lines, made)
	}
	if len(lines) == 0 {
		return ""
	}
	return commented("//", strings.Join(lines, "\n"))
}

func rustArguments(fn *syntax.Func, number func(string) string) string {
	var all []string
	for _, v := range fn.Params {
		value := number(v.Name)
		if strings.Contains(value, " ") {
			value = "(" + value + ")"
		}
		switch {
		case v.Type == "usize" || rustNumber.MatchString(v.Type) && digits.MatchString(value) && v.Type[0] != 'f':
		case rustNumber.MatchString(v.Type):
			value += " as " + v.Type
		case v.Type == "&str":
			value = quoteOr(value, "&%s.to_string()")
		case v.Type == "String":
			value += ".to_string()"
		case v.Type == "&[u8]":
			value += ".to_string().as_bytes()"
		case v.Type == "Vec<u8>":
			value += ".to_string().into_bytes()"
		default:
			value = plain(v.Name)
		}
		all = append(all, value)
	}
	return "(" + strings.Join(all, ", ") + ")"
}

func (p rustPhrasing) call(fn *syntax.Func, number func(string) string) snippet {
	receiver := "sut."
	switch module, _ := p.path(); {
	case fn.Self == "":
		receiver = strings.TrimSuffix(module+"::"+fn.Owner, "::") + "::"
	case p.family.name == crashRecovery:
		receiver = "sut.borrow_mut()."
	case p.changes():
		receiver = "sut.lock().unwrap()."
	}
	call := snippet{text: receiver + fn.Name + rustArguments(fn, number), broken: true}
	if fn.Async {
		call.text = "runtime.block_on(" + call.text + ")"
	}
	return call
}

var (
	rustResult = regexp.MustCompile(`^[\w:]*Result\b`)
	rustOption = regexp.MustCompile(`^Option<`)
)

func resultType(fn *syntax.Func) string {
	if len(fn.Results) == 0 {
		return ""
	}
	return fn.Results[0].Type
}

func (rustPhrasing) act(fn *syntax.Func, call snippet) string {
	switch result := resultType(fn); {
	case rustResult.MatchString(result):
		return call.in("//", call.text+".is_ok()")
	case result == "bool":
		return call.in("//", call.text)
	}
	return call.in("//", call.text+";\ntrue")
}

func (p rustPhrasing) give(fn *syntax.Func, call snippet, as shape) string {
	result := resultType(fn)
	wrapped := rustOption.MatchString(result) || rustResult.MatchString(result)
	switch {
	case as == asFlag && rustOption.MatchString(result):
		call.text += ".is_some()"
	case as == asFlag:
		return p.act(fn, call)
	case as == asList && (wrapped || listType.MatchString(result)):
		call.text += ".iter().map(|value| value.to_string()).collect()"
	case as == asList:
		call.text = fmt.Sprintf("vec![%s.to_string()]", call.text)
	default:
		if wrapped {
			call.text += ".unwrap_or_default()"
		}
		call.text += map[shape]string{asNumber: " as usize", asText: ".to_string()"}[as]
	}
	return call.in("//", call.text)
}
