package rule

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var citation = regexp.MustCompile(`[\w.-]+\.\w+:\d+`)

// cited adds the places that a hazard's text names on the way, so that each can be a link.
func (h hazard) cited() hazard {
	h.own = len(h.places)
	for _, text := range citation.FindAllString(h.detail, -1) {
		if slices.ContainsFunc(h.places, func(p place) bool { return p.String() == text }) {
			continue
		}
		name, number, _ := strings.Cut(text, ":")
		line, _ := strconv.Atoi(number)
		for _, in := range h.places[0].in.Package.Funcs() {
			if f := in.Func; path.Base(f.File.Path) == name && f.Line <= line && line <= f.EndLine {
				h.places = append(slices.Clip(h.places), place{in, line})
				break
			}
		}
	}
	return h
}
