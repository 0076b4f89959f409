package store

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/rule/hazard"
	"github.com/org/dtplan-action/internal/syntax"
)

// leastSiblings says how many siblings must have a safeguard of a form before a statement without it stands out.
var leastSiblings = map[string]int{
	"row-lock": 1, "tenant": 2, "expiry": 1, "version": 2, "owner": 2, "state": 2, "conflict": 2, "only-if-absent": 2,
}

// statement returns the one thing that a unit does to a store, if all of it is in sight.
func (u *unit) statement() (target, bool) {
	switch {
	case u == nil || u.holes > 0:
	case len(u.writes) == 1:
		return u.writes[0], true
	case len(u.writes) == 0 && len(u.reads) == 1:
		return u.reads[0], true
	}
	return target{}, false
}

// shape is the same for statements that do the same kind of thing to one table or key.
func (u *unit) shape() string {
	own, ok := u.statement()
	if !ok || strings.HasSuffix(own.text, " ") || strings.HasSuffix(own.text, " "+hole) {
		return ""
	}
	_, bounded := u.find("bound")
	return fmt.Sprint(strings.ToLower(own.text), u.work["set state"] > 0, bounded)
}

// Missing finds a new statement that lacks a safeguard which all the others of its kind have.
func Missing(c *change.Change) []*hazard.Hazard {
	var found []*hazard.Hazard
	byShape := map[string]map[string][]*unit{}
	for _, p := range pairs(c) {
		if p.base != nil || p.head.shape() == "" {
			continue
		}
		home := homeOf(p.head.file)
		if byShape[home] == nil {
			byShape[home] = earlierStatements(c, p.head.file)
		}
		if h := lacks(p.head, byShape[home][p.head.shape()]); h != nil {
			found = append(found, h)
		}
	}
	return found
}

// homeOf names where a statement's siblings are: in its package or, since each is for one database, in its .sql file.
func homeOf(file string) string {
	if language := syntax.LanguageOf(file); language != "" {
		return path.Dir(file) + " " + string(language)
	}
	return file
}

// earlierStatements groups the units that the base has beside a file by their shape.
func earlierStatements(c *change.Change, file string) map[string][]*unit {
	var units []*unit
	if language := syntax.LanguageOf(file); language == "" {
		units = unitsOf(c.Base.Tree(), file)
	} else {
		for _, sibling := range c.Base.Package(path.Dir(file), language).Files {
			units = append(units, unitsOf(c.Base.Tree(), sibling.Path)...)
		}
	}
	shapes := map[string][]*unit{}
	for _, u := range units {
		shapes[u.shape()] = append(shapes[u.shape()], u)
	}
	return shapes
}

func lacks(u *unit, siblings []*unit) *hazard.Hazard {
	if len(siblings) == 0 {
		return nil
	}
	own, _ := u.statement()
	for _, s := range siblings[0].safeguards {
		least, compared := leastSiblings[s.form]
		_, has := u.find(s.form)
		// A plain read needs no lock and no guard. It only has to keep to its tenant.
		if !compared || has || len(siblings) < least || len(u.writes) == 0 && s.form != "tenant" {
			continue
		}
		if slices.ContainsFunc(siblings, func(other *unit) bool { return other.count(s) == 0 }) {
			continue
		}
		h := hazard.New(u.name+" "+s.form+" "+s.key, s.text).As(s.form)
		h.With("unit", u.name).With("sibling", siblings[0].name).With("statement", strings.ReplaceAll(own.text, hole, "$"))
		if len(siblings) > 1 {
			h.With("count", strconv.Itoa(len(siblings)))
		}
		h.Sites = append(h.Sites, u.site("here", own.line, "", false), siblings[0].site("kept", s.line, s.text, true))
		return h
	}
	return nil
}
