package rollout

import (
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/org/dtplan-action/internal/report"
)

// protos holds the definitions in one side's changed files, so that one may move between them.
type protos struct {
	all    []*definition
	byName map[string]*definition
	// isEnum says what a short name stands for. An imported type is in neither state.
	isEnum map[string]bool
}

// definition is a message, an enum or a service.
type definition struct {
	kind, fullName, name string
	at                   report.Evidence
	members              []member
	// reserved holds ranges of numbers, with both ends included.
	reserved [][2]int32
}

// member is a field, an enum value or a method.
type member struct {
	name   string
	number int32
	// kind is a field's type, or how a method streams.
	kind, oneof        string
	repeated, required bool
	deprecated         bool
	at                 report.Evidence
}

func newProtos() *protos {
	return &protos{byName: map[string]*definition{}, isEnum: map[string]bool{}}
}

func parseProto(file, text string) (parser.Result, error) {
	handler := reporter.NewHandler(nil)
	tree, err := parser.Parse(file, strings.NewReader(text), handler)
	if err != nil {
		return nil, err
	}
	return parser.ResultFromAST(tree, false, handler)
}

// protoReader adds one file to a side.
type protoReader struct {
	*protos
	parsed parser.Result
	place  func(file string, line int) report.Evidence
}

func (r protoReader) at(node ast.Node) report.Evidence {
	return r.place(r.parsed.FileNode().Name(), r.parsed.FileNode().NodeInfo(node).Start().Line)
}

func (r protoReader) define(kind, scope, name string, node ast.Node) *definition {
	d := &definition{kind: kind, fullName: strings.TrimPrefix(scope+"."+name, "."), name: name, at: r.at(node)}
	r.all, r.byName[d.fullName], r.isEnum[name] = append(r.all, d), d, kind == "enum"
	return d
}

func (r protoReader) file() {
	file := r.parsed.FileDescriptorProto()
	r.types(file.GetPackage(), file.GetMessageType(), file.GetEnumType())
	for _, service := range file.GetService() {
		d := r.define("service", file.GetPackage(), service.GetName(), r.parsed.ServiceNode(service))
		for _, method := range service.GetMethod() {
			kind := map[[2]bool]string{
				{false, false}: "unary", {true, false}: "client-streaming", {false, true}: "server-streaming", {true, true}: "bidirectional",
			}[[2]bool{method.GetClientStreaming(), method.GetServerStreaming()}]
			d.members = append(d.members, member{
				name: method.GetName(), kind: kind, deprecated: isDeprecated(method.GetOptions().GetUninterpretedOption()),
				at: r.at(r.parsed.MethodNode(method)),
			})
		}
	}
}

func (r protoReader) types(scope string, messages []*descriptorpb.DescriptorProto, enums []*descriptorpb.EnumDescriptorProto) {
	for _, message := range messages {
		d := r.define("message", scope, message.GetName(), r.parsed.MessageNode(message))
		for _, field := range message.GetField() {
			d.members = append(d.members, r.field(message, field))
		}
		for _, span := range message.GetReservedRange() {
			d.reserved = append(d.reserved, [2]int32{span.GetStart(), span.GetEnd() - 1})
		}
		r.types(d.fullName, message.GetNestedType(), message.GetEnumType())
	}
	for _, enum := range enums {
		d := r.define("enum", scope, enum.GetName(), r.parsed.EnumNode(enum))
		for _, value := range enum.GetValue() {
			d.members = append(d.members, member{name: value.GetName(), number: value.GetNumber(), at: r.at(r.parsed.EnumValueNode(value))})
		}
		for _, span := range enum.GetReservedRange() {
			d.reserved = append(d.reserved, [2]int32{span.GetStart(), span.GetEnd()})
		}
	}
}

func (r protoReader) field(message *descriptorpb.DescriptorProto, field *descriptorpb.FieldDescriptorProto) member {
	m := member{
		name: field.GetName(), number: field.GetNumber(), at: r.at(r.parsed.FieldNode(field)),
		kind:       field.GetTypeName()[strings.LastIndex(field.GetTypeName(), ".")+1:],
		repeated:   field.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REPEATED,
		required:   field.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REQUIRED,
		deprecated: isDeprecated(field.GetOptions().GetUninterpretedOption()),
	}
	if m.kind == "" {
		m.kind = strings.ToLower(strings.TrimPrefix(field.GetType().String(), "TYPE_"))
	}
	if field.OneofIndex != nil && !field.GetProto3Optional() {
		m.oneof = message.GetOneofDecl()[field.GetOneofIndex()].GetName()
	}
	return m
}

func isDeprecated(options []*descriptorpb.UninterpretedOption) bool {
	for _, option := range options {
		if len(option.GetName()) == 1 && option.GetName()[0].GetNamePart() == "deprecated" {
			return option.GetIdentifierValue() == "true"
		}
	}
	return false
}

// encodings returns the ways in which a type may be written. Two types can be exchanged if they share one.
func (p *protos) encodings(kind string) []string {
	switch kind {
	case "int32", "int64", "uint32", "uint64", "bool":
		return []string{"varint"}
	case "sint32", "sint64", "fixed32", "sfixed32", "fixed64", "sfixed64":
		return []string{strings.NewReplacer("sint32", "zigzag", "sint64", "zigzag", "sfixed", "fixed").Replace(kind)}
	case "float", "double", "string":
		return []string{kind}
	case "bytes":
		return []string{"string", "message"}
	}
	switch enum, known := p.isEnum[kind]; {
	case enum:
		return []string{"varint"}
	case known, kind == "Timestamp", kind == "Duration", kind == "Any", strings.HasSuffix(kind, "Value"):
		return []string{"message"}
	}
	return []string{"varint", "message"}
}

func (d *definition) reserves(number int32) bool {
	for _, span := range d.reserved {
		if span[0] <= number && number <= span[1] {
			return true
		}
	}
	return false
}
