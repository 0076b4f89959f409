package fix

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"path"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
)

// draft is a patch in the making.
type draft struct {
	splices map[*code.Source][]code.Splice
	imports map[*code.Source][]string
}

func newDraft() *draft { return &draft{map[*code.Source][]code.Splice{}, map[*code.Source][]string{}} }

func (d *draft) replace(file *code.Source, node ast.Node, text string) {
	d.splices[file] = append(d.splices[file], code.Splice{Start: file.Offset(node.Pos()), End: file.Offset(node.End()), Text: text})
}

// removeLines takes out a statement that has its lines to itself.
func (d *draft) removeLines(file *code.Source, node ast.Node) {
	start := bytes.LastIndexByte(file.Text[:file.Offset(node.Pos())], '\n')
	d.splices[file] = append(d.splices[file], code.Splice{Start: start, End: file.LineEnd(node.End()), Text: ""})
}

func (d *draft) addAfter(file *code.Source, pos token.Pos, lines string) {
	at := file.Offset(pos)
	if rest := bytes.TrimSpace(file.Text[at:file.LineEnd(pos)]); len(rest) == 0 || bytes.HasPrefix(rest, []byte("//")) {
		at = file.LineEnd(pos)
	} else {
		lines += "\n"
	}
	d.splices[file] = append(d.splices[file], code.Splice{Start: at, End: at, Text: "\n" + lines})
}

// addAtStart puts a paragraph first in a test, though after any t.Parallel.
func (d *draft) addAtStart(fn code.Function, lines string) {
	if parallel := parallelCall(fn); parallel != nil {
		d.addAfter(fn.Source, parallel.End(), "\n"+lines+"\n")
		return
	}
	d.addAfter(fn.Source, fn.Body.Lbrace+1, lines+"\n")
}

// use returns a file's name for a package, which it imports if need be.
func (d *draft) use(file *code.Source, importPath string) string {
	for name, imported := range file.Imports {
		if imported == importPath && name != "_" && name != "." {
			return name
		}
	}
	d.imports[file] = append(d.imports[file], importPath)
	return path.Base(importPath)
}

// offer adds a draft to the patches, formatted, unless it does not parse.
func (f *fixer) offer(d *draft, summary string, args ...any) {
	patch := runner.Patch{Summary: fmt.Sprintf(summary, args...), Files: map[string][]byte{}}
	for file, splices := range d.splices {
		edited, err := code.ParseSource(token.NewFileSet(), file.Path, code.ApplySplices(file.Text, splices), f.Names)
		if err != nil {
			return
		}
		for _, importPath := range d.imports[file] {
			astutil.AddImport(edited.Set, edited.File, importPath)
		}
		for name, importPath := range file.Imports {
			if file.Mentions(file.File, name) && !edited.Mentions(edited.File, name) {
				astutil.DeleteImport(edited.Set, edited.File, importPath)
			}
		}
		var out bytes.Buffer
		if format.Node(&out, edited.Set, edited.File) != nil {
			return
		}
		patch.Files[file.Path] = keepUntouched(file.Text, out.Bytes())
	}
	if len(patch.Files) > 0 {
		f.patches = append(f.patches, patch)
	}
}
