package rule

import (
	"regexp"
	"slices"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	existenceCall = regexp.MustCompile(`^_*(?i:get|find|fetch|lookup|load|list|has|head|describe|query|select)([A-Z_]|$)|(?i:exists?)([A-Z_]|$)`)
	creationCall  = regexp.MustCompile(`^_*(?i:create|insert|register|declare|provision)([A-Z_]|$)`)
	tolerantName  = regexp.MustCompile(`(?i)already_?exist|exist(s|ed)?_?(error|exception)|is_?exist|duplicate|conflict|unique|integrity|if[ _]?not[ _]?exists|upsert|or_?update|or_?ignore`)
	notFoundWords = phrase.List("not found, not exist*, no rows, missing")
)

var checkThenCreate = rule{name: "check-then-create", inspect: func(in *effect.Summary) []hazard {
	for _, create := range in.Effects {
		if !create.IsCall() || !creates(create) || !stateful(in.Package) || inTransaction(in) || toleratesDuplicates(in) || named(cacheWords, in.Func.Owner, create.Spelling()) {
			continue
		}
		look := in.First(func(e *effect.Effect) bool {
			return e.IsCall() && e.Precedes(create) && existenceCall.MatchString(e.Name) && sameStore(e, create) && foundNothing(create, e)
		})
		if look != nil {
			return []hazard{{
				key: create.Name, weight: 56, places: at(create, look), subjects: []string{create.Spelling(), look.Spelling()},
				title:  say("Two instances that run %s at once can both get to %s", in, code(create.Name)),
				detail: say("It %s, and if that finds nothing %s. No transaction joins the two, and nothing here expects the second to find it there already.", action(look), action(create)),
				trial:  say("run %s twice at once for one key; there must be one result, and both calls must succeed", in),
			}}
		}
	}
	return nil
}}

// creates reports whether a call makes something outside the process.
func creates(e *effect.Effect) bool {
	if e.Statement != nil {
		return e.Statement.Verb == "INSERT"
	}
	outside := e.Does(effect.Network...) || e.Callee == nil && e.Subject.Root() != "" && e.Node.Kid(0).Is(syntax.Field) && (isAwaited(e) || e.In.Func.File.Language == syntax.Go && e.Target != "" && e.In.Func.Results != nil && returnsError(e))
	return creationCall.MatchString(e.Name) && outside && !e.Fresh
}

// sameStore reports whether two calls go to one client.
func sameStore(a, b *effect.Effect) bool {
	return a.Subject != nil && a.Subject.Root() == b.Subject.Root() && (a.Target == b.Target || a.Subject.String() == b.Subject.String())
}

// foundNothing reports whether an effect runs only when a look-up came back empty.
func foundNothing(e, look *effect.Effect) bool {
	return slices.ContainsFunc(e.Checks, func(c effect.Check) bool {
		atoms := change.Atoms(c.Cond)
		if len(atoms) != 1 || !slices.Contains(e.In.Sources(c.Cond), look.Node) {
			return false
		}
		q := atoms[0]
		absent := c.Cond.Is(syntax.Unary) || q.Is(syntax.Binary) && q.Text == "=="
		if named(notFoundWords, q.String()) {
			return c.Holds != (c.Cond.Is(syntax.Unary) || q.Text == "!=")
		}
		return !effect.IsErrorTest(q) && (presence(q) || !q.Is(syntax.Binary)) && absent == c.Holds
	})
}

func toleratesDuplicates(in *effect.Summary) bool {
	for n := range in.Func.Body.All() {
		if tolerantName.MatchString(n.Text) {
			return true
		}
	}
	return false
}
