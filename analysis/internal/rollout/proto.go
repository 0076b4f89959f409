package rollout

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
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

// found tells of one member. Where a version lacks it, its definition stands in.
func (p protoPair) found(rule, form string, old, now member, more facts) {
	own := cmp.Or(now.name, old.name)
	values := facts{
		"type": p.now.name, "member": own, "name": p.now.name + "." + own, "was": old.kind, "is": now.kind,
		"oldNumber": strconv.Itoa(int(old.number)), "number": strconv.Itoa(int(now.number)),
	}
	maps.Copy(values, more)
	p.add(rule, form, values["name"], values, site("new", cmp.Or(now.at, p.now.at)), site("old", cmp.Or(old.at, p.old.at)))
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
		switch now, kept := current[old.name]; {
		case !kept && !old.deprecated:
			gone = append(gone, old)
		case kept && now.kind != old.kind:
			p.found("proto-removed", "streaming", old, now, nil)
		}
	}
	if len(gone) == 1 {
		p.found("proto-removed", "method", gone[0], member{}, nil)
	} else if len(gone) > 1 {
		p.found("proto-removed", "method", gone[0], member{}, facts{"count": strconv.Itoa(len(gone))})
	}
}

func (p protoPair) numbers() {
	oldByName, oldByNumber := p.old.index()
	newByName, newByNumber := p.now.index()
	renumbered := false
	oneofs := map[string]member{}
	for _, now := range p.now.members {
		namesake, named := oldByName[now.name]
		old, numbered := oldByNumber[now.number]
		// Keeping the old number under another name, or reserving it, is how a field is replaced on purpose.
		heir := newByNumber[namesake.number]
		replaced := (heir.deprecated || strings.Contains(heir.name, now.name)) && !numbered || p.now.reserves(namesake.number)
		switch {
		case named && namesake.number != now.number && !replaced:
			// One insertion shifts every later number, and one finding says so.
			if !renumbered {
				p.found("proto-number-changed", "", namesake, now, facts{"displaced": old.name})
			}
			renumbered = true
		case p.old.reserves(now.number):
			p.found("proto-number-changed", "reserved", member{}, now, nil)
		case numbered && p.now.kind == "message" && !renumbered:
			p.field(old, now, oneofs)
		case !numbered && now.required:
			p.found("proto-type-changed", "required", member{}, now, nil)
		}
	}
	for _, old := range p.old.members {
		_, numbered := newByNumber[old.number]
		if _, named := newByName[old.name]; !named && !numbered {
			p.removed(old)
		}
	}
}

func (p protoPair) removed(old member) {
	switch {
	case old.required:
		p.found("proto-removed", "required", old, member{}, nil)
	case !p.now.reserves(old.number):
		p.found("proto-removed", "", old, member{}, nil)
	}
}

func (p protoPair) compatible(old, now member) bool {
	return old.kind == now.kind ||
		slices.ContainsFunc(p.was.encodings(old.kind), func(way string) bool { return slices.Contains(p.is.encodings(now.kind), way) })
}

// field compares the fields of one number. oneofs holds an earlier old field of each oneof.
func (p protoPair) field(old, now member, oneofs map[string]member) {
	other, shared := oneofs[now.oneof]
	switch {
	case old.name != now.name && (!p.compatible(old, now) || old.repeated != now.repeated):
		p.found("proto-number-changed", "reused", old, now, facts{"displaced": old.name})
	case !p.compatible(old, now):
		p.found("proto-type-changed", "", old, now, nil)
	case old.repeated != now.repeated:
		p.found("proto-type-changed", "repeated", old, now, nil)
	case now.required && !old.required:
		p.found("proto-type-changed", "required", old, now, nil)
	case now.oneof != "" && shared && (old.oneof == "" || old.oneof != other.oneof):
		p.found("proto-type-changed", "oneof", old, now, facts{"oneof": now.oneof, "other": other.name})
	}
	oneofs[now.oneof] = old
}
