package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const deepest = 200

// ednReader rewrites EDN as JSON. Keywords and symbols become strings, sets become sorted lists, and tags are dropped.
type ednReader struct {
	text []byte
	line int
}

var errCutShort = errors.New("the file ends within this operation; was its writer stopped?")

// eachEDN reads a series of maps, or one list or vector of them.
func eachEDN(text []byte, add func(line int, r *record) error) error {
	e := &ednReader{text: text, line: 1}
	var closer byte
	if e.skip(); len(e.text) > 0 && (e.text[0] == '[' || e.text[0] == '(') {
		closer, e.text = closers[e.text[0]], e.text[1:]
	}
	var raw []byte
	for e.skip(); len(e.text) > 0; e.skip() {
		if closer != 0 && e.text[0] == closer {
			closer, e.text = 0, e.text[1:]
			continue
		}
		var r record
		var err error
		line := e.line
		if raw, err = e.value(raw[:0], 0); err == nil && json.Unmarshal(raw, &r) != nil {
			err = fmt.Errorf("an operation is a map, not %.40s", raw)
		}
		if err == nil {
			err = add(line, &r)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	if closer != 0 {
		return fmt.Errorf("line %d: the file ends before the closing %c; was its writer stopped?", e.line, closer)
	}
	return nil
}

var closers = map[byte]byte{'[': ']', '(': ')', '{': '}'}

// skip passes white space, commas and comments.
func (e *ednReader) skip() {
	for comment := false; len(e.text) > 0; e.text = e.text[1:] {
		switch c := e.text[0]; {
		case c == '\n':
			e.line, comment = e.line+1, false
		case c == ';':
			comment = true
		case !comment && c > ' ' && c != ',':
			return
		}
	}
}

// value appends the next value to out.
func (e *ednReader) value(out []byte, depth int) ([]byte, error) {
	if e.skip(); len(e.text) == 0 {
		return nil, errCutShort
	}
	if depth > deepest {
		return nil, fmt.Errorf("values are nested over %d deep", deepest)
	}
	switch c := e.text[0]; {
	case c == '[' || c == '(' || c == '{':
		return e.collection(out, depth)
	case c == ']' || c == ')' || c == '}':
		return nil, fmt.Errorf("a %c closes nothing, or a key lacks its value", c)
	case c == '"':
		return e.quoted(out)
	case bytes.HasPrefix(e.text, []byte("#{")):
		return e.set(out, depth)
	case bytes.HasPrefix(e.text, []byte("#_")):
		return nil, errors.New("#_ is not read; delete the value that it marks")
	case c == '#' && !bytes.HasPrefix(e.text, []byte("##")):
		e.token()
		return e.value(out, depth+1)
	}
	return appendAtom(out, e.token()), nil
}

func (e *ednReader) collection(out []byte, depth int) ([]byte, error) {
	closer, brackets := closers[e.text[0]], "[]"
	if closer == '}' {
		brackets = "{}"
	}
	e.text, out = e.text[1:], append(out, brackets[0])
	for first := true; ; first = false {
		if e.skip(); len(e.text) > 0 && e.text[0] == closer {
			e.text = e.text[1:]
			return append(out, brackets[1]), nil
		}
		if !first {
			out = append(out, ',')
		}
		var err error
		start := len(out)
		if out, err = e.value(out, depth+1); err == nil && closer == '}' {
			// JSON's keys are strings. Quoting doubles the backslashes, so keys within keys must not go on for long.
			if key := string(out[start:]); key[0] != '"' {
				out = appendString(out[:start], fmt.Sprintf("%.1000s", key))
			}
			out, err = e.value(append(out, ':'), depth+1)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (e *ednReader) set(out []byte, depth int) ([]byte, error) {
	var items []string
	for e.text = e.text[2:]; ; {
		if e.skip(); len(e.text) > 0 && e.text[0] == '}' {
			e.text = e.text[1:]
			slices.Sort(items)
			return append(append(append(out, '['), strings.Join(items, ",")...), ']'), nil
		}
		item, err := e.value(nil, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, string(item))
	}
}

func (e *ednReader) quoted(out []byte) ([]byte, error) {
	for i := 1; i < len(e.text); i++ {
		switch e.text[i] {
		case '\\':
			i++
		case '"':
			literal := e.text[:i+1]
			e.text, e.line = e.text[i+1:], e.line+bytes.Count(literal, []byte("\n"))
			if json.Valid(literal) {
				return append(out, literal...), nil
			}
			// EDN allows a line break within a string.
			text, err := strconv.Unquote(strings.ReplaceAll(string(literal), "\n", `\n`))
			if err != nil {
				text = string(literal[1:i])
			}
			return appendString(out, text), nil
		}
	}
	return nil, errCutShort
}

func (e *ednReader) token() string {
	size := 1
	if e.text[0] == '\\' && len(e.text) > 1 {
		size = 2
	}
	for size < len(e.text) && e.text[size] > ' ' && strings.IndexByte(`,;"()[]{}`, e.text[size]) < 0 {
		size++
	}
	token := string(e.text[:size])
	e.text = e.text[size:]
	return token
}

func appendAtom(out []byte, token string) []byte {
	switch number := strings.TrimRight(strings.TrimPrefix(token, "+"), "NM"); {
	case token == "nil":
		return append(out, null...)
	case token == "true" || token == "false":
		return append(out, token...)
	case number != "" && value(number).isNumber() && json.Valid([]byte(number)):
		return append(out, number...)
	}
	return appendString(out, strings.TrimPrefix(token, ":"))
}

func appendString(out []byte, text string) []byte {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(out, encode(text)...)
	}
	return append(append(append(out, '"'), text...), '"')
}
