package scaffold

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/scaffold/goprobe"
)

var goNumbers = map[string]string{
	"NaN": "math.NaN()", "+Inf": "math.Inf(1)", "-Inf": "math.Inf(-1)", "-0": "math.Copysign(0, -1)",
	largestFloat32: "math.MaxFloat32", largestFloat64: "math.MaxFloat64",
	"2147483647": "math.MaxInt32", "-2147483648": "math.MinInt32", "4294967295": "math.MaxUint32",
	"9223372036854775807": "math.MaxInt64", "-9223372036854775808": "math.MinInt64", "18446744073709551615": "math.MaxUint64",
}

// spellGo spells a value that can be assigned to the shape's type.
func spellGo(s *shape, v value) string {
	switch {
	case v.Code != "":
		return v.Code
	case v.Absent:
		return "nil"
	case s.numeric():
		return spellGoNumber(s, v.Text)
	}
	switch s.Kind {
	case boolKind:
		return v.Text
	case stringKind, bytesKind:
		return spellGoText(s, v)
	case optionalKind:
		inner := spellGo(s.Elem, v.Items[0])
		if !s.pointer {
			return inner
		} else if s.Elem.Kind == recordKind {
			return "&" + inner
		}
		return fmt.Sprintf("func() *%[1]s { var v %[1]s = %s; return &v }()", s.Elem.goType(), inner)
	case listKind:
		if v.Repeat > 0 {
			return fmt.Sprintf("func() (s %s) { for len(s) < %d { s = append(s, %s) }; return s }()", s.Name, v.Repeat, spellGo(s.Elem, v.Items[0]))
		}
		return s.Name + "{" + spellEach(spellGoElement, s.Elem, v.Items) + "}"
	case mapKind:
		return s.Name + "{" + spellPairs(spellGoElement, s, v, withColon) + "}"
	}
	var parts []string
	for i, item := range v.Items {
		if f := s.Fields[i]; s.Kind == tupleKind {
			parts = append(parts, spellGoElement(f.Shape, item))
		} else if !item.Absent {
			parts = append(parts, f.Name+": "+spellGo(f.Shape, item))
		}
	}
	return s.Name + "{" + strings.Join(parts, ", ") + "}"
}

func (s *shape) goType() string {
	switch {
	case s.Kind != optionalKind:
		return s.Name
	case s.pointer:
		return "*" + s.Elem.goType()
	}
	return s.Elem.Name
}

// spellGoElement leaves out the type of a composite inside another, as gofmt -s does.
func spellGoElement(s *shape, v value) string {
	spelled, start := spellGo(s, v), s.goType()
	if s.pointer {
		start = "&" + s.Elem.goType()
	}
	if rest, ok := strings.CutPrefix(spelled, start+"{"); ok {
		return "{" + rest
	}
	return spelled
}

func spellGoText(s *shape, v value) string {
	spelled := goQuote(v.Text)
	if len(v.Text) > 40 && v.Text[0] < 0x80 && strings.Trim(v.Text, v.Text[:1]) == "" {
		v = repeated(v.Text[:1], len(v.Text))
	}
	if v.Repeat > 0 {
		spelled = fmt.Sprintf("strings.Repeat(%s, %d)", goQuote(v.Text), v.Repeat)
	}
	if s.Kind == bytesKind || v.Repeat > 0 && s.Name != "string" {
		return s.Name + "(" + spelled + ")"
	}
	return spelled
}

func spellGoNumber(s *shape, text string) string {
	if named, ok := goNumbers[text]; ok {
		if strings.HasSuffix(named, ")") && s.Name != "float64" {
			return s.Name + "(" + named + ")"
		}
		return named
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n != 0 && s.Name == goDuration {
		for i, unit := range []time.Duration{time.Hour, time.Minute, time.Second, time.Millisecond} {
			if time.Duration(n)%unit == 0 {
				return fmt.Sprintf("%d * time.%s", time.Duration(n)/unit, []string{"Hour", "Minute", "Second", "Millisecond"}[i])
			}
		}
	}
	return text
}

func durationLabel(nanoseconds string) string {
	n, _ := strconv.ParseInt(nanoseconds, 10, 64)
	return time.Duration(n).String()
}

// fromTree reads a result, and reports whether a literal can equal it. nested marks a part of a larger value.
func fromTree(s *shape, t goprobe.Tree, nested bool) (value, bool) {
	v := value{Text: string(t.Text)}
	switch s.Kind {
	case opaqueKind, choiceKind:
		return v, false
	case boolKind, intKind, floatKind, stringKind, bytesKind:
		if t.Zero {
			v.Text = map[kind]string{boolKind: "false", intKind: "0", floatKind: "0"}[s.Kind]
		}
		if at := slices.IndexFunc(s.Choices, func(c choice) bool { return c.Text == v.Text }); at >= 0 {
			v.Code = s.Choices[at].Code
		}
		// reflect.DeepEqual finds no NaN equal to another.
		return v, !nested || s.Kind != floatKind || v.Text != "NaN"
	case optionalKind:
		if t.Zero {
			return value{Absent: true}, true
		} else if s.pointer {
			t = t.Items[0]
		}
		inner, ok := fromTree(s.Elem, t, true)
		return holding(inner), ok
	}
	for i, item := range t.Items {
		part := s.Elem
		if s.Kind == mapKind && i%2 == 0 {
			part = s.Key
		} else if len(s.Fields) > 0 {
			part = s.Fields[i].Shape
		}
		inner, ok := fromTree(part, item, true)
		if item.Zero && s.Kind == recordKind {
			inner, ok = value{Absent: true}, true
		}
		if v.Items = append(v.Items, inner); !ok {
			return v, false
		}
	}
	return v, true
}
