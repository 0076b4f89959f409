package answer

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/model"
	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
)

// vocabulary returns the words that a field tagged "of" takes.
func vocabulary(of string) (words []string) {
	switch of {
	case "surfaces":
		for _, surface := range catalog.Surfaces() {
			words = append(words, surface.Name)
		}
	case "categories":
		for _, category := range catalog.Categories() {
			words = append(words, category.Name)
		}
	case "checkers":
		words = []string{""}
		for _, family := range catalog.Families() {
			words = append(words, family.Checker)
		}
		words = slices.Compact(slices.Sorted(slices.Values(words)))
	case "aspects":
		words = model.Aspects()
	}
	return words
}

// Schema describes report.Answer in the part of JSON Schema that every maker's structured output takes: all
// properties are required, and an optional one may be null.
func Schema() json.RawMessage { return SchemaOf[report.Answer]() }

// SchemaOf is Schema for a part of an answer.
func SchemaOf[Part any]() json.RawMessage {
	return json.RawMessage(schemaOf(reflect.TypeFor[Part](), ""))
}

func schemaOf(t reflect.Type, of string) string {
	switch t.Kind() {
	case reflect.Pointer:
		return `{"anyOf":[` + schemaOf(t.Elem(), of) + `,{"type":"null"}]}`
	case reflect.Slice:
		return `{"type":"array","items":` + schemaOf(t.Elem(), of) + `}`
	case reflect.Struct:
		var names, properties []string
		for field := range t.Fields() {
			name := field.Tag.Get("json")
			names, properties = append(names, name), append(properties, fmt.Sprintf("%q:%s", name, schemaOf(field.Type, field.Tag.Get("of"))))
		}
		return `{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":` + quoted(names) + `,"additionalProperties":false}`
	case reflect.Float64:
		return `{"type":"number"}`
	case reflect.Int:
		return `{"type":"integer"}`
	}
	if of != "" {
		return `{"type":"string","enum":` + quoted(vocabulary(of)) + `}`
	}
	return `{"type":"string"}`
}

func quoted(words []string) string { return `["` + strings.Join(words, `","`) + `"]` }
