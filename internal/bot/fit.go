package bot

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// The levels at which a report loses detail. Each includes those before it. Every level past withoutLongText also
// halves the results, and those past bare the legs.
const (
	withoutRuns     = 1
	withoutLongText = 2
	bare            = 8
	// At lastLevel one result of one leg is left, which fits whatever it says.
	lastLevel = 16
)

// traceComment renders the board and its hidden copy, leaving out more and more detail until both fit.
func (b *Bot) traceComment(state board, head string) string {
	// Rendering and compressing more than this would take long, and seldom fit.
	const largestState = 1 << 20
	for level := 0; ; level++ {
		kept := board{}
		for _, leg := range state.Legs[:min(len(state.Legs), 1<<(lastLevel-level))] {
			leg.Trace = slim(leg.Trace, level)
			kept.Legs = append(kept.Legs, leg)
		}
		if encoded, _ := json.Marshal(kept); len(encoded) > largestState && level < lastLevel {
			continue
		}
		body := stateLine(kept) + b.renderBoard(kept, head, level > 0)
		if len(marker("trace")+body) <= maxComment || level == lastLevel {
			return body
		}
	}
}

func (b *Bot) renderBoard(state board, head string, cut bool) string {
	legs, current := state.shown(head)
	links, notes := b.Links("", head), render.TraceNotes{Cut: cut}
	for _, leg := range slices.Backward(legs) {
		links.Head, notes.Claimed = leg.Commit, notes.Claimed || leg.Claimed
		notes.Tracked = appendNew(notes.Tracked, leg.Tracked...)
		if !current {
			notes.Earlier, notes.Awaited = leg.Head, append([]string{leg.label()}, notes.Awaited...)
		}
	}
	return render.PullRequestTrace(merge(legs), links, head, notes)
}

// slim copies a report, with the detail of a level.
func slim(t *report.Trace, level int) *report.Trace {
	copied := *t
	copied.Results = nil
	shorten(&copied, level)
	for _, r := range t.Results[:min(len(t.Results), max(1, len(t.Results)>>max(0, level-withoutLongText)))] {
		copied.Results = append(copied.Results, slimResult(r, level))
	}
	return &copied
}

func slimResult(r report.TraceResult, level int) report.TraceResult {
	if r.Fix != nil {
		r.Fix = new(*r.Fix)
		if r.Fix.Edits = nil; level >= withoutLongText {
			r.Fix.Patch = ""
		}
	}
	if level >= withoutRuns {
		r.Tried, r.Untried = nil, nil
	}
	if level >= withoutLongText {
		r.Symptom.Message = report.Clip(r.Symptom.Message, 500)
	}
	repro := r.Repro
	// Part of a command is another command.
	if shorten(&r, level); r.Repro != repro {
		r.Repro = ""
	}
	return r
}

// shorten cuts every text and list under a pointer, since a forged report can put its bulk in any of them.
func shorten(pointer any, level int) {
	switch {
	case level == lastLevel:
		cutAll(reflect.ValueOf(pointer).Elem(), 100, 1)
	case level >= bare:
		cutAll(reflect.ValueOf(pointer).Elem(), 500, 3)
	case level >= withoutLongText:
		cutAll(reflect.ValueOf(pointer).Elem(), 2000, 20)
	}
}

// cutAll changes only v itself: what v shares with others, through a pointer or a list, is copied first.
func cutAll(v reflect.Value, characters, items int) {
	switch kind := v.Kind(); {
	case !v.CanSet() || v.IsZero():
	case kind == reflect.String:
		v.SetString(report.Clip(v.String(), characters))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			cutAll(v.Field(i), characters, items)
		}
	case kind == reflect.Pointer:
		own := reflect.New(v.Type().Elem())
		own.Elem().Set(v.Elem())
		v.Set(own)
		cutAll(own.Elem(), characters, items)
	case kind == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v.Slice(0, min(v.Len(), items))))
		for i := range v.Len() {
			cutAll(v.Index(i), characters, items)
		}
	}
}
