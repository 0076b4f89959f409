package redact

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// fieldKinds names the fields of reports that hold something other than prose.
var fieldKinds = map[string]textKind{
	"Command": shellLine, "Repro": shellLine, "Run": shellLine,
	"Message": output, "Blocker": output, "Output": output, "Error": output, "Result": output, "Problem": output,
}

// verbatim names the string fields that only quote the repository, and are of no use once changed.
var verbatim = map[string]bool{
	"Patch": true, "Edits": true, "Skeleton": true, "File": true, "TargetFile": true,
	"Base": true, "Head": true, "Commit": true, "Revision": true,
}

// Report hides the secrets in every string of the document that doc points to, in place. That is any report, or
// anything that holds one. It learns the secrets of a trace's own command lines first. Doing it twice changes nothing.
func (s *Secrets) Report(doc any) { s.walk(reflect.ValueOf(doc), prose) }

func (s *Secrets) walk(v reflect.Value, kind textKind) {
	switch v.Kind() {
	case reflect.String:
		if hidden := s.hide(v.String(), kind); hidden != v.String() {
			v.SetString(hidden)
		}
	case reflect.Pointer:
		s.walk(v.Elem(), kind)
	case reflect.Interface:
		if !v.IsNil() && v.CanSet() {
			v.Set(s.hidden(v.Elem(), kind))
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			if value := s.hidden(v.MapIndex(key), kind); !reflect.DeepEqual(value.Interface(), v.MapIndex(key).Interface()) {
				v.SetMapIndex(key, value)
			}
		}
	case reflect.Slice, reflect.Array:
		if raw, ok := v.Interface().(json.RawMessage); ok {
			v.SetBytes(s.hideInJSON(raw))
			return
		}
		for i := range v.Len() {
			s.walk(v.Index(i), kind)
		}
	case reflect.Struct:
		s.walkStruct(v)
	}
}

// hidden walks a copy of a value that cannot be set.
func (s *Secrets) hidden(v reflect.Value, kind textKind) reflect.Value {
	clone := reflect.New(v.Type()).Elem()
	clone.Set(v)
	s.walk(clone, kind)
	return clone
}

func (s *Secrets) walkStruct(v reflect.Value) {
	switch doc := v.Addr().Interface().(type) {
	case *report.Trace:
		s.AddCommand(doc.Command)
		for _, result := range doc.Results {
			s.AddCommand(result.Repro)
			s.AddMasks([]byte(result.Symptom.Message))
		}
	case *report.TraceFix:
		if s.addsSecret(doc.Patch) {
			doc.Patch, doc.Edits, doc.Blocker = "", nil, "the patch is left out, because a line that it adds holds a secret"
		}
	}
	for i := range v.NumField() {
		field := v.Type().Field(i)
		if field.IsExported() && (!verbatim[field.Name] || field.Type.Kind() == reflect.Pointer) {
			s.walk(v.Field(i), fieldKinds[field.Name])
		}
	}
}

// addsSecret reports whether a patch brings in a known secret that the lines around it do not show already.
func (s *Secrets) addsSecret(patch string) bool {
	var added, present strings.Builder
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "+") {
			added.WriteString(line)
		} else {
			present.WriteString(line)
		}
	}
	for _, found := range s.find(added.String(), prose) {
		if text := added.String()[found.start:found.end]; found.whole && len(text) >= longValue && !strings.Contains(present.String(), text) {
			return true
		}
	}
	return false
}

var jsonString = regexp.MustCompile(`"(?:\\.|[^"\\])*"`)

func (s *Secrets) hideInJSON(raw []byte) []byte {
	if len(raw) == 0 {
		return raw
	}
	return jsonString.ReplaceAllFunc(raw, func(quoted []byte) []byte {
		var text string
		if json.Unmarshal(quoted, &text) != nil || s.Text(text) == text {
			return quoted
		}
		hidden, _ := json.Marshal(s.Text(text)) // A string always encodes.
		return hidden
	})
}
