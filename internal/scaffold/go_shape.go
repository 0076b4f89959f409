package scaffold

import (
	"cmp"
	"go/constant"
	"go/types"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	goDuration     = "time.Duration"
	largestFloat32 = "3.4028234663852886e+38"
	largestFloat64 = "1.7976931348623157e+308"
	// deepestShape ends types that hold themselves.
	deepestShape = 5
	longestArray = 64
)

var goMajorVersion = regexp.MustCompile(`/v\d+$`)

// goChoices holds values for the common types that cannot be taken apart.
var goChoices = map[string][]choice{
	"context.Context": {{Name: "the background", Code: "context.Background()"}},
	"error":           {{Name: "an error", Code: `errors.New("failed")`}, {Name: "nil", Code: "error(nil)"}},
	"io.Reader":       {{Name: "short", Code: `strings.NewReader("abc")`}, {Name: "empty", Code: `strings.NewReader("")`}},
	"any":             {{Name: "a string", Code: `"abc"`}, {Name: "a number", Code: "5"}, {Name: "nil", Code: "nil"}},
	"time.Time": {
		{Name: "a leap day", Code: "time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC)", Text: "2024-02-29T12:00:00Z"},
		{Name: "zero", Code: "time.Time{}"},
		{Name: "the epoch", Code: "time.Unix(0, 0).UTC()"},
		{Name: "in another zone", Code: `time.Date(2024, 12, 31, 23, 59, 59, 0, time.FixedZone("", -8*3600))`},
	},
}

func (g *goPackage) shape(t types.Type, depth int) *shape {
	s := &shape{Kind: opaqueKind, Name: g.typeName(t)}
	if choices, ok := goChoices[strings.Replace(types.TypeString(t, nil), "interface{}", "any", 1)]; ok {
		s.Kind, s.Choices = choiceKind, choices
		return s
	}
	if depth > deepestShape || !g.nameable(t) {
		return s
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		s.setBasic(u)
		s.Choices = g.members(t)
	case *types.Pointer:
		return goNilable(g.shape(u.Elem(), depth+1), true)
	case *types.Slice:
		if s.Kind, s.Elem = listKind, g.shape(u.Elem(), depth+1); types.Identical(u.Elem(), types.Typ[types.Byte]) {
			s.Kind = bytesKind
		}
		return goNilable(s, false)
	case *types.Map:
		s.Kind, s.Key, s.Elem = mapKind, g.shape(u.Key(), depth+1), g.shape(u.Elem(), depth+1)
		return goNilable(s, false)
	case *types.Array:
		if u.Len() <= longestArray {
			s.Kind = tupleKind
			for i := range u.Len() {
				s.Fields = append(s.Fields, field{Name: strconv.FormatInt(i, 10), Shape: g.shape(u.Elem(), depth+2)})
			}
		}
	case *types.Struct:
		s.Kind = recordKind
		for i := range u.NumFields() {
			s.Fields = append(s.Fields, g.field(u, i, depth))
		}
	}
	return s
}

func goNilable(s *shape, pointer bool) *shape {
	return &shape{Kind: optionalKind, Name: "nil", Elem: s, pointer: pointer}
}

func (g *goPackage) field(of *types.Struct, i, depth int) field {
	v := of.Field(i)
	f := field{Name: v.Name(), Optional: true, Shape: &shape{Kind: opaqueKind}}
	if g.visible(v) && v.Name() != "_" && !strings.HasPrefix(types.TypeString(v.Type(), nil), "sync") {
		f.Shape = g.shape(v.Type(), depth+1)
	}
	tag, _, _ := strings.Cut(reflect.StructTag(of.Tag(i)).Get("json"), ",")
	if f.embedded = v.Embedded() && tag == ""; v.Exported() && tag != "-" {
		f.wire = cmp.Or(tag, v.Name())
	}
	return f
}

func (g *goPackage) visible(o types.Object) bool {
	return o.Pkg() == nil || o.Pkg() == g.pkg.Types || o.Exported() && g.importable(o.Pkg().Path())
}

func (g *goPackage) importable(importPath string) bool {
	parent, _, internal := strings.Cut("/"+importPath+"/", "/internal/")
	return !internal || parent != "" && strings.HasPrefix("/"+g.pkg.PkgPath+"/", parent+"/")
}

// nameable reports whether a test in the package can spell the type.
func (g *goPackage) nameable(t types.Type) bool {
	switch t := t.(type) {
	case interface{ Obj() *types.TypeName }:
		return g.visible(t.Obj())
	case *types.Map:
		return g.nameable(t.Key()) && g.nameable(t.Elem())
	case interface{ Elem() types.Type }:
		return g.nameable(t.Elem())
	}
	return true
}

var goIntBits = map[types.BasicKind]int{
	types.Int8: 8, types.Uint8: 8, types.Int16: 16, types.Uint16: 16, types.Int32: 32, types.Uint32: 32,
}

func (s *shape) setBasic(t *types.Basic) {
	bits := cmp.Or(goIntBits[t.Kind()], 64)
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		s.Kind = boolKind
	case info&types.IsString != 0:
		s.Kind = stringKind
	case info&types.IsUnsigned != 0:
		s.Kind, s.Min, s.Max = intKind, "0", strconv.FormatUint(math.MaxUint64>>(64-bits), 10)
	case info&types.IsInteger != 0:
		s.Kind, s.Min, s.Max = intKind, strconv.FormatInt(math.MinInt64>>(64-bits), 10), strconv.FormatInt(math.MaxInt64>>(64-bits), 10)
	case t.Kind() == types.Float32:
		s.Kind, s.Max = floatKind, largestFloat32
	case t.Kind() == types.Float64:
		s.Kind, s.Max = floatKind, largestFloat64
	}
}

// members returns the constants of a named type, in the order of their declaration.
func (g *goPackage) members(t types.Type) []choice {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || types.TypeString(named, nil) == goDuration {
		return nil
	}
	scope := named.Obj().Pkg().Scope()
	var constants []*types.Const
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && g.visible(c) && types.Identical(c.Type(), t) {
			constants = append(constants, c)
		}
	}
	slices.SortFunc(constants, func(a, b *types.Const) int { return cmp.Compare(a.Pos(), b.Pos()) })
	var choices []choice
	for _, c := range constants {
		text := c.Val().ExactString()
		if c.Val().Kind() == constant.String {
			text = constant.StringVal(c.Val())
		}
		choices = append(choices, choice{Name: c.Name(), Code: g.objectName(c), Text: text})
	}
	return choices
}

func (g *goPackage) objectName(o types.Object) string {
	return strings.TrimPrefix(g.qualify(o.Pkg())+"."+o.Name(), ".")
}
