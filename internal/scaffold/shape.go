package scaffold

import (
	"slices"
	"strings"
)

// kind is what sort of values a type has, in any language.
type kind string

const (
	boolKind  kind = "bool"
	intKind   kind = "int"
	floatKind kind = "float"
	// numberKind is JavaScript's number: a float that mostly holds whole numbers.
	numberKind   kind = "number"
	stringKind   kind = "string"
	bytesKind    kind = "bytes"
	listKind     kind = "list"
	mapKind      kind = "map"
	tupleKind    kind = "tuple"
	recordKind   kind = "record"
	optionalKind kind = "optional"
	unionKind    kind = "union"
	// choiceKind has only the values that are listed.
	choiceKind kind = "choice"
	// untypedKind has no annotation, and is guessed from its use.
	untypedKind kind = "untyped"
	// opaqueKind has no values that can be made up.
	opaqueKind kind = "opaque"
)

// shape is a type. The probes for Python and TypeScript send it as JSON.
type shape struct {
	Kind kind
	// Name is the type or its constructor in the language's spelling. For an optional it spells the absent value.
	Name string
	// Min and Max bound an integer of fixed width, and Max a float.
	Min, Max  string
	Key, Elem *shape
	// Fields holds a record's or tuple's parts, or a union's arms.
	Fields  []field
	Choices []choice
	// Import is the statement that brings Name or the choices into a test.
	Import string
	// pointer marks a Go optional that is a pointer, and no slice or map.
	pointer bool
}

// field is a parameter, or a part of a shape.
type field struct {
	Name  string
	Shape *shape
	// Default is the text of a default that is a plain number, string or truth value.
	Default *string
	// Optional marks one that may be left out.
	Optional bool
	// Keyword marks a parameter that is passed by name, and Spread one that takes all further arguments.
	Keyword, Spread bool
	// wire is the field's name in JSON, or empty if it has none.
	wire string
	// embedded marks a Go field whose own fields stand in its place in JSON.
	embedded bool
}

// choice is a named value, such as a member of an enumeration.
type choice struct {
	Name, Code string
	// Text is the plain value behind it, where there is one.
	Text string
}

// value is one value of a shape.
type value struct {
	// Absent is nil, None or undefined; for a field, it is one that is left out.
	Absent bool
	// Code, if set, is the value as the language spells it.
	Code string
	// Text is a string's content, a truth value, or a number: decimal, "NaN", "+Inf" or "-Inf".
	Text string
	// Items holds elements, fields, keys and values in turn, or what an optional or a union holds.
	Items []value
	// Repeat, if not 0, is how often Text or the only item stands.
	Repeat int
	// Arm is the union's arm that the item is of.
	Arm int
}

func (s *shape) numeric() bool {
	return s.Kind == intKind || s.Kind == floatKind || s.Kind == numberKind
}

// makeable reports whether there is any value to pass for s.
func (s *shape) makeable() bool {
	switch s.Kind {
	case opaqueKind:
		return false
	case tupleKind, recordKind:
		return !slices.ContainsFunc(s.Fields, func(f field) bool { return !f.Optional && !f.Shape.makeable() })
	case unionKind:
		return slices.ContainsFunc(s.Fields, func(f field) bool { return f.Shape.makeable() })
	}
	return true
}

func holding(items ...value) value { return value{Items: items} }

// with returns v with its i-th item replaced.
func (v value) with(i int, item value) value {
	v.Items = slices.Clone(v.Items)
	v.Items[i] = item
	return v
}

// spellEach spells values of one shape, with commas between them.
func spellEach(spell func(*shape, value) string, s *shape, values []value) string {
	var spelled []string
	for _, v := range values {
		spelled = append(spelled, spell(s, v))
	}
	return strings.Join(spelled, ", ")
}

// spellPairs spells a map's entries, each by a function of its key and value.
func spellPairs(spell func(*shape, value) string, s *shape, v value, entry func(key, item string) string) string {
	var spelled []string
	for pair := range slices.Chunk(v.Items, 2) {
		spelled = append(spelled, entry(spell(s.Key, pair[0]), spell(s.Elem, pair[1])))
	}
	return strings.Join(spelled, ", ")
}

func withColon(key, item string) string { return key + ": " + item }
