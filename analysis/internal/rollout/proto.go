package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/internal/report"
)

func checkProtos(c *change) {
	before, after := newProtos(), newProtos()
	for _, file := range c.paths {
		if extension(file) != ".proto" {
			continue
		}
		skipped := len(c.skipped)
		oldText, _ := c.text(c.before, file)
		newText, _ := c.text(c.after, file)
		now, err := parseProto(file, newText)
		if err != nil {
			c.skip(file, err)
		}
		// With one side unread, all of the other would look added or removed.
		if old, err := parseProto(file, oldText); err == nil && len(c.skipped) == skipped {
			protoReader{before, old, inBase}.file()
			protoReader{after, now, inHead}.file()
		}
	}
	for _, now := range after.all {
		if old := before.byName[now.fullName]; old != nil && old.kind == now.kind {
			pair := protoPair{change: c, was: before, is: after, old: old, now: now}
			if now.kind == "service" {
				pair.methods()
			} else {
				pair.numbers()
			}
		}
	}
}

// protoPair is one definition in both versions.
type protoPair struct {
	*change
	was, is  *protos
	old, now *definition
}

func (p protoPair) found(rule string, confidence report.Confidence, title, detail string, evidence ...report.Evidence) {
	trial := fmt.Sprintf("Encode a full `%s` with each version and decode it with the other; every value must keep its meaning.", p.now.name)
	if p.now.kind == "service" {
		trial = fmt.Sprintf("Call every method of `%s` from the previous version's client; each must be answered.", p.now.name)
	}
	p.add(finding.Finding{
		Rule: rule, Confidence: confidence, Title: title, Detail: detail, Trial: trial,
		Evidence: evidence, Subjects: []string{p.now.name},
	})
}

func (d *definition) index() (byName map[string]member, byNumber map[int32]member) {
	byName, byNumber = map[string]member{}, map[int32]member{}
	for _, m := range d.members {
		byName[m.name], byNumber[m.number] = m, m
	}
	return byName, byNumber
}

func (p protoPair) methods() {
	current, _ := p.now.index()
	var gone []member
	for _, old := range p.old.members {
		name := p.now.name + "." + old.name
		switch now, kept := current[old.name]; {
		case !kept && !old.deprecated:
			gone = append(gone, old)
		case kept && now.kind != old.kind:
			p.found("proto-removed", report.High, fmt.Sprintf("The two versions disagree on how many messages `%s` carries", name),
				fmt.Sprintf("It was %s and is now %s (%s), under the same name.", old.kind, now.kind, cite(now.at)), now.at, old.at)
		}
	}
	if len(gone) == 0 {
		return
	}
	detail := fmt.Sprintf("The method (%s) is gone, and was not marked deprecated first.", cite(gone[0].at))
	if len(gone) > 1 {
		detail += fmt.Sprintf(" The service loses %d in all.", len(gone))
	}
	p.found("proto-removed", report.Medium,
		fmt.Sprintf("Callers that are not yet upgraded get UNIMPLEMENTED from `%s.%s`", p.now.name, gone[0].name), detail, p.now.at, gone[0].at)
}

func (p protoPair) numbers() {
	oldByName, oldByNumber := p.old.index()
	newByName, newByNumber := p.now.index()
	renumbered := false
	oneofs := map[string]member{}
	for _, now := range p.now.members {
		name := p.now.name + "." + now.name
		namesake, named := oldByName[now.name]
		old, numbered := oldByNumber[now.number]
		// Keeping the old number under another name, or reserving it, is how a field is replaced on purpose.
		heir := newByNumber[namesake.number]
		replaced := (heir.deprecated || strings.Contains(heir.name, now.name)) && !numbered || p.now.reserves(namesake.number)
		switch {
		case named && namesake.number != now.number && !replaced:
			// One insertion shifts every later number, and one finding says so.
			if !renumbered {
				p.renumbered(name, namesake, now, old)
			}
			renumbered = true
		case p.old.reserves(now.number):
			p.found("proto-number-changed", report.High, fmt.Sprintf("Old data can be read as `%s`", name),
				fmt.Sprintf("%s gives it number %d, which the base reserves because it once meant something else.", cite(now.at), now.number),
				now.at, p.old.at)
		case numbered && p.now.kind == "message" && !renumbered:
			p.field(name, old, now, oneofs)
		case !numbered && now.required:
			p.found("proto-type-changed", report.High, fmt.Sprintf("Every `%s` from the previous version is refused for want of `%s`", p.now.name, now.name),
				fmt.Sprintf("%s adds a required field, which the previous version never writes.", cite(now.at)), now.at)
		}
	}
	for _, old := range p.old.members {
		_, numbered := newByNumber[old.number]
		if _, named := newByName[old.name]; !named && !numbered {
			p.removed(old)
		}
	}
}

