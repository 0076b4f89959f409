package golang

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"path"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/org/dtplan-action/internal/runner"
)

// draft is a patch in the making.
type draft struct {
	splices map[*source][]splice
	imports map[*source][]string
}

func newDraft() *draft { return &draft{map[*source][]splice{}, map[*source][]string{}} }

func (d *draft) replace(file *source, node ast.Node, text string) {
	d.splices[file] = append(d.splices[file], splice{file.offset(node.Pos()), file.offset(node.End()), text})
}

// removeLines takes out a statement that has its lines to itself.
func (d *draft) removeLines(file *source, node ast.Node) {
	start := bytes.LastIndexByte(file.text[:file.offset(node.Pos())], '\n')
	d.splices[file] = append(d.splices[file], splice{start, file.lineEnd(node.End()), ""})
}

// lineEnd returns the offset at which a position's line ends, so that what is added does not take its comment.
func (s *source) lineEnd(pos token.Pos) int {
	return s.offset(pos) + len(bytes.TrimRight(bytes.SplitN(s.text[s.offset(pos):], []byte("\n"), 2)[0], "\r"))
}

func (d *draft) addAfter(file *source, pos token.Pos, lines string) {
	at := file.offset(pos)
	if rest := bytes.TrimSpace(file.text[at:file.lineEnd(pos)]); len(rest) == 0 || bytes.HasPrefix(rest, []byte("//")) {
		at = file.lineEnd(pos)
	} else {
		lines += "\n"
	}
	d.splices[file] = append(d.splices[file], splice{at, at, "\n" + lines})
}

// addAtStart puts a paragraph first in a test, though after any t.Parallel.
func (d *draft) addAtStart(fn function, lines string) {
	if parallel := parallelCall(fn); parallel != nil {
		d.addAfter(fn.source, parallel.End(), "\n"+lines+"\n")
		return
	}
	d.addAfter(fn.source, fn.Body.Lbrace+1, lines+"\n")
}

// use returns a file's name for a package, which it imports if need be.
func (d *draft) use(file *source, importPath string) string {
	for name, imported := range file.imports {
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
		edited, err := parseSource(token.NewFileSet(), file.name, applySplices(file.text, splices), f.names)
		if err != nil {
			return
		}
		for _, importPath := range d.imports[file] {
			astutil.AddImport(edited.set, edited.file, importPath)
		}
		for name, importPath := range file.imports {
			if file.mentions(file.file, name) && !edited.mentions(edited.file, name) {
				astutil.DeleteImport(edited.set, edited.file, importPath)
			}
		}
		var out bytes.Buffer
		if format.Node(&out, edited.set, edited.file) != nil {
			return
		}
		patch.Files[file.name] = keepUntouched(file.text, out.Bytes())
	}
	if len(patch.Files) > 0 {
		f.patches = append(f.patches, patch)
	}
}
