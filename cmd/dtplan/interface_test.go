package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// TestInterface holds the names that programs rely on. With -update it records new ones; it never forgets one.
func TestInterface(t *testing.T) {
	const record = "testdata/interface.txt"
	present := slices.Concat(commandLines(rootCommand(&console{}, nil)), actionLines(t), exportLines(t), []string{
		fmt.Sprint("exit no ", exitNo), fmt.Sprint("exit bad-input ", exitBadInput), fmt.Sprint("exit undecided ", exitUndecided), fmt.Sprint("exit internal ", exitInternal),
	})
	for kind, document := range documents {
		present = append(present, fieldLines("json "+kind+" ", reflect.TypeOf(document))...)
	}
	text, err := os.ReadFile(record)
	require.NoError(t, err)
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	if *update {
		promised = slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, present))))
		require.NoError(t, os.WriteFile(record, []byte(strings.Join(promised, "\n")+"\n"), 0o666))
	}
	assert.Empty(t, without(promised, present), "these were released, and must stay")
	assert.Empty(t, without(present, promised), "these are new; to promise them for good, run: go test ./cmd/dtplan -run TestInterface -update")
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

func commandLines(cmd *cobra.Command) []string {
	lines := []string{"command " + cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("flag %s --%s %s", cmd.CommandPath(), flag.Name, flag.Value.Type()))
		if flag.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("flag %s -%s", cmd.CommandPath(), flag.Shorthand))
		}
	})
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			lines = append(lines, commandLines(sub)...)
		}
	}
	return lines
}

func actionLines(t *testing.T) []string {
	text, err := os.ReadFile("../../action.yml")
	require.NoError(t, err)
	var action struct{ Inputs, Outputs map[string]any }
	require.NoError(t, yaml.Unmarshal(text, &action))
	var lines []string
	for name := range maps.Keys(action.Inputs) {
		lines = append(lines, "action input "+name)
	}
	for name := range maps.Keys(action.Outputs) {
		lines = append(lines, "action output "+name)
	}
	return lines
}

// exportLines lists what the packages at the top of the module export. All below them are internal, or programs.
func exportLines(t *testing.T) []string {
	names, err := filepath.Glob("../../*/*.go")
	require.NoError(t, err)
	var lines []string
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		ast.FileExports(file)
		prefix := "go " + file.Name.Name + "."
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Recv == nil || ast.IsExported(strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*")) {
					lines = append(lines, prefix+n.Name.Name+" "+types.ExprString(n.Type))
				}
				return false
			case *ast.ValueSpec:
				lines = append(lines, prefix+n.Names[0].Name)
			case *ast.TypeSpec:
				prefix := prefix + n.Name.Name
				lines = append(lines, prefix)
				if fields, ok := n.Type.(*ast.StructType); ok {
					for _, field := range fields.Fields.List {
						for _, name := range field.Names {
							lines = append(lines, prefix+"."+name.Name+" "+types.ExprString(field.Type))
						}
					}
				}
			}
			return true
		})
	}
	return lines
}

func fieldLines(prefix string, typ reflect.Type) []string {
	switch typ.Kind() {
	case reflect.Pointer:
		return fieldLines(prefix, typ.Elem())
	case reflect.Slice, reflect.Map:
		return fieldLines(prefix+"[]", typ.Elem())
	}
	var lines []string
	if typ.Kind() == reflect.Struct {
		for field := range typ.Fields() {
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case field.Anonymous && name == "":
				lines = append(lines, fieldLines(prefix, field.Type)...)
			case field.IsExported() && name != "-":
				lines = append(lines, fieldLines(prefix+"."+name, field.Type)...)
			}
		}
	}
	if lines == nil {
		return []string{prefix + " " + typ.Kind().String()}
	}
	return lines
}