func (p protoPair) renumbered(name string, old, now, displaced member) {
	detail := fmt.Sprintf("Its number was %d and is now %d (%s); only numbers go over the wire.", old.number, now.number, cite(now.at))
	if displaced.name != "" {
		detail += fmt.Sprintf(" The previous version reads %d as `%s`.", now.number, displaced.name)
	}
	p.found("proto-number-changed", report.High, fmt.Sprintf("`%s` is lost or misread between the two versions", name), detail, now.at, old.at)
}

func (p protoPair) removed(old member) {
	name := p.now.name + "." + old.name
	switch {
	case old.required:
		p.found("proto-removed", report.High, fmt.Sprintf("The previous version refuses every new `%s` for want of `%s`", p.now.name, old.name),
			fmt.Sprintf("The field is gone, and the previous version requires it (%s).", cite(old.at)), p.now.at, old.at)
	case !p.now.reserves(old.number):
		p.found("proto-removed", report.Low, fmt.Sprintf("The number of `%s` is free to be reused by mistake", name),
			fmt.Sprintf("It is gone (%s), and %d is not reserved.", cite(old.at), old.number), p.now.at, old.at)
	}
}

func (p protoPair) compatible(old, now member) bool {
	return old.kind == now.kind ||
		slices.ContainsFunc(p.was.encodings(old.kind), func(way string) bool { return slices.Contains(p.is.encodings(now.kind), way) })
}

// field compares the fields of one number. oneofs holds an earlier old field of each oneof.
func (p protoPair) field(name string, old, now member, oneofs map[string]member) {
	rule, was := "proto-type-changed", "It"
	if old.name != now.name {
		rule, was = "proto-number-changed", fmt.Sprintf("Number %d belonged to `%s`. It", now.number, old.name)
	}
	title := fmt.Sprintf("`%s` is lost or misread between the two versions", name)
	other, shared := oneofs[now.oneof]
	switch {
	case !p.compatible(old, now):
		p.found(rule, report.High, title,
			fmt.Sprintf("%s was `%s` and is now `%s` (%s), which is encoded differently.", was, old.kind, now.kind, cite(now.at)), now.at, old.at)
	case old.repeated != now.repeated:
		spelled := map[bool]string{true: "repeated", false: "single"}
		p.found(rule, report.Medium, title, fmt.Sprintf("%s was %s and is now %s (%s). The version that expects one value does not keep several.",
			was, spelled[old.repeated], spelled[now.repeated], cite(now.at)), now.at, old.at)
	case now.required && !old.required:
		p.found(rule, report.High, fmt.Sprintf("A `%s` without `%s` is now refused", p.now.name, now.name),
			fmt.Sprintf("%s makes the field required; the previous version may leave it out.", cite(now.at)), now.at, old.at)
	case now.oneof != "" && shared && (old.oneof == "" || old.oneof != other.oneof):
		p.found(rule, report.Medium, title, fmt.Sprintf("It now shares the oneof `%s` with `%s` (%s). The previous version can set both, and only one survives.",
			now.oneof, other.name, cite(now.at)), now.at, old.at)
	}
	oneofs[now.oneof] = old
}
