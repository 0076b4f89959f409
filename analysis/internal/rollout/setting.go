package rollout

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
)

// settingRules are tried in order. The first whose pattern matches the folded key, behind its parent, decides.
var settingRules = []struct {
	rule string
	keys *regexp.Regexp
	// judge returns the form of the finding, or "" for none, and the setting that makes it certain, if any.
	judge func(edit) (form string, other setting)
}{
	{"acknowledgement-weakened", acknowledgementKeys, judgeAcknowledgement},
	{"replica-count-changed", regexp.MustCompile(`(replicas|replicacount|replicationfactor|minisr)$`), judgeReplicas},
	{"retry-count-changed", regexp.MustCompile(
		`(retries|retry(count|limit|max|times)|attempts|maxretry|backofflimit|maxdeliver(y|ies)?(count)?|maxreceivecount)$`), judgeRetries},
	{"timeout-changed", regexp.MustCompile(
		`(timeout|deadline|graceperiod|leaseduration|leasettl|ackwait|maxpollinterval|heartbeat(interval|period)?)(in)?(ms|millis|milliseconds|s|secs?|seconds|minutes)?$`),
		judgeTimeout},
}

// edit is a setting whose value a change sets.
type edit struct {
	setting
	file string
	// old is empty for a setting that is new.
	old string
	// siblings holds the head's settings of the same scope.
	siblings []setting
}

func (s setting) folded() string {
	return fold(s.parent) + " " + fold(s.key)
}

// name is the key, behind its parent where the key says little alone.
func (s setting) name() string {
	if s.parent == "" || strings.ContainsAny(s.key, "._") || strings.ContainsAny(s.parent, " `") {
		return s.key
	}
	return s.parent + "." + s.key
}

func checkSettings(c *change) {
	for _, file := range c.paths {
		read := settingsReader(file)
		if read == nil {
			continue
		}
		oldText, existed := c.text(c.before, file)
		newText, exists := c.text(c.after, file)
		if !existed || !exists || !settingWord.MatchString(newText) {
			continue
		}
		after, err := read(newText)
		if err != nil {
			c.skip(file, err)
		} else if before, err := read(oldText); err == nil {
			c.settings(file, before, after)
		}
	}
}

// settingWord spares the parsing of data files that hold no setting of interest.
var settingWord = regexp.MustCompile(`(?i)ack|sync|commit|replica|isr|retr|attempt|deliver|receive|time|deadline|grace|lease|poll|heartbeat|idempot|unclean|durab|concern|append|consisten`)

func (c *change) settings(file string, before, after []setting) {
	// Items of a list that have no name share a scope. A value that one of them had has at most moved.
	type place struct{ scope, key string }
	old, kept, oldScopes := map[place][]string{}, map[setting]int{}, map[string]bool{}
	scopes := map[string][]setting{}
	valued := func(s setting) setting { return setting{scope: s.scope, key: fold(s.key), value: s.value} }
	for _, s := range after {
		kept[valued(s)]++
		scopes[s.scope] = append(scopes[s.scope], s)
	}
	had := map[setting]bool{}
	for _, s := range before {
		had[valued(s)], oldScopes[s.scope] = true, true
		if kept[valued(s)]--; kept[valued(s)] < 0 {
			at := place{s.scope, fold(s.key)}
			old[at] = append(old[at], s.value)
		}
	}
	for _, s := range after {
		at := place{s.scope, fold(s.key)}
		if had[valued(s)] || !oldScopes[s.scope] {
			continue
		}
		const mostSiblings = 500
		e := edit{setting: s, file: file, siblings: scopes[s.scope][:min(len(scopes[s.scope]), mostSiblings)]}
		if len(old[at]) > 0 {
			e.old, old[at] = old[at][0], old[at][1:]
		}
		c.edit(e)
	}
}

func (c *change) edit(e edit) {
	for _, rule := range settingRules {
		if !rule.keys.MatchString(e.folded()) {
			continue
		}
		if form, other := rule.judge(e); form != "" {
			sites := []finding.Site{site("new", inHead(e.file, e.line))}
			if other.key != "" {
				sites = append(sites, site("beside", inHead(e.file, other.line)))
			}
			values := facts{"name": e.name(), "was": e.old, "is": e.value, "other": other.name(), "otherValue": other.value}
			c.add(rule.rule, form, e.name(), values, sites...)
		}
		return
	}
}

// sibling finds the setting beside this one whose folded key matches.
func (e edit) sibling(keys *regexp.Regexp) (setting, bool) {
	for _, s := range e.siblings {
		if s.key != e.key && keys.MatchString(fold(s.key)) {
			return s, true
		}
	}
	return setting{}, false
}
