package model

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/source"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

var byClient = sync.OnceValue(func() map[string]catalog.System {
	all := map[string]catalog.System{}
	for _, system := range catalog.Systems() {
		for _, client := range system.Clients {
			all[client] = system
		}
	}
	return all
})

// clientOf returns the known client that a package or an import path is, or is part of. It returns "" for none.
func clientOf(name string) string {
	for name != "" {
		if _, known := byClient()[name]; known {
			return name
		}
		name = name[:max(0, strings.LastIndexAny(name, "./:"))]
	}
	return ""
}

// Systems names the stores and brokers whose clients the functions call or their files import, and then those that only
// the manifests above the files name.
func Systems(head *source.Tree, funcs []*effect.Summary, files []string) []report.System {
	var systems []report.System
	add := func(name string, place report.Place, imported bool) {
		client := clientOf(name)
		system := byClient()[client]
		if client != "" && !slices.ContainsFunc(systems, func(s report.System) bool { return s.Name == system.Name }) {
			systems = append(systems, report.System{Name: system.Name, Kind: system.Kind, Embedded: system.Embedded, Client: client, Imported: imported, Source: place})
		}
	}
	for _, s := range funcs {
		for _, e := range s.Effects {
			if e.Qualified != "" && source.KindOf(s.Func.File.Path) == source.Product && importsClient(s.Func.File, clientOf(e.Qualified)) {
				add(e.Qualified, report.Place{File: s.Func.File.Path, Line: e.Line()}, true)
			}
		}
	}
	folders := map[string]bool{}
	for _, name := range files {
		if source.KindOf(name) != source.Product {
			continue
		}
		folders[path.Dir(name)] = true
		if syntax.LanguageOf(name) == "" {
			continue
		}
		if file, err := head.File(name); err == nil {
			for _, imported := range slices.Sorted(maps.Values(file.Imports)) {
				add(imported, report.Place{File: name}, true)
			}
		}
	}
	for _, d := range dependenciesAbove(head, slices.Sorted(maps.Keys(folders))) {
		add(d.name, d.place, false)
	}
	return systems
}

// importsClient tells a library from a package or a variable of the project's that has the same name.
func importsClient(file *syntax.File, client string) bool {
	return client != "" && slices.ContainsFunc(slices.Collect(maps.Values(file.Imports)), func(imported string) bool { return clientOf(imported) == client })
}

// InUse returns the systems that the planned code imports or, if it imports none, all of them.
func InUse(systems []report.System) []report.System {
	if imported := slices.DeleteFunc(slices.Clone(systems), func(s report.System) bool { return !s.Imported }); len(imported) > 0 {
		return imported
	}
	return systems
}

func systemFacts(systems []report.System, aspect string) []report.ModelFact {
	var facts []report.ModelFact
	for _, s := range systems {
		stores := s.Kind != "broker"
		if aspect == "persistence" && stores || aspect == "boundaries" && !s.Embedded {
			facts = append(facts, report.ModelFact{Text: fmt.Sprintf("%s (%s), through %s", s.Name, s.Kind, report.Code(s.Client)), Source: s.Source})
		}
	}
	return facts
}
