package skeleton

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// fillFormats writes both versions of a struct that is stored or sent as JSON. The old one is copied from the base.
func (g *goGuesser) fillFormats() {
	current := g.typeAtLine()
	if !isStruct(current) || !identifier.MatchString(current.Name) || g.request.Base == nil {
		return
	}
	if typeParams, _ := g.typeParams(current.File, current.Name); len(typeParams) > 0 {
		return
	}
	files, _ := g.request.Base.Package(path.Dir(g.home.Path), syntax.Go) // Without the base, the holes stay open.
	base := &subject{files: files}
	old := base.typeNamed(current.Name)
	if !isStruct(old) {
		return
	}
	before, after := pairFields(old, current)
	if !slices.ContainsFunc(before, func(v syntax.Var) bool { return jsonTag(v) != "" }) {
		return
	}
	declaration, changed := "type oldRecord struct {\n", false
	for i, field := range before {
		declaration += field.Name + " " + field.Type
		if tag := jsonTag(field); tag != "" {
			declaration += fmt.Sprintf(" %#q", fmt.Sprintf("json:%q", tag))
		}
		declaration += "\n"
		changed = changed || jsonName(field) != jsonName(after[i]) || field.Type != after[i].Type
	}
	g.guesses["oldType"] = declaration + "}"
	g.fillVersion("old", "oldRecord", before)
	g.fillVersion("current", own+current.Name, after)
	byHand := base.funcNamed(old.Name, "MarshalJSON") != nil || base.funcNamed(old.Name, "UnmarshalJSON") != nil
	g.settled["old"] = changed && !byHand
	g.settled["current"] = g.settled["old"]
}

func (g *goGuesser) fillVersion(version, kind string, fields []syntax.Var) {
	var values, shown []string
	for _, field := range fields {
		value := snippet{text: "true"}
		if field.Type != "bool" {
			value, _ = g.scalar(field.Type, scope{file: g.home}, "n")
		}
		values, shown = append(values, field.Name+": "+value.text), append(shown, "r."+field.Name)
	}
	g.guesses[version+"Write"] = fmt.Sprintf("return json.Marshal(&%s{%s})", kind, strings.Join(values, ", "))
	g.guesses[version+"Read"] = fmt.Sprintf("var r %s\nerr := json.Unmarshal(data, &r)\nreturn fmt.Sprintln(%s), err", kind, strings.Join(shown, ", "))
}

// pairFields matches the simple fields of two versions by name or, where one was renamed, by position.
func pairFields(old, current *syntax.Type) (before, after []syntax.Var) {
	index := func(fields []syntax.Var, name string) int {
		return slices.IndexFunc(fields, func(v syntax.Var) bool { return v.Name == name })
	}
	simple := func(v syntax.Var) bool {
		return token.IsExported(v.Name) && jsonName(v) != "-" && (v.Type == "string" || v.Type == "bool" || goWideNumber.MatchString(v.Type))
	}
	for i, field := range old.Fields {
		j := index(current.Fields, field.Name)
		if j < 0 && len(old.Fields) == len(current.Fields) && index(old.Fields, current.Fields[i].Name) < 0 && field.Type == current.Fields[i].Type {
			j = i
		}
		if j >= 0 && simple(field) && simple(current.Fields[j]) {
			before, after = append(before, field), append(after, current.Fields[j])
		}
	}
	return before, after
}

func jsonTag(v syntax.Var) string {
	return reflect.StructTag(v.Tag).Get("json")
}

func jsonName(v syntax.Var) string {
	name, _, _ := strings.Cut(jsonTag(v), ",")
	return cmp.Or(name, v.Name)
}
