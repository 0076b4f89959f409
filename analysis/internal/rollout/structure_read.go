package rollout

import (
	"cmp"
	"go/ast"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// wireField is a field, or a variant of an enum, as it is serialised.
type wireField struct {
	syntax.Var
	key     string
	aliases []string
	// required marks a field whose absence fails the decoding.
	required bool
	// custom marks a field with a codec of its own, so that its type says nothing of its shape.
	custom bool
}

// wireReaders return the serialised fields of a type, or nothing if it does not declare itself serialised.
var wireReaders = map[syntax.Language]func(*syntax.Type) []wireField{
	syntax.Go: goWire, syntax.Rust: rustWire, syntax.Java: javaWire, syntax.Python: pythonWire,
}

func wireFields(t *syntax.Type) []wireField {
	if read := wireReaders[t.File.Language]; read != nil {
		return read(t)
	}
	return nil
}

func goWire(t *syntax.Type) []wireField {
	for _, format := range []string{"json", "msgpack", "msg", "bson", "cbor", "codec", "dynamodbav"} {
		if !slices.ContainsFunc(t.Fields, func(v syntax.Var) bool { return reflect.StructTag(v.Tag).Get(format) != "" }) {
			continue
		}
		var fields []wireField
		for _, v := range t.Fields {
			key, options, _ := strings.Cut(reflect.StructTag(v.Tag).Get(format), ",")
			if key != "-" && ast.IsExported(v.Name) && !strings.Contains(options, "inline") {
				field := wireField{Var: v, key: cmp.Or(key, v.Name), custom: strings.Contains(options, "string")}
				if format == "json" { // Its decoder ignores letter case.
					field.aliases = []string{strings.ToLower(field.key)}
				}
				fields = append(fields, field)
			}
		}
		return fields
	}
	return nil
}

var (
	serdeOption  = regexp.MustCompile(`\b(rename|alias|rename_all)\s*=\s*"([^"]*)"`)
	serdeAbsent  = regexp.MustCompile(`\b(skip|skip_deserializing|flatten)\b`)
	serdeDefault = regexp.MustCompile(`\bdefault\b`)
	serdeCustom  = regexp.MustCompile(`with\s*=|serde_as|\b(try_)?from\s*=|\b(untagged|transparent)\b`)
	wordStart    = regexp.MustCompile(`([a-z\d])([A-Z])`)
)

func serdeValues(attributes, option string) []string {
	var values []string
	for _, match := range serdeOption.FindAllStringSubmatch(attributes, -1) {
		if match[1] == option {
			values = append(values, match[2])
		}
	}
	return values
}

func rustWire(t *syntax.Type) []wireField {
	attributes := strings.Join(t.Attributes, " ")
	if !strings.Contains(attributes, "Deserialize") || serdeCustom.MatchString(attributes) {
		return nil
	}
	style, defaulted := cmp.Or(serdeValues(attributes, "rename_all")...), hasSerdeDefault(t.Attributes)
	var fields []wireField
	for _, v := range t.Fields {
		if serdeAbsent.MatchString(v.Tag) {
			continue
		}
		fields = append(fields, wireField{
			Var: v, key: cmp.Or(append(serdeValues(v.Tag, "rename"), restyle(v.Name, style))...),
			aliases: serdeValues(v.Tag, "alias"), custom: serdeCustom.MatchString(v.Tag) || v.Const,
			required: !v.Const && !defaulted && !serdeDefault.MatchString(v.Tag) && !strings.Contains(v.Type, "Option<"),
		})
	}
	return fields
}

func hasSerdeDefault(attributes []string) bool {
	return slices.ContainsFunc(attributes, func(a string) bool { return strings.Contains(a, "serde") && serdeDefault.MatchString(a) })
}

// restyle spells a name as serde's rename_all does.
func restyle(name, style string) string {
	snake := strings.ToLower(wordStart.ReplaceAllString(name, "${1}_$2"))
	switch style {
	case "lowercase":
		return strings.ToLower(name)
	case "UPPERCASE":
		return strings.ToUpper(name)
	case "snake_case":
		return snake
	case "SCREAMING_SNAKE_CASE":
		return strings.ToUpper(snake)
	case "kebab-case":
		return strings.ReplaceAll(snake, "_", "-")
	case "SCREAMING-KEBAB-CASE":
		return strings.ToUpper(strings.ReplaceAll(snake, "_", "-"))
	case "camelCase", "PascalCase":
		words := strings.Split(snake, "_")
		for i, word := range words {
			if word != "" && (i > 0 || style == "PascalCase") {
				words[i] = strings.ToUpper(word[:1]) + word[1:]
			}
		}
		return strings.Join(words, "")
	}
	return name
}

var (
	javaKey     = regexp.MustCompile(`(?:JsonProperty|SerializedName)\((?:[^)]*\bvalue\s*=\s*)?"([^"]*)"`)
	javaAliases = regexp.MustCompile(`JsonAlias\([^)]*\)|alternate\s*=[^)]*`)
	javaAbsent  = regexp.MustCompile(`\b(static|transient|JsonIgnore)\b`)
	javaNeeded  = regexp.MustCompile(`required\s*=\s*true`)
	quotedText  = regexp.MustCompile(`"([^"]*)"`)
)

func javaWire(t *syntax.Type) []wireField {
	var fields []wireField
	for _, v := range t.Fields {
		// An unmarked field may be reached through a getter of any name, so only marked ones have a known key.
		if !strings.Contains(v.Tag, "JsonProperty") && !strings.Contains(v.Tag, "SerializedName") || javaAbsent.MatchString(v.Tag) {
			continue
		}
		field := wireField{Var: v, key: v.Name, required: javaNeeded.MatchString(v.Tag), custom: strings.Contains(v.Tag, "Deserialize")}
		if match := javaKey.FindStringSubmatch(v.Tag); match != nil {
			field.key = match[1]
		}
		for _, match := range quotedText.FindAllStringSubmatch(javaAliases.FindString(v.Tag), -1) {
			field.aliases = append(field.aliases, match[1])
		}
		fields = append(fields, field)
	}
	return fields
}

var pythonModel = regexp.MustCompile(`(^|\.)(BaseModel|Struct)$`)

func pythonWire(t *syntax.Type) []wireField {
	if !slices.ContainsFunc(t.Bases, pythonModel.MatchString) {
		return nil
	}
	var fields []wireField
	for _, v := range t.Fields {
		if v.Type == "" || strings.HasPrefix(v.Name, "_") || strings.Contains(v.Type, "ClassVar") {
			continue
		}
		field := wireField{Var: v, key: v.Name, required: v.Value == nil && !strings.Contains(v.Type, "Optional") && !strings.Contains(v.Type, "default")}
		if strings.EqualFold(v.Value.Last(), "field") {
			field.key = cmp.Or(stringArgument(v.Value, -1, "alias"), stringArgument(v.Value, -1, "name"), v.Name)
			given := argument(v.Value, 0, "default")
			field.required = (given == nil || given.Is(syntax.Other)) && argument(v.Value, -1, "default_factory") == nil
			for n := range argument(v.Value, -1, "validation_alias").All() {
				if n.Is(syntax.String) {
					field.aliases = append(field.aliases, n.Text)
				}
			}
		}
		fields = append(fields, field)
	}
	return fields
}

var (
	optionalType = regexp.MustCompile(`^(\*|(Option|Optional|Box|Arc)[<\[])+|\s*\|\s*None$|[>\]]+$`)
	shapes       = []struct {
		name  string
		types *regexp.Regexp
	}{
		{"a string", regexp.MustCompile(`^(string|String|str|\[\]byte|time\.Time)$`)},
		{"a number", regexp.MustCompile(`^(u?int\d*|[uif]\d+|[ui]size|float\d*|[lL]ong|Integer|[dD]ouble|time\.Duration)$`)},
		{"a boolean", regexp.MustCompile(`^(bool|[bB]oolean)$`)},
		{"a map", regexp.MustCompile(`^(map\[|[dD]ict\b|\w*Map<)`)},
		{"a list", regexp.MustCompile(`^(\[\]|[lL]ist\b|Vec<|\w*Set<|set\b)`)},
	}
)

// shapeOf says what a type looks like when serialised, or "" where that is not plain from its name.
func shapeOf(typeName string) string {
	bare := optionalType.ReplaceAllString(typeName, "")
	for _, shape := range shapes {
		if shape.types.MatchString(bare) && !strings.Contains(bare, "|") {
			return shape.name
		}
	}
	return ""
}
