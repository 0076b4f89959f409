package skeleton

import (
	"fmt"
	"go/build/constraint"
	"go/format"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var goDialect = dialect{
	languages: []syntax.Language{syntax.Go}, templates: "go", comment: "//",
	place: placeGo, command: goCommand, fill: fillGo, stub: func([]string) string { return `panic("TODO")` }, finish: finishGo,
}

// Marks on the identifiers in a guess. They are letters, so that the scanner takes them as part of the name.
const (
	// own marks a name that the project declares or imports.
	own = "ǂ"
	// key marks a field in a literal.
	key = "ǁ"
)

// goStandard holds the packages that templates and guesses use, by the names that they use.
var goStandard = map[string]string{
	"atomic": "sync/atomic", "context": "context", "debug": "runtime/debug", "errors": "errors",
	"filepath": "path/filepath", "fmt": "fmt", "json": "encoding/json", "os": "os", "rand": "math/rand",
	"runtime": "runtime", "strconv": "strconv", "strings": "strings", "sync": "sync", "testing": "testing", "time": "time",
}

// goBuiltins are the predeclared names that a test relies on.
var goBuiltins = strings.Fields("append bool byte error false int int32 int64 len make nil panic string true")

var goPlatform = regexp.MustCompile(`(?:_(aix|android|darwin|dragonfly|freebsd|hurd|illumos|ios|js|linux|nacl|netbsd|openbsd|plan9|solaris|wasip1|windows|zos))?` +
	`(?:_(386|amd64|arm|arm64|loong64|mips|mips64|mips64le|mipsle|ppc64|ppc64le|riscv64|s390x|wasm))?(?:_test)?\.go$`)

func placeGo(d *draft, name []string) {
	dir := path.Dir(d.home.Path)
	d.file, d.Name = path.Join(dir, strings.Join(name, "_")+"_test.go"), "Test"+camel(name)
	d.Package, d.Constraint = d.home.Package, goConstraint(d.home)
}

func goCommand(s *subject, file string, names ...string) string {
	dir, target := path.Dir(file), "."
	module, _ := s.above(dir, "go.mod")
	if dir != module {
		target = "./" + below(module, dir)
	}
	var tests []string
	for _, name := range names {
		if test, _, _ := strings.Cut(name, "/"); test != "" {
			tests = append(tests, regexp.QuoteMeta(test))
		}
	}
	return within(module, fmt.Sprintf("go test -v -race -run %s %s", shellWord(strings.Join(tests, "|")), shellWord(target)))
}

// goConstraint spells all that limits the builds which a file is part of.
func goConstraint(file *syntax.File) string {
	var lines []string
	if file.Constraint != "" {
		lines = append(lines, "//go:build "+file.Constraint)
	}
	for _, comment := range file.Comments {
		if file.Constraint == "" && strings.HasPrefix(comment.Text, "+build ") {
			lines = append(lines, "// "+comment.Text)
		}
	}
	for _, tag := range goPlatform.FindStringSubmatch(path.Base(strings.TrimSuffix(file.Path, path.Ext(file.Path))) + ".go")[1:] {
		if tag != "" {
			lines = append(lines, "//go:build "+tag)
		}
	}
	if file.Imports["C"] == "C" {
		lines = append(lines, "//go:build cgo")
	}
	var all constraint.Expr
	for _, line := range lines {
		if one, err := constraint.Parse(line); err == nil && all == nil {
			all = one
		} else if err == nil {
			all = &constraint.AndExpr{X: all, Y: one}
		}
	}
	if all == nil {
		return ""
	}
	return all.String()
}

// goNames returns what the folder declares at package level, in any build, apart from this test's own earlier copy.
func goNames(d *draft) map[string]bool {
	// Both were read without an error when the subject was found.
	files, _ := d.head.Package(path.Dir(d.home.Path), syntax.Go)
	tests, _ := d.head.Tests(path.Dir(d.home.Path), syntax.Go)
	names := map[string]bool{}
	for _, file := range append(files, tests...) {
		if file.Path == d.file {
			continue
		}
		for _, fn := range file.Funcs {
			names[fn.Name] = names[fn.Name] || fn.Owner == ""
		}
		for _, declared := range file.Types {
			names[declared.Name] = true
		}
		for _, variable := range file.Vars {
			names[variable.Name] = true
		}
	}
	return names
}

// goWord is an identifier in the expanded template that no dot precedes.
type goWord struct {
	offset int
	name   string
	// qualifies is whether a dot follows.
	qualifies bool
}

func scanGo(text string) []goWord {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), nil, 0)
	var found []goWord
	for previous, pending := token.ILLEGAL, false; ; {
		pos, kind, name := s.Scan()
		if kind == token.EOF {
			return found
		}
		if pending && kind == token.PERIOD {
			found[len(found)-1].qualifies = true
		}
		if pending = kind == token.IDENT && previous != token.PERIOD && previous != token.PACKAGE; pending {
			found = append(found, goWord{offset: file.Offset(pos), name: name})
		}
		previous = kind
	}
}

// finishGo adds the imports, and renames whatever of ours would hide or clash with a name of the project's.
func finishGo(d *draft, text string) (string, error) {
	found, declared := scanGo(text), goNames(d)
	imports, needed := map[string]string{}, map[string]bool{}
	for _, word := range found {
		if name, ok := strings.CutPrefix(word.name, own); ok {
			needed[name] = true
			if imported, ok := d.imports[name]; ok && word.qualifies {
				imports[name] = imported
			}
		}
	}
	var out strings.Builder
	done := 0
	for _, word := range found {
		name := word.name
		if standard, ok := goStandard[name]; ok && word.qualifies {
			for declared[name] || needed[name] {
				name = "std" + name
			}
			imports[name] = standard
		} else if !token.IsExported(name) { // The templates export only the names of fields.
			for needed[name] {
				name += "_"
			}
		}
		out.WriteString(text[done:word.offset] + name)
		done = word.offset + len(word.name)
	}
	text = strings.NewReplacer(own, "", key, "").Replace(out.String() + text[done:])
	formatted, err := format.Source([]byte(strings.Replace(text, "\nimport ()\n", goImports(imports), 1)))
	return string(formatted), err
}

func goImports(imports map[string]string) string {
	var standard, others string
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		line := fmt.Sprintf("%q\n", imports[name])
		host, _, _ := strings.Cut(imports[name], "/")
		if name != path.Base(imports[name]) {
			line = name + " " + line
		}
		if strings.Contains(host, ".") {
			others += line
		} else {
			standard += line
		}
	}
	return "\nimport (\n" + standard + "\n" + others + ")\n"
}
