package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/org/dtplan-action/internal/report"
)

// value is JSON in one spelling, so that equal values are equal strings.
type value string

const (
	null value = "null"
	no   value = "false"
)

// canonical takes valid JSON, or nothing.
func canonical(raw []byte) value {
	if len(raw) == 0 {
		return null
	}
	if isCanonical(raw) {
		return value(raw)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var tree any
	_ = decoder.Decode(&tree) // It is valid.
	return encode(respell(tree))
}

// isCanonical recognises the common case: compact lists of plain strings, whole numbers and constants.
func isCanonical(raw []byte) bool {
	quoted, previous := false, byte(0)
	for _, c := range raw {
		switch {
		case c == '\\' || c >= utf8.RuneSelf:
			return false
		case c == '"':
			quoted = !quoted
		case quoted:
		case c <= ' ' || c == '{' || c == '.' || c == 'E' || c == 'e' && previous <= '9' || c == '0' && previous == '-':
			return false
		}
		previous = c
	}
	return true
}

func encode(tree any) value {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(tree) // It holds only what JSON can.
	return value(strings.TrimSuffix(out.String(), "\n"))
}

// respell makes 1.0 and 1e0 into 1, as languages differ in which they write.
func respell(tree any) any {
	switch node := tree.(type) {
	case []any:
		for i := range node {
			node[i] = respell(node[i])
		}
	case map[string]any:
		for key := range node {
			node[key] = respell(node[key])
		}
	case json.Number:
		if number, err := node.Float64(); err == nil && number == 0 {
			return json.Number("0")
		} else if err == nil && strings.ContainsAny(string(node), ".eE") {
			return json.Number(strconv.FormatFloat(number, 'f', -1, 64))
		}
	}
	return tree
}

// list returns the items of a list. Null is the empty list, as Go writes it.
func (v value) list() (items []value, isList bool) {
	if v[0] != '[' || v == "[]" {
		return nil, v == null || v == "[]"
	}
	depth, start := 0, 1
	for i := 1; i < len(v); i++ {
		switch v[i] {
		case '"':
			for i++; v[i] != '"'; i++ {
				if v[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		}
		if depth < 0 || depth == 0 && v[i] == ',' {
			items, start = append(items, v[start:i]), i+1
		}
	}
	return items, true
}

// text is a string's content, nothing for null, and the JSON of any other value.
func (v value) text() string {
	switch {
	case v == null:
		return ""
	case v[0] != '"':
		return string(v)
	case !strings.Contains(string(v), `\`):
		return string(v[1 : len(v)-1])
	}
	var text string
	_ = json.Unmarshal([]byte(v), &text) // It is a valid string.
	return text
}

func (v value) isNumber() bool { return v != "" && (v[0] == '-' || v[0] >= '0' && v[0] <= '9') }

// shape is the same for two values of one JSON type.
func (v value) shape() byte {
	switch {
	case v.isNumber():
		return '0'
	case v == no:
		return 't'
	}
	return v[0]
}

func (v value) whole() (int64, bool) {
	n, err := strconv.ParseInt(string(v), 10, 64)
	return n, err == nil
}

// exact reads a number without rounding. Its length is bounded, since the cost is not linear.
func (v value) exact() (*big.Rat, bool) {
	if !v.isNumber() || len(v) > 400 || strings.Trim(string(v), "-.0123456789") != "" {
		return nil, false
	}
	return new(big.Rat).SetString(string(v))
}

// compareVersions orders numbers, with null before them all.
func compareVersions(a, b value) int {
	if a == null || b == null {
		return cmp.Compare(map[bool]int{false: 1}[a == null], map[bool]int{false: 1}[b == null])
	}
	x, xWhole := a.whole()
	if y, yWhole := b.whole(); xWhole && yWhole {
		return cmp.Compare(x, y)
	}
	// A number that is out of range reads as an infinity.
	p, _ := strconv.ParseFloat(string(a), 64)
	q, _ := strconv.ParseFloat(string(b), 64)
	return cmp.Compare(p, q)
}

// short keeps both ends of a long value.
func (v value) short() string {
	const longest = 80
	if len(v) <= longest {
		return string(v)
	}
	return strings.ToValidUTF8(string(v[:longest/2]+"…"+v[len(v)-longest/2:]), "")
}

func (v value) code() string { return report.Code(v.short()) }
