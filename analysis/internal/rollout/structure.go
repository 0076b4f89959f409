package rollout

import (
	"fmt"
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
		at, name := inHead(now.File.Path, field.Line), now.Name+"."+field.Name
		previous, sameKey := byKey[field.key]
		namesake, named := byName[field.Name]
		// A field that takes the place and type of a vanished one is that field, renamed.
		if !named && len(before) == len(after) && before[i].Type == field.Type {
			namesake = before[i]
		}
		switch was, is := shapeOf(previous.Type), shapeOf(field.Type); {
		case sameKey && was != is && was != "" && is != "" && !previous.custom && !field.custom:
			f.found("stored-type-changed", now.File, now.Name, at, inBase(old.File.Path, previous.Line),
				fmt.Sprintf("A `%s` written by the other version no longer decodes", now.Name),
				fmt.Sprintf("`%s` was %s and is now %s (%s), under the same key `%s`.", name, was, is, cite(at), field.key))
		case !sameKey && lost(namesake):
			f.found("stored-key-renamed", now.File, now.Name, at, inBase(old.File.Path, namesake.Line),
				fmt.Sprintf("`%s` does not survive between the two versions", name),
				fmt.Sprintf("It was written as `%s` and is now `%s` (%s), and the type has no alias for the old key.", namesake.key, field.key, cite(at)))
		case field.required && !sameKey && !slices.ContainsFunc(field.aliases, func(alias string) bool { return byKey[alias].key != "" }):
			f.found("stored-field-required", now.File, now.Name, at, inBase(old.File.Path, old.Line),
				fmt.Sprintf("A `%s` written by the previous version no longer decodes", now.Name),
				fmt.Sprintf("The new field `%s` (%s) has no default, and the previous version never writes it.", field.Name, cite(at)))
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
			at := inHead(file.Path, v.Line)
			f.found("stored-enum-renumbered", file, v.Type, at, old.at,
				fmt.Sprintf("A stored or sent `%s` means something else to the other version", v.Type),
				fmt.Sprintf("`%s` (%s) has moved within its `iota` block, so its number changed, and the type is serialised by number.", v.Name, cite(at)))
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

func (f *folder) found(rule string, file *syntax.File, typeName string, at, before report.Evidence, title, detail string) {
	codecs := f.codecsFor(file)
	if codecs.custom[typeName] {
		return
	}
	result := finding.Finding{
		Rule: rule, Confidence: report.Low, Title: title, Detail: detail,
		Trial:    fmt.Sprintf("Decode a `%s` that the previous version encoded, and the reverse; every value must keep its meaning.", typeName),
		Evidence: []report.Evidence{at, before}, Subjects: []string{typeName},
	}
	if reader, ok := codecs.readers[typeName]; ok && codecs.encodes {
		result.Confidence, result.Peer = report.Medium, reader.function
		result.Evidence = append(result.Evidence, reader.at)
		result.Detail += fmt.Sprintf(" `%s` (%s) decodes it.", reader.at.Function, cite(reader.at))
	}
	f.add(result)
}
