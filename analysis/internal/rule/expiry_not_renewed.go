package rule

import (
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	expiryWords = phrase.List("expir*, deadline, ttl, valid until, last seen, last heartbeat, renewed")
	renewWords  = phrase.List("renew*, refresh, extend*, keep alive, keepalive, touch, expire, pexpire")
)

func renews(e *effect.Effect) string {
	if e.Is(effect.Renew) || e.Is(effect.Store) && e.Way != effect.Delete && named(expiryWords, e.Name) || e.Is(effect.Call) && named(renewWords, e.Name) && mentionsLease(e) {
		return "expiry"
	}
	return ""
}

func mentionsLease(e *effect.Effect) bool {
	return named(leaseWords, e.Node.String(), e.In.Func.FullName()) || named(phrase.List("lock, session, ttl"), e.Node.String())
}

var expiryNotRenewed = rule{name: "expiry-not-renewed", inspect: func(in *effect.Summary) []hazard {
	var found []hazard
	grants := func(e *effect.Effect) bool {
		return strings.HasPrefix(deed(e), "write ") && renews(e) == "" && !named(releaseWords, e.In.Func.Name) && e.Way != effect.Delete && !zero(e.Value) && !named(undoWords, e.Name)
	}
	for _, b := range breaches(in, 1, grants, renews) {
		h := hazard{
			key: deed(b.deed), weight: 44 + 6*min(b.support, 3), places: b.places(), subjects: b.subjects(), detail: b.says(),
			title: say("What %s sets keeps an expiry that is not its own", in),
			trial: say("call %s just before the old expiry, and let that pass; the new holder must still hold, and must expire in its turn", in),
		}
		if named(leaseWords, b.deed.Spelling()) {
			h.weight += 28
		} else if b.support == 1 {
			h.weight = 30
		}
		found = append(found, h)
	}
	return found
}}

// zero reports whether a value is the empty one of its type.
func zero(n *syntax.Node) bool {
	return n.Is(syntax.Literal) && (n.Text == "nil" || n.Text == "0" || n.Text == "false") || n.Is(syntax.String) && n.Text == "" ||
		n.Is(syntax.New) && len(n.Kids) == 0
}
