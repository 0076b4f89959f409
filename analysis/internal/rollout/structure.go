package rollout

import (
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

// folder holds the changed source files of one package, so that a type may move between them.
type folder struct {
	*change
	old, now []*syntax.File
	codecs   *codecs
}

func checkStructures(c *change) {
	var folders []*folder
	byName := map[string]*folder{}
	for _, file := range c.paths {
		language := syntax.LanguageOf(file)
		if wireReaders[language] == nil {
			continue
		}
		name := path.Dir(file) + " " + string(language)
		if byName[name] == nil {
			byName[name] = &folder{change: c}
			folders = append(folders, byName[name])
		}
		// The rules for code report the files that do not parse.
		if parsed, err := c.before.File(file); err == nil && !parsed.Generated {
			byName[name].old = append(byName[name].old, parsed)
		}
		if parsed, err := c.after.File(file); err == nil && !parsed.Generated {
			byName[name].now = append(byName[name].now, parsed)
		}
	}
	for _, f := range folders {
		f.types()
		f.constants()
	}
}

func (f *folder) types() {
	// Outside Go, two files of a folder may declare the same name.
	known := map[string]*syntax.Type{}
	key := func(t *syntax.Type) string {
		if t.File.Language == syntax.Go {
			return t.Name + " " + t.File.Constraint
		}
		return t.Name + " " + t.File.Path
	}
	for _, file := range f.old {
		for _, t := range file.Types {
			if _, twice := known[key(t)]; twice {
				known[key(t)] = nil
			} else {
				known[key(t)] = t
			}
		}
	}
	for _, file := range f.now {
		for _, now := range file.Types {
			if old := known[key(now)]; old != nil {
				f.fields(old, now)
			}
		}
	}
}

func (f *folder) fields(old, now *syntax.Type) {
	before, after := wireFields(old), wireFields(now)
	if len(before) == 0 {
		return
	}
	byKey, byName, accepted := map[string]wireField{}, map[string]wireField{}, map[string]bool{}
	for _, field := range before {
		byKey[field.key], byName[field.Name] = field, field
	}
	for _, field := range after {
		for _, key := range append(field.aliases, field.key) {
			accepted[key] = true
		}
	}
	lost := func(field wireField) bool {
		return field.key != "" && !accepted[field.key] && (now.File.Language != syntax.Go || !accepted[strings.ToLower(field.key)])
	}
	for i, field := range after {
		at := inHead(now.File.Path, field.Line)
		previous, sameKey := byKey[field.key]
		namesake, named := byName[field.Name]
		// A field that takes the place and type of a vanished one is that field, renamed.
		if !named && len(before) == len(after) && before[i].Type == field.Type {
			namesake = before[i]
		}
		was, is := shapeOf(previous.Type), shapeOf(field.Type)
		values := facts{"type": now.Name, "name": now.Name + "." + field.Name, "key": field.key, "was": was, "is": is}
		switch {
		case sameKey && was != is && was != "" && is != "" && !previous.custom && !field.custom:
			f.found("stored-type-changed", now.File, at, inBase(old.File.Path, previous.Line), values)
		case !sameKey && lost(namesake):
			values["oldKey"] = namesake.key
			f.found("stored-key-renamed", now.File, at, inBase(old.File.Path, namesake.Line), values)
		case field.required && !sameKey && !slices.ContainsFunc(field.aliases, func(alias string) bool { return byKey[alias].key != "" }):
			f.found("stored-field-required", now.File, at, inBase(old.File.Path, old.Line), values)
		}
	}
}

// constants finds Go constants that an insertion has shifted. Other languages serialise an enum by name.
func (f *folder) constants() {
	type placed struct {
		value string
		at    report.Evidence
	}
	known := map[string]placed{}
	for _, file := range f.old {
		for _, v := range file.Vars {
			if v.Const && file.Language == syntax.Go {
				known[v.Type+" "+v.Name] = placed{v.Value.String(), inBase(file.Path, v.Line)}
			}
		}
	}
	for _, file := range f.now {
		for _, v := range file.Vars {
			old, ok := known[v.Type+" "+v.Name]
			value := v.Value.String()
			shifted := ok && old.value != value && strings.Contains(value, "iota(") && withoutDigits(old.value) == withoutDigits(value)
			if !shifted || v.Name == "_" || !f.codecsFor(file).fieldTypes[v.Type] {
				continue
			}
			// One insertion shifts every later constant, and one finding says so.
			f.found("stored-enum-renumbered", file, inHead(file.Path, v.Line), old.at, facts{"type": v.Type, "name": v.Type, "constant": v.Name})
		}
	}
}

func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, text)
}

func (f *folder) codecsFor(file *syntax.File) *codecs {
	if f.codecs == nil {
		f.codecs = f.codecsOf(file)
	}
	return f.codecs
}

func (f *folder) found(rule string, file *syntax.File, at, before report.Evidence, values facts) {
	codecs := f.codecsFor(file)
	if codecs.custom[values["type"]] {
		return
	}
	form, sites := "", []finding.Site{site("new", at), site("old", before)}
	if reader, ok := codecs.readers[values["type"]]; ok && codecs.encodes {
		form, sites = "read-back", append(sites, finding.Site{Role: "reader", Evidence: reader.at, Func: reader.function})
	}
	f.add(rule, form, values["name"], values, sites...)
}
