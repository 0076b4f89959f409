package skeleton

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var (
	goMakerName = regexp.MustCompile(`(?i)^(new|open|make|create|start|setup|must|test)`)
	folderName  = regexp.MustCompile(`(?i)dir|folder|root`)
	pathName    = regexp.MustCompile(`(?i)path|file`)
)

// maker returns a test fixture that yields the owner, else its constructor with the fewest parameters, else nil.
func (g *goGuesser) maker() *syntax.Func {
	var best *syntax.Func
	cost := func(fn *syntax.Func) int {
		total := 0
		for _, parameter := range fn.Params {
			if !strings.Contains(parameter.Type, "testing.") && !strings.HasPrefix(parameter.Type, "...") {
				total += 2
			}
		}
		// A fixture that needs nothing is best; one with knobs is harder to guess at than the constructor.
		if fn.File.Test == (total == 0) {
			total--
		}
		return total
	}
	for _, file := range slices.Concat(g.files, g.tests) {
		for _, fn := range file.Funcs {
			if fn.Owner != "" || len(fn.Results) == 0 || !goMakerName.MatchString(fn.Name) || file.Test && g.traits["files"] {
				continue
			}
			result, _, _ := strings.Cut(strings.TrimPrefix(fn.Results[0].Type, "*"), "[")
			// The methods are called with strings for their type parameters, so the owner must be made with those too.
			generic := strings.Contains(fn.Results[0].Type, "[")
			if generic && !strings.HasSuffix(fn.Results[0].Type, "["+strings.Join(fn.TypeParams, ", ")+"]") {
				continue
			}
			if result == g.fn.Owner && (best == nil || cost(fn) < cost(best)) {
				best = fn
			}
		}
	}
	return best
}

// build guesses how to make sut, the owner of the function under test.
func (g *goGuesser) build() snippet {
	owner := g.typeNamed(g.fn.Owner)
	if owner == nil {
		return snippet{sure: g.fn.Owner == ""}
	}
	var made snippet
	if maker := g.maker(); maker != nil {
		made = g.construct(maker)
	} else {
		made = g.zeroValue(owner)
	}
	g.built = !made.broken
	made.sure = made.sure && g.built && g.sibling(named(startName)) == nil
	made.text = made.code(made.text)
	return made
}

func (g *goGuesser) construct(maker *syntax.Func) snippet {
	call := g.invoke(maker, func(v syntax.Var) snippet { return g.setting(v, maker) })
	targets, after := []string{"sut"}, ""
	for _, result := range maker.Results[1:] {
		switch {
		case result.Type == "error" && !slices.Contains(targets, "buildErr"):
			targets, after = append(targets, "buildErr"), "\nif buildErr != nil {\nt.Fatal(buildErr)\n}"+after
		case result.Type == "func()" && !slices.Contains(targets, "cleanUp"):
			targets, after = append(targets, "cleanUp"), after+"\nt.Cleanup(cleanUp)"
		default:
			targets = append(targets, "_")
		}
	}
	call.text = strings.Join(targets, ", ") + " := " + call.text + after
	plain := g.readConstructor(maker, 0)
	call.sure = call.sure && plain
	return call
}

// setting guesses at a constructor's argument. Only the author knows the right limits and dependencies.
func (g *goGuesser) setting(v syntax.Var, maker *syntax.Func) snippet {
	dir := "t.TempDir()"
	if g.traits["files"] {
		dir = "dir"
	}
	kind := standard(v.Type, maker.File)
	switch {
	case kind == "string" && folderName.MatchString(v.Name):
		return snippet{text: dir}
	case kind == "string" && pathName.MatchString(v.Name):
		return snippet{text: "filepath.Join(" + dir + `, "data")`}
	case g.family.name == leaseExpiry && kind == "time.Duration":
		return snippet{text: "ttl"}
	case g.family.name == leaseExpiry && kind == "func() time.Time" && maker.File.Imports["time"] == "time":
		return snippet{text: "now"}
	}
	if declared := g.typeNamed(strings.TrimPrefix(kind, "*")); isStruct(declared) {
		return snippet{text: strings.Repeat("&", len(kind)-len(declared.Name)) + own + declared.Name + "{}"}
	}
	value := g.value(v, scopeOf(maker), func(string) string { return "8" })
	value.sure = kind == "context.Context" || value.text == "t"
	return value
}

// readConstructor notes the fields that get a fresh value, and reports whether the function does nothing else.
func (g *goGuesser) readConstructor(fn *syntax.Func, depth int) bool {
	plain := depth < maxDepth
	for n := range fn.Body().All() {
		switch n.Kind {
		case syntax.Pair:
			g.ready[n.Kid(0).Last()] = n.Kid(1).Is(syntax.New)
		case syntax.Assign:
			if n.Kid(0).Kid(0).Is(syntax.Field) {
				g.ready[n.Kid(0).Kid(0).Text] = n.Kid(1).Kid(0).Is(syntax.New)
			}
		case syntax.Call:
			if callee := g.funcNamed("", n.Kid(0).String()); callee != nil && depth < maxDepth {
				plain = g.readConstructor(callee, depth+1) && plain
			} else {
				plain = plain && (n.Kid(0).Last() == "Helper" || n.Kid(0).Last() == "Cleanup")
			}
		case syntax.Spawn, syntax.If, syntax.Loop, syntax.Switch:
			plain = false
		}
	}
	return plain
}

// zeroValue builds a type that has no constructor, with its maps and channels made.
func (g *goGuesser) zeroValue(owner *syntax.Type) snippet {
	typeParams, fit := g.typeParams(owner.File, owner.Name)
	name := instantiate(owner.Name, typeParams)
	if !isStruct(owner) {
		return snippet{text: "var sut " + name, broken: !fit}
	}
	made := snippet{sure: true, broken: !fit}
	var fields []string
	for _, field := range owner.Fields {
		if !strings.HasPrefix(field.Type, "map[") && !strings.HasPrefix(field.Type, "chan ") || field.Name == "_" {
			// A number that no method sets is a setting, and zero may be a wrong one.
			setting := goNumber.MatchString(field.Type) || field.Type == "time.Duration"
			made.sure = made.sure && (!setting || slices.ContainsFunc(g.funcs(owner.Name), writesAny(field.Name)))
		} else if kind, ok := g.spell(field.Type, scope{owner.File, typeParams}); ok {
			fields = append(fields, fmt.Sprintf("%s: make(%s)", goKey(field.Name), kind))
			g.ready[field.Name] = true
		}
	}
	list := strings.Join(fields, ", ")
	if len(fields) > 2 {
		list = "\n" + strings.Join(fields, ",\n") + ",\n"
	}
	made.text = "sut := &" + name + "{" + list + "}"
	return made
}
