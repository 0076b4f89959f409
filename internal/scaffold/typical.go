package scaffold

import (
	"go/constant"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// textsByWord gives a string the form that its name asks for, so that it gets past a function's first checks.
var textsByWord = map[string]string{
	"email": "ada@example.com", "url": "https://example.com/a", "uri": "https://example.com/a", "endpoint": "https://example.com/a",
	"host": "example.com", "hostname": "example.com", "domain": "example.com", "addr": "192.0.2.1:80", "address": "192.0.2.1:80",
	"ip": "192.0.2.1", "cidr": "192.0.2.0/24", "path": "a/b.txt", "file": "b.txt", "filename": "b.txt", "version": "1.2.3",
	"date": "2024-02-29", "timestamp": "2024-02-29T12:00:00Z", "duration": "5s", "id": "1", "uuid": "123e4567-e89b-42d3-a456-426614174000",
	"json": `{"a":1}`, "sep": ",", "separator": ",", "delimiter": ",", "prefix": "a", "suffix": "c", "currency": "USD",
	"password": "correct-horse-1", "phone": "+12025550100",
}

// numbersByWord keeps the usual order between numbers: a least below a value, and a value below a greatest.
var numbersByWord = map[string]string{
	"min": "1", "lo": "1", "low": "1", "lower": "1", "start": "1", "from": "1", "index": "1", "i": "1", "offset": "1", "page": "1", "id": "1",
	"max": "10", "hi": "10", "high": "10", "upper": "10", "end": "10", "to": "10", "limit": "10", "total": "10", "base": "10",
	"port": "8080", "year": "2024",
}

func byWord(table map[string]string, path, otherwise string) string {
	for _, word := range slices.Backward(words(path[strings.LastIndex(path, ".")+1:])) {
		if text, ok := table[word]; ok {
			return text
		}
	}
	return otherwise
}

// typicalField is the ordinary value of a parameter or a field.
func (b *bounds) typicalField(f field, path string) value {
	switch {
	case f.Default != nil && (f.Shape.numeric() || f.Shape.Kind == stringKind || f.Shape.Kind == boolKind):
		return value{Text: *f.Default}
	case !f.Shape.makeable():
		return value{Absent: true}
	}
	return b.typical(f.Shape, path)
}

// typical is an ordinary value, from which each case departs in one way.
func (b *bounds) typical(s *shape, path string) value {
	switch {
	case len(s.Choices) > 0:
		return s.Choices[0].value()
	case s.numeric():
		return value{Text: b.typicalNumber(s, path)}
	}
	switch s.Kind {
	case boolKind:
		return value{Text: "false"}
	case stringKind, bytesKind:
		return value{Text: byWord(textsByWord, path, "abc")}
	case listKind:
		return b.typicalList(s, path)
	case mapKind:
		if !s.Key.makeable() || !s.Elem.makeable() {
			return holding()
		}
		return holding(b.typical(s.Key, ""), b.typical(s.Elem, path+"[]"))
	case tupleKind, recordKind:
		var v value
		for _, f := range s.Fields {
			v.Items = append(v.Items, b.typicalField(f, path+"."+f.Name))
		}
		return v
	case optionalKind:
		if s.Elem.makeable() {
			return holding(b.typical(s.Elem, path))
		}
	case unionKind:
		for arm, f := range s.Fields {
			if f.Shape.makeable() {
				return value{Arm: arm, Items: []value{b.typical(f.Shape, path)}}
			}
		}
	}
	return value{Absent: true}
}

func (c choice) value() value { return value{Code: c.Code, Text: c.Text} }

// typicalList is out of order, so that sorting shows.
func (b *bounds) typicalList(s *shape, path string) value {
	switch {
	case !s.Elem.makeable():
		return holding()
	case len(s.Elem.Choices) > 0:
	case s.Elem.numeric():
		return holding(value{Text: "3"}, value{Text: "1"}, value{Text: "2"})
	case s.Elem.Kind == stringKind:
		return holding(value{Text: "b"}, value{Text: "a"}, value{Text: "c"})
	}
	return holding(b.typical(s.Elem, path+"[]"))
}

// typicalNumber lies between the lowest and the highest constant that the number is compared with.
func (b *bounds) typicalNumber(s *shape, path string) string {
	text := byWord(numbersByWord, path, "5")
	if s.Name == goDuration {
		text += "000000000"
	}
	if limits := b.numbers(path); len(limits) > 1 {
		low, high := limits[0], limits[len(limits)-1]
		if usual := parseNumber(text); !less(low, usual) || !less(usual, high) {
			text = s.number(compute(compute(low, "+", high), "/", constant.MakeInt64(2)))
		}
	}
	if !s.holds(parseNumber(text)) {
		return "1"
	}
	return text
}

// numbers returns the numbers that a path is compared with, in rising order.
func (b *bounds) numbers(path string) []constant.Value {
	numbers := slices.DeleteFunc(slices.Clone(b.against[path]), func(c constant.Value) bool { return !isNumber(c) })
	order := func(x, y constant.Value) int { return constant.Sign(compute(x, "-", y)) }
	slices.SortFunc(numbers, order)
	return slices.CompactFunc(numbers, func(x, y constant.Value) bool { return order(x, y) == 0 })
}

func less(a, b constant.Value) bool { return constant.Compare(a, token.LSS, b) }

// holds reports whether a number is within the shape's range.
func (s *shape) holds(c constant.Value) bool {
	return c != nil && (s.Min == "" || !less(c, parseNumber(s.Min))) && (s.Max == "" || !less(parseNumber(s.Max), c))
}

// number is the text of c, rounded towards zero for an integer.
func (s *shape) number(c constant.Value) string {
	if whole := constant.ToInt(c); whole.Kind() == constant.Int && (s.Kind == intKind || constant.BitLen(whole) <= 64) {
		return whole.ExactString()
	}
	f, _ := constant.Float64Val(c)
	if s.Kind == intKind {
		return strconv.FormatInt(int64(f), 10)
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

var (
	stringMethods = strings.Fields(`lower upper strip lstrip rstrip split rsplit splitlines startswith endswith replace encode format
		isdigit isalpha find partition rpartition title join toLowerCase toUpperCase trim startsWith endsWith charAt charCodeAt match`)
	mapMethods = strings.Fields("get items keys values setdefault")
)

// guess gives each input without a type the one that its use suggests, and returns the paths that it guessed for.
func (b *bounds) guess(s *shape, path string, number shape) []string {
	var guessed []string
	if s.Kind == untypedKind {
		*s, guessed = b.guessShape(path, number), []string{path}
	}
	if s.Kind == optionalKind {
		return append(guessed, b.guess(s.Elem, path, number)...)
	}
	for _, part := range []*shape{s.Key, s.Elem} {
		if part != nil {
			b.guess(part, path+"[]", number)
		}
	}
	for _, f := range s.Fields {
		b.guess(f.Shape, strings.TrimSuffix(path+"."+f.Name, "."), number)
	}
	return guessed
}

func (b *bounds) guessShape(path string, number shape) shape {
	used := func(ways ...string) bool {
		return slices.ContainsFunc(b.uses[path], func(use string) bool { return slices.Contains(ways, use) })
	}
	paired := slices.ContainsFunc(b.pairs, func(pair [2]string) bool { return slices.Contains(pair[:], path) })
	switch {
	case used("decode"):
		return shape{Kind: bytesKind}
	case used(stringMethods...):
		return shape{Kind: stringKind}
	case used(mapMethods...):
		return shape{Kind: mapKind, Key: &shape{Kind: stringKind}, Elem: &shape{Kind: untypedKind}}
	case len(b.numbers(path)) > 0 || used("+"):
		return number
	case len(b.against[path]) > 0:
		return shape{Kind: stringKind}
	case used("[]", "append", "push"):
		return shape{Kind: listKind, Elem: &shape{Kind: untypedKind}}
	case paired || strings.HasSuffix(path, "[]") || byWord(numbersByWord, path, "") != "":
		return number
	}
	return shape{Kind: stringKind}
}
