package model

import (
	"slices"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

// functionsListed is how many functions a surface names.
const functionsListed = 5

// surfaceEffects holds what a function does that puts it on a surface.
var surfaceEffects = map[string][]effect.Kind{
	"persistence": {effect.Sync, effect.Flush, effect.Rename, effect.Begin, effect.Commit, effect.Rollback, effect.Query, effect.RemoteWrite},
	"messaging":   {effect.Publish, effect.Ack},
	"caching":     {effect.CacheRead, effect.CacheWrite, effect.Invalidate},
	"leases":      {effect.Renew},
	"concurrency": {effect.Lock, effect.ReadLock, effect.TryLock, effect.Send, effect.Receive, effect.Spawn, effect.ConditionWait, effect.AtomicStore},
	"fairness":    {effect.Limit},
}

// Surfaces groups functions by the kinds of behaviour that their names and calls show, and adds the surfaces of the
// hypotheses. This is scope only: it never causes a finding.
func Surfaces(funcs []*effect.Summary, hypotheses []report.Hypothesis) []report.Surface {
	names := make([][]string, len(funcs))
	for i, s := range funcs {
		names[i] = phrase.Words(s.Func.FullName())
	}
	var all []report.Surface
	for _, surface := range catalog.Surfaces() {
		words, kinds, row := phrase.NewSet(surface.Strong...), surfaceEffects[surface.Name], report.Surface{Name: surface.Name}
		for i, s := range funcs {
			cited := slices.ContainsFunc(hypotheses, func(h report.Hypothesis) bool {
				return h.Surface == surface.Name && h.Evidence[0].File == s.Func.File.Path && h.Evidence[0].Function == s.Func.FullName()
			})
			if !cited && !words.In(names[i]) && s.First(func(e *effect.Effect) bool { return e.Is(kinds...) }) == nil {
				continue
			}
			if row.FunctionCount++; row.FunctionCount <= functionsListed {
				row.Functions = append(row.Functions, report.Evidence{File: s.Func.File.Path, Line: s.Func.Line, Function: s.Func.FullName()})
			}
		}
		if row.FunctionCount > 0 || slices.ContainsFunc(hypotheses, func(h report.Hypothesis) bool { return h.Surface == surface.Name }) {
			all = append(all, row)
		}
	}
	return all
}
