package rule

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var partialWrite = rule{name: "partial-write", general: true, compare: func(s *scan) []hazard {
	var found []hazard
	for _, p := range s.Pairs {
		if first, second := twoSteps(p); first != nil {
			weight := graded(p, 1)
			if !saves(first) || len(first.Checks) > 0 && !first.Dominates(second) {
				// The first may leave nothing behind, or the second may be its fall-back.
				weight = faint(p) + 1
			}
			found = append(found, hazard{
				weight: weight, places: at(second, first), subjects: []string{first.Spelling(), second.Spelling()},
				title:  say("%s can stop between %s and %s", p.Head, code(first.Name), code(second.Name)),
				detail: say("It %s and then %s, in no transaction. If the second fails, or the process dies, the first stays done.", action(first), action(second)),
				trial:  say("fail %s once, then run %s again; the result must be that of one clean run", code(second.Name), p.Head),
			})
		}
	}
	return found
}}

var changeVerb = regexp.MustCompile(`^_*(?i:save|store|persist|insert|upsert|update|delete|create|put|enqueue|publish|send|commit|mark|revoke|grant|register|schedule)([A-Z_]|$)`)

var (
	// makeWords names calls that only prepare a value.
	makeWords = phrase.List("new, build, make")
	// auditWords names calls that only keep a record of the real steps.
	auditWords = phrase.List("audit*")
)

// changesOutside reports whether a call changes something that outlives the process, by its kind or by its name.
func changesOutside(e *effect.Effect) bool {
	if !e.IsCall() || e.OnError() || e.IsDeferred() || e.Is(effect.Sync, effect.Commit, effect.Write) || strings.Contains(strings.ToLower(e.Name), "dir") || e.Fresh || onSelf(e) || named(makeWords, e.Name) || named(auditWords, e.Name) {
		return false
	}
	unknown := e.Is(effect.Call) && e.Callee == nil && e.Node.Kid(0).Is(syntax.Field) && changeVerb.MatchString(e.Name)
	return saves(e) || unknown && (isAwaited(e) || e.In.Func.File.Language == syntax.Go && e.Results != nil && canFail(e))
}

// twoSteps returns two such calls that run one after the other, of which the change added at least one.
func twoSteps(p *change.Pair) (first, second *effect.Effect) {
	if p.Head == nil || inTransaction(p.Head) {
		return nil, nil
	}
	steps, added := p.Head.Where(changesOutside), addedEffects(p)
	for i, a := range steps[:min(len(steps), mostSteps)] {
		if p.Head.First(func(e *effect.Effect) bool {
			return e.Index > a.Index && e.IsCall() && (e.OnError() || e.IsDeferred()) && named(undoWords, e.Name)
		}) != nil {
			continue
		}
		for _, b := range steps[i+1:] {
			if (slices.Contains(added, a) || slices.Contains(added, b)) && a.Precedes(b) && a.Frame() == b.Frame() && a.Name != b.Name && !within(b.Node, a.Node) {
				return a, b
			}
		}
	}
	return nil, nil
}

var transactionWords = phrase.List("tx, txn, trx, transaction*, atomic, batch, pipe, pipeline, multi, session")

func inTransaction(in *effect.Summary) bool {
	return named(transactionWords, in.Func.Attributes...) || in.First(func(e *effect.Effect) bool {
		return e.Does(effect.Begin) || e.IsCall() && named(transactionWords, e.Node.String())
	}) != nil
}
