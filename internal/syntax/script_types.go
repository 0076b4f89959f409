package syntax

import (
	"cmp"
	"slices"
	"strings"
)

func (r *scriptReader) class(c *concrete, place slot) {
	declared := r.addType(cmp.Or(c.get("name").source(), place.name), c)
	declared.Doc, declared.DocLine = r.doc(place.statement, c)
	declared.Attributes = attributes(c.each("decorator"))
	if place.statement != c {
		declared.Attributes = append(attributes(place.statement.each("decorator")), declared.Attributes...)
	}
	for _, clause := range c.find("class_heritage").parts() {
		if !clause.is("extends_clause", "implements_clause") {
			declared.Bases = append(declared.Bases, clause.compact())
			continue
		}
		for _, base := range clause.parts() {
			if !base.is("type_arguments") {
				declared.Bases = append(declared.Bases, bare(base.compact()))
			}
		}
	}
	r.lifted[c] = true
	r.members(c.get("body"), declared, typeParameters(c))
}

// members reads the body of a class, an interface or an object type.
func (r *scriptReader) members(body *concrete, declared *Type, typeParams []string) {
	var decorators []*concrete
	var constructor *Func
	for _, c := range body.parts() {
		if c.is("decorator") {
			decorators = append(decorators, c)
			continue
		}
		name := scriptString(cmp.Or(c.get("name"), c.get("property")))
		hidden := strings.HasPrefix(name, "#") || strings.HasPrefix(name, "_") || c.find("accessibility_modifier").has("private")
		place := slot{name, declared.Name, cmp.Or(append(slices.Clip(decorators), c)...), !hidden}
		switch c.kind {
		case "method_definition", "abstract_method_signature":
			f := r.function(c, place)
			f.Attributes, f.TypeParams = append(attributes(decorators), f.Attributes...), append(f.TypeParams, typeParams...)
			for _, modifier := range c.each("static", "get", "set") {
				f.Attributes = append(f.Attributes, modifier.kind)
			}
			if f.Constructor = name == "constructor"; f.Constructor {
				constructor = f
				r.parameterFields(c, declared)
			}
		case "field_definition", "public_field_definition", "property_signature":
			if !r.define(c.get("value"), place) {
				v := r.variable(c, name, c.get("type"), c.get("value"))
				v.Const, v.Tag = c.has("readonly"), strings.Join(attributes(c.each("decorator", "?")), " ")
				declared.Fields = append(declared.Fields, v)
			}
		case "method_signature":
			if declared.Interface {
				declared.Fields = append(declared.Fields, Var{Name: name, Type: c.get("parameters").compact(), Line: c.line})
			}
		}
		decorators = nil
	}
	if constructor != nil {
		adoptFields(declared, constructor)
	}
}

// parameterFields declares the fields of constructor(private x: T).
func (r *scriptReader) parameterFields(constructor *concrete, declared *Type) {
	for _, c := range constructor.get("parameters").parts() {
		if c.has("accessibility_modifier", "readonly") {
			declared.Fields = append(declared.Fields, r.variable(c, c.get("pattern").source(), c.get("type"), c.get("value")))
		}
	}
}

// shape reads an interface, a type alias or an enum.
func (r *scriptReader) shape(c *concrete, place slot) {
	declared := r.addType(place.name, c)
	declared.Doc, declared.DocLine = r.doc(place.statement)
	switch value := c.get("value"); {
	case c.is("enum_declaration"):
		declared.Underlying = "enum"
		for _, member := range c.get("body").parts() {
			v := r.variable(member, scriptString(cmp.Or(member.get("name"), member)), nil, member.get("value"))
			v.Const = true
			declared.Fields = append(declared.Fields, v)
		}
	case c.is("interface_declaration") || value.is("object_type"):
		declared.Interface = true
		for _, base := range c.find("extends_type_clause").parts() {
			declared.Bases = append(declared.Bases, bare(base.compact()))
		}
		r.members(cmp.Or(c.get("body"), value), declared, nil)
	default:
		declared.Underlying = value.compact()
	}
}
