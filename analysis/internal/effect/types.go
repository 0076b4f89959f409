package effect

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/org/dtplan-action/internal/syntax"
)

// typeRef is a type as written, with the file whose imports give it meaning.
type typeRef struct {
	text string
	file *syntax.File
}

var (
	transparentType = regexp.MustCompile(`^(?:Arc|Rc|Box|Option|Optional|Pin|Readonly|Promise|Result)[<\[](.*)[>\]]$`)
	typePrefix      = regexp.MustCompile(`^(?:[*&"']|\.\.\.|mut |dyn |impl |final )+`)
)

// name is the type without pointers, wrappers and arguments.
func (t typeRef) name() string {
	text := strings.TrimLeft(t.text, "*")
	if t.file != nil && t.file.Language != syntax.Go {
		for i := 0; i < 3 && strings.ContainsAny(text, `*&"'. <[`); i++ {
			text = typePrefix.ReplaceAllString(text, "")
			text = transparentType.ReplaceAllString(text, "$1")
		}
		text = strings.ReplaceAll(text, "::", ".")
	}
	if end := strings.IndexAny(text, `<[|,("' ?`); end >= 0 {
		text = text[:end]
	}
	return text
}

// qualified is the name under its full import path.
func (t typeRef) qualified() string {
	if t.text == "" {
		return ""
	}
	return qualify(t.name(), t.file)
}

func qualify(name string, file *syntax.File) string {
	first, rest, dotted := strings.Cut(name, ".")
	imported, ok := file.Imports[first]
	if !ok || file.Language == syntax.Go && !dotted {
		return name
	}
	imported = strings.ReplaceAll(imported, "::", ".")
	if !dotted {
		return imported
	}
	return imported + "." + rest
}

// element is the type of a collection's values.
func (p *Package) element(t typeRef) typeRef {
	if declared := p.types[t.name()]; declared != nil && declared.Underlying != "" {
		t = typeRef{declared.Underlying, declared.File}
	}
	text := strings.TrimLeft(t.text, "*")
	switch {
	case strings.HasPrefix(text, "map["), strings.HasPrefix(text, "["):
		text = text[closing(text)+1:]
	case strings.HasSuffix(text, "[]"):
		text = strings.TrimSuffix(text, "[]")
	case strings.Contains(text, "chan ") || strings.HasPrefix(text, "chan<- "):
		_, text, _ = strings.Cut(text, " ")
	case strings.HasSuffix(text, ">") || strings.HasSuffix(text, "]"):
		text = strings.TrimSpace(strings.TrimRight(text[strings.LastIndexAny(text, "<[,")+1:], ">]"))
	default:
		text = ""
	}
	return typeRef{text, t.file}
}

func (t typeRef) key() typeRef {
	if !strings.HasPrefix(t.text, "map[") || closing(t.text) < len("map[") {
		return typeRef{}
	}
	return typeRef{t.text[len("map["):closing(t.text)], t.file}
}

