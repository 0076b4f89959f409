package rule

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var wholeValueWords = phrase.List("clone, copy, equal*, reset, merge, snapshot, restore, hash, dup")

var fieldLeftOut = rule{name: "field-left-out", compare: func(s *scan) []hazard {
	var found []hazard
	for _, file := range s.HeadFiles {
		pkg := s.Head.PackageOf(file)
		for _, t := range file.Types {
			old := s.Base.Package(pkg.Dir, pkg.Language).Type(t.Name)
			if old == nil || len(old.Fields) < 3 {
				continue
			}
			for _, field := range t.Fields {
				if !slices.ContainsFunc(old.Fields, func(v syntax.Var) bool { return s.Renamed(v.Name) == s.Renamed(field.Name) }) && !selfGuarding.MatchString(field.Type) {
					found = append(found, leftOut(s, pkg, t, len(old.Fields), field)...)
				}
			}
		}
	}
	return found
}}

func leftOut(s *scan, pkg *effect.Package, t *syntax.Type, before int, field syntax.Var) []hazard {
	var found []hazard
	for _, method := range pkg.Methods(t.Name) {
		names, lines := fieldsOf(method, t)
		if !named(wholeValueWords, method.Func.Name) || lines[field.Name] != 0 || len(names) < before || helperNames(method, field.Name) {
			continue
		}
		places := []place{{method, method.Func.Line}}
		if i := slices.IndexFunc(pkg.Uses(t.Name+"."+field.Name), func(e *effect.Effect) bool { return s.PairOf(e.In) != nil }); i >= 0 {
			places = append(places, at(pkg.Uses(t.Name + "." + field.Name)[i])...)
		}
		found = append(found, hazard{
			weight: 72, places: places, subjects: []string{field.Name},
			title:  say("%s leaves out the new field %s", method, code(field.Name)),
			detail: say("It names each of the other %d fields of %s (%s).", len(names), code(t.Name), places[0]),
			trial:  say("set %s and call %s; the field must be treated like the others", code(field.Name), method),
		})
	}
	return found
}
