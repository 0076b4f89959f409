// Package report holds the versioned JSON documents that dtplan writes. Fields are added, never renamed or removed.
//
// In a report's sentences, backticks mark code and everything else is plain text.
package report

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
)

// Schema is the version of every document.
const Schema = 1

// Place is a line of a file, relative to the repository root.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Code marks text as code within a report's sentence.
func Code(text string) string {
	return "`" + strings.ReplaceAll(text, "`", "'") + "`"
}

// Marshal writes the document that doc points to as indented JSON. It first makes doc's nil lists empty, so none is null.
func Marshal(doc any) ([]byte, error) {
	fillLists(reflect.ValueOf(doc))
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(doc)
	return out.Bytes(), err
}

func fillLists(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		fillLists(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				fillLists(v.Field(i))
			}
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return
		}
		if v.IsNil() && v.CanSet() {
			v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		}
		for i := range v.Len() {
			fillLists(v.Index(i))
		}
	}
}