// closing finds the bracket that closes the first one, or returns -1.
func closing(text string) int {
	depth := 0
	for i, r := range text {
		switch r {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

const deepestBase = 4

// field finds a field in a type or in what it embeds or extends, with the type that declares it.
func (p *Package) field(owner *syntax.Type, name string, depth int) (*syntax.Type, *syntax.Var) {
	if owner == nil || depth > deepestBase {
		return nil, nil
	}
	for i := range owner.Fields {
		if owner.Fields[i].Name == name {
			return owner, &owner.Fields[i]
		}
	}
	for _, base := range owner.Bases {
		baseName := typeRef{base, owner.File}.name()
		if p.Language == syntax.Go && baseName[strings.LastIndexByte(baseName, '.')+1:] == name {
			return owner, &syntax.Var{Name: name, Type: base, Line: owner.Line}
		}
		if declaring, found := p.field(p.types[baseName], name, depth+1); found != nil {
			return declaring, found
		}
	}
	return nil, nil
}

func (p *Package) method(owner, name string, from *syntax.File, arguments, depth int) *syntax.Func {
	if found := p.function(owner+"."+name, from, arguments); found != nil {
		return found
	}
	if declared := p.types[owner]; declared != nil && depth < deepestBase {
		for _, base := range declared.Bases {
			if found := p.method(typeRef{base, declared.File}.name(), name, from, arguments, depth+1); found != nil {
				return found
			}
		}
	}
	return nil
}

// declaredType is a variable's type as written, or else that of the constructor that gives its first value.
func declaredType(v *syntax.Var, file *syntax.File) typeRef {
	if v.Type != "" {
		return typeRef{v.Type, file}
	}
	return constructed(v.Value, file)
}

func constructed(value *syntax.Node, file *syntax.File) typeRef {
	switch {
	case value.Is(syntax.New):
		return typeRef{value.Text, file}
	case !value.Is(syntax.Call):
		return typeRef{}
	}
	callee := value.Kid(0)
	name := callee.Last()
	switch {
	case file.Language == syntax.Go:
		if made, ok := strings.CutPrefix(name, "New"); ok && made != "" && callee.Kid(0).Is(syntax.Name) {
			return typeRef{callee.Root() + "." + made, file}
		}
	case name == "new" && callee.Is(syntax.Field):
		return typeRef{callee.Kid(0).String(), file}
	case callee.String() == "open" || name != "" && unicode.IsUpper(rune(name[0])) || file.Imports[callee.Root()] != "":
		return typeRef{callee.String(), file}
	}
	return typeRef{}
}

// typeOf infers an expression's type from declarations alone.
func (s *Summary) typeOf(n *syntax.Node) typeRef {
	if n == nil {
		return typeRef{}
	}
	pkg, file := s.Package, s.Func.File
	switch n.Kind {
	case syntax.Name:
		if local := s.Local(n); local != nil {
			return local.kind
		}
		if v := pkg.variables[n.Text]; v.Var != nil {
			return declaredType(v.Var, v.file)
		}
	case syntax.Field:
		if owner, field := pkg.field(pkg.types[s.typeOf(n.Kid(0)).name()], n.Text, 0); field != nil {
			return declaredType(field, owner.File)
		}
	case syntax.Index:
		if n.Text == ":" {
			return s.typeOf(n.Kid(0))
		}
		return pkg.element(s.typeOf(n.Kid(0)))
	case syntax.Receive:
		return pkg.element(s.typeOf(n.Kid(0)))
	case syntax.Await, syntax.Propagate:
		return s.typeOf(n.Kid(0))
	case syntax.Call:
		return s.resultType(n, 0)
	case syntax.New:
		return typeRef{n.Text, file}
	}
	return typeRef{}
}

// opened lists the standard constructors whose names do not give their result's type.
var opened = map[string]string{
	"os.Open": "os.File", "os.OpenFile": "os.File", "os.Create": "os.File", "os.CreateTemp": "os.File",
	"ioutil.TempFile": "os.File", "sql.Open": "sql.DB", "net.Dial": "net.Conn", "net.DialTimeout": "net.Conn",
}

// resultType reads the call's effect, which the walk has made by the time that anything asks.
func (s *Summary) resultType(call *syntax.Node, position int) typeRef {
	if e := s.calls[call]; e != nil && e.Callee != nil {
		if results := e.Callee.Results; position < len(results) {
			return typeRef{results[position].Type, e.Callee.File}
		}
		return typeRef{}
	}
	if position > 0 {
		return typeRef{}
	}
	if callee := call.Kid(0); callee.Is(syntax.Field) && callee.Kid(0).Is(syntax.Name) {
		if made, ok := opened[callee.String()]; ok {
			return typeRef{made, s.Func.File}
		}
	}
	return constructed(call, s.Func.File)
}

// TypeOf returns an expression's type as written, or "".
func (s *Summary) TypeOf(n *syntax.Node) string { return s.typeOf(n).text }

// TypeName returns an expression's type without pointers, wrappers and arguments, or "".
func (s *Summary) TypeName(n *syntax.Node) string { return s.typeOf(n).name() }

// ElementName is the TypeName of a collection's values.
func (s *Summary) ElementName(n *syntax.Node) string { return s.Package.element(s.typeOf(n)).name() }

// Target names a field or package-level variable in the same way throughout the package, or returns "".
func (s *Summary) Target(n *syntax.Node) string {
	pkg := s.Package
	switch {
	case n.Is(syntax.Name):
		if v := pkg.variables[n.Text]; s.Local(n) == nil && v.Var != nil && !v.Const &&
			(pkg.Language == syntax.Go || v.file == s.Func.File) {
			return n.Text
		}
	case n.Is(syntax.Field):
		holder := s.typeOf(n.Kid(0)).name()
		if owner, field := pkg.field(pkg.types[holder], n.Text, 0); field != nil && !owner.Interface {
			return owner.Name + "." + n.Text
		}
		// The type may be declared in another folder, or gain its fields on the fly.
		if pkg.Language != syntax.Go && holder != "" && holder == s.Func.Owner && pkg.method(holder, n.Text, s.Func.File, 0, 0) == nil {
			return holder + "." + n.Text
		}
	}
	return ""
}
