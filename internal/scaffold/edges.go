package scaffold

import (
	"fmt"
	"go/constant"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// edge is a value that is worth a case.
type edge struct {
	// name is a whole sentence, such as "qty is zero".
	name  string
	value value
	// rank says which cases go first when there are too many: 0 for a boundary, and then by depth.
	rank int
	// huge marks a value that may overflow.
	huge bool
}

const (
	longText = 1000
	// longestSample bounds the lengths that are tried, so that a limit of a gigabyte makes no such value.
	longestSample = 1 << 20
)

// edges lists the departures from usual, a value of s.
func (b *bounds) edges(s *shape, usual value, path string) []edge {
	var all []edge
	for _, c := range s.Choices {
		all = append(all, edge{name: path + " is " + c.Name, value: c.value()})
	}
	switch {
	case len(all) > 1 && s.Kind != choiceKind:
		return append(all, s.strangers(path)...)
	case s.numeric():
		return append(all, b.numberEdges(s, path)...)
	case s.Kind == boolKind:
		return []edge{plain(path, "is true", "true"), plain(path, "is false", "false")}
	case s.Kind == stringKind || s.Kind == bytesKind:
		return append(all, b.textEdges(s, path)...)
	case s.Kind == listKind || s.Kind == mapKind:
		return b.collectionEdges(s, path)
	case s.Kind == optionalKind:
		all = append(all, edge{name: path + " is " + s.Name, value: value{Absent: true}, rank: 1})
		return append(all, b.armEdges(s.Elem, usual, 0, path)...)
	}
	for i, f := range s.Fields {
		switch {
		case s.Kind == unionKind:
			all = append(all, b.armEdges(f.Shape, usual, i, path)...)
		case f.Shape.makeable() && i < len(usual.Items):
			for _, e := range b.edges(f.Shape, usual.Items[i], path+"."+f.Name) {
				e.value, e.rank = usual.with(i, e.value), e.rank*2
				all = append(all, e)
			}
		}
	}
	return all
}

// strangers lists the values that a Go enumeration's type allows, although it has no constant for them.
func (s *shape) strangers(path string) []edge {
	all := []edge{plain(path, "is empty", ""), plain(path, "is unknown", "unknown")}
	if s.numeric() {
		all = []edge{plain(path, "is zero", "0"), plain(path, "is unknown", "99"), huge(path, "is the largest", s.Max)}
	}
	return slices.DeleteFunc(all, func(e edge) bool {
		return s.Kind == boolKind || slices.ContainsFunc(s.Choices, func(c choice) bool { return c.Text == e.value.Text })
	})
}

// armEdges lists the edges of what an optional or a union may hold.
func (b *bounds) armEdges(s *shape, usual value, arm int, path string) []edge {
	if !s.makeable() {
		return nil
	}
	inner := b.typical(s, path)
	if usual.Arm == arm && len(usual.Items) == 1 {
		inner = usual.Items[0]
	}
	all := append([]edge{{name: fmt.Sprintf("%s is a typical %s", path, s.Kind), value: inner, rank: 1}}, b.edges(s, inner, path)...)
	for i := range all {
		all[i].value = value{Arm: arm, Items: []value{all[i].value}}
	}
	return all
}

func plain(path, what, text string) edge {
	return edge{name: path + " " + what, value: value{Text: text}, rank: 1}
}

func huge(path, what, text string) edge {
	e := plain(path, what, text)
	e.huge = true
	return e
}

func (b *bounds) numberEdges(s *shape, path string) []edge {
	var all []edge
	for _, limit := range b.numbers(path) {
		all = append(all, s.around(limit, path, s.label(limit))...)
	}
	all = append(all, plain(path, "is zero", "0"), plain(path, "is one", "1"))
	if s.Min != "0" {
		all = append(all, plain(path, "is negative", "-1"))
	}
	switch {
	case s.Kind == numberKind:
		all = append(all, huge(path, "is the largest safe integer", "9007199254740991"))
		fallthrough
	case s.Kind == floatKind:
		return append(all, plain(path, "is a fraction", "0.5"), huge(path, "is the largest float", s.Max),
			plain(path, "is infinite", "+Inf"), plain(path, "is NaN", "NaN"))
	case s.Max == "":
		return append(all, huge(path, "is past 64 bits", "18446744073709551616"))
	}
	return append(all, huge(path, "is the largest", s.Max), plain(path, "is the smallest", s.Min))
}

func (s *shape) label(c constant.Value) string {
	if s.Name == goDuration {
		return durationLabel(s.number(c))
	}
	return s.number(c)
}

// around returns a boundary and its two neighbours.
func (s *shape) around(limit constant.Value, path, label string) []edge {
	one := constant.MakeInt64(1)
	if s.Kind == intKind {
		limit = parseNumber(s.number(limit))
	}
	below, beyond := compute(limit, "-", one), compute(limit, "+", one)
	if s.Kind == floatKind || constant.ToInt(limit).Kind() != constant.Int {
		below, beyond = s.nextFloat(limit, -1), s.nextFloat(limit, 1)
	}
	var all []edge
	for i, c := range []constant.Value{below, limit, beyond} {
		if isNumber(c) && s.holds(c) {
			all = append(all, edge{name: path + []string{" is just below ", " is ", " is just above "}[i] + label, value: value{Text: s.number(c)}})
		}
	}
	return all
}

func (s *shape) nextFloat(c constant.Value, sign int) constant.Value {
	f, _ := constant.Float64Val(c)
	if s.Max == largestFloat32 {
		return constant.MakeFloat64(float64(math.Nextafter32(float32(f), float32(math.Inf(sign)))))
	}
	return constant.MakeFloat64(math.Nextafter(f, math.Inf(sign)))
}

// lengths returns each length that a path is compared with, and its neighbours.
func (b *bounds) lengths(path string) []int {
	var all []int
	for _, limit := range b.numbers(path + "#") {
		if n, ok := constant.Int64Val(constant.ToInt(limit)); ok && n >= 0 && n <= longestSample {
			all = append(all, int(n)-1, int(n), int(n)+1)
		}
	}
	return slices.DeleteFunc(all, func(n int) bool { return n < 1 })
}

func repeated(text string, n int) value {
	const longestWrittenOut = 12
	if n <= longestWrittenOut {
		return value{Text: strings.Repeat(text, n)}
	}
	return value{Text: text, Repeat: n}
}

func (b *bounds) textEdges(s *shape, path string) []edge {
	all := []edge{plain(path, "is empty", "")}
	for _, c := range slices.Concat(b.against[path], b.against[path+"[]"]) {
		text := ""
		if code, ok := constant.Int64Val(constant.ToInt(c)); c.Kind() == constant.String {
			text = constant.StringVal(c)
		} else if ok && code > 0 && code < 128 {
			text = string(rune(code))
		}
		if text != "" {
			shown := strconv.Quote(report.Clip(text, 40))
			all = append(all, edge{name: path + " is " + shown, value: value{Text: text}})
			all = append(all, edge{name: path + " has " + shown + " inside", value: value{Text: "1" + text + "2"}, rank: 2})
		}
	}
	for _, n := range b.lengths(path) {
		all = append(all, edge{name: fmt.Sprintf("%s has length %d", path, n), value: repeated("a", n)})
	}
	all = append(all, plain(path, "is one character", "a"), plain(path, "is blank", " \t\n"), plain(path, "is digits", "123"),
		plain(path, "is Unicode", "Žluť 世界 🙂"), plain(path, "has a combining accent", "e\u0301"), plain(path, "has a NUL", "a\x00b"),
		edge{name: path + " is long", value: repeated("a", longText), rank: 1})
	// Only Go's strings, which have a name, can hold such bytes.
	if s.Kind == bytesKind || s.Name != "" {
		all = append(all, plain(path, "is invalid UTF-8", "\xff\xfe"))
	}
	return all
}

func (b *bounds) collectionEdges(s *shape, path string) []edge {
	all := []edge{{name: path + " is empty", value: holding(), rank: 1}}
	if !s.Elem.makeable() || s.Key != nil && !s.Key.makeable() {
		return all
	}
	element := b.typical(s.Elem, path+"[]")
	only := func(item value) value { return holding(item) }
	if s.Kind == mapKind {
		only = func(item value) value { return holding(b.typical(s.Key, ""), item) }
	} else {
		all = append(all, edge{name: path + " has one element", value: only(element), rank: 1},
			edge{name: path + " has duplicates", value: holding(element, element), rank: 1})
		for _, n := range b.lengths(path) {
			all = append(all, edge{name: fmt.Sprintf("%s has length %d", path, n), value: value{Items: []value{element}, Repeat: n}})
		}
	}
	for _, e := range b.edges(s.Elem, element, path+"[]") {
		item := e.value
		// A sum needs two to overflow.
		if e.value, e.rank = only(item), e.rank*2; e.huge && s.Kind == listKind {
			e.value = holding(item, item)
		}
		all = append(all, e)
	}
	return all
}
