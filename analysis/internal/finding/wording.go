package finding

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// Title is the consequence, in one sentence with no full stop.
func (f Finding) Title() string {
	pieces, _ := f.fill(f.Entry.Title)
	return report.Joined(pieces)
}

// Trial says in one sentence what a test should do and see.
func (f Finding) Trial() string {
	pieces, _ := f.fill(f.Entry.Trial)
	return report.Joined(pieces)
}

// Unfilled returns those of the title and the trial that name something which the finding lacks. Any is a rule's fault.
func (f Finding) Unfilled() []string {
	return slices.DeleteFunc([]string{f.Entry.Title, f.Entry.Trial}, func(template string) bool {
		_, whole := f.fill(template)
		return whole && template != ""
	})
}

// Detail says what the code does.
func (f Finding) Detail() string { return report.Joined(f.DetailPieces()) }

// DetailPieces is Detail with its places kept apart. A sentence that names something that the finding lacks is left out.
func (f Finding) DetailPieces() []report.Piece {
	var all []report.Piece
	for _, sentence := range f.Entry.Detail {
		pieces, whole := f.fill(sentence)
		if !whole {
			continue
		}
		if len(all) > 0 {
			all = append(all, report.Piece{Text: " "})
		}
		all = append(all, pieces...)
	}
	return all
}

// fill replaces each {name} of a template, and reports whether all were known. catalog.Rule describes the names.
func (f Finding) fill(template string) (pieces []report.Piece, whole bool) {
	whole = true
	for template != "" {
		before, rest, found := strings.Cut(template, "{")
		if before != "" {
			pieces = append(pieces, report.Piece{Text: before})
		}
		if !found {
			break
		}
		var name string
		name, template, _ = strings.Cut(rest, "}")
		value := f.lookUp(name)
		pieces, whole = append(pieces, value...), whole && value != nil
	}
	return pieces, whole
}

func (f Finding) lookUp(placeholder string) []report.Piece {
	name, aspect, _ := strings.Cut(placeholder, ".")
	if fact, ok := f.Facts[name]; ok {
		if aspect == "text" && fact != "" {
			return []report.Piece{{Text: fact}}
		}
		return code(fact)
	}
	if name == "func" && f.Func != nil {
		return code(f.Func.FullName())
	}
	var chain []Site
	for _, site := range f.Sites {
		if site.Role == name {
			chain = append(chain, site)
		}
	}
	if len(chain) == 0 {
		return nil
	}
	first, last := chain[0], chain[len(chain)-1]
	switch aspect {
	case "at":
		return []report.Piece{first.citation()}
	case "func":
		return code(first.Function)
	case "does":
		return actions(chain)
	}
	return code(last.Code)
}

// actions tells a chain of calls, as in "calls `b` (a.go:3), which sends on `ch` (b.go:9)".
func actions(chain []Site) []report.Piece {
	var pieces []report.Piece
	for i, site := range chain {
		if i > 0 {
			pieces = append(pieces, report.Piece{Text: ", which "})
		}
		pieces = append(pieces, report.Piece{Text: site.Verb + " "})
		pieces = append(pieces, code(site.Code)...)
		pieces = append(pieces, report.Piece{Text: " ("}, site.citation(), report.Piece{Text: ")"})
	}
	return pieces
}

func (s Site) citation() report.Piece {
	return report.Piece{Text: fmt.Sprintf("%s:%d", path.Base(s.File), s.Line), Place: &s.Evidence}
}

// code sets text as code, on one line of bounded length. It returns nil for no text.
func code(text string) []report.Piece {
	const longest = 90
	runes := []rune(strings.ReplaceAll(strings.Join(strings.Fields(text), " "), "`", "'"))
	if len(runes) == 0 {
		return nil
	}
	if len(runes) > longest {
		runes = append(runes[:longest-1], '…')
	}
	return []report.Piece{{Text: "`" + string(runes) + "`"}}
}
