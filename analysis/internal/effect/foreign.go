package effect

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

// module is a Go module of the repository.
type module struct{ dir, path string }

var moduleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)

func (p *Program) moduleOf(dir string) module {
	found, ok := p.modules[dir]
	if ok {
		return found
	}
	text, _ := p.tree.Text(path.Join(dir, "go.mod"))
	if match := moduleLine.FindSubmatch(text); match != nil {
		found = module{dir, string(match[1])}
	} else if dir != "." {
		found = p.moduleOf(path.Dir(dir))
	}
	p.modules[dir] = found
	return found
}

// foreign returns the function that a call names in another package of the repository, or nil.
func (p *Program) foreign(e *Effect) *Summary {
	file := e.In.Func.File
	if p.Local || e.Qualified == "" {
		return nil
	}
	// The name ends in Function or in Type.Method; what comes before says where that is.
	where, name := e.Qualified, ""
	for range 2 {
		dot := strings.LastIndexByte(where, '.')
		if dot <= 0 {
			break
		}
		where, name = where[:dot], strings.TrimSuffix(where[dot+1:]+"."+name, ".")
		if dir := p.folder(where, file); dir != "" {
			if found := p.Package(dir, file.Language).functions[name]; len(found) == 1 {
				return p.Of(found[0])
			}
		}
	}
	return nil
}

// folder finds the folder that an import stands for, or returns "".
func (p *Program) folder(imported string, from *syntax.File) string {
	dir := path.Dir(from.Path)
	var candidates []string
	switch from.Language {
	case syntax.Go:
		own := p.moduleOf(dir)
		if rest, ok := strings.CutPrefix(imported, own.path+"/"); ok && own.path != "" {
			candidates = []string{path.Join(own.dir, rest)}
		}
	case syntax.JavaScript, syntax.TypeScript:
		if strings.HasPrefix(imported, ".") {
			candidates = []string{path.Join(dir, imported), path.Dir(path.Join(dir, imported))}
		}
	default:
		candidates = dottedFolders(imported, dir)
	}
	for _, candidate := range candidates {
		if info, err := fs.Stat(p.tree.FS, candidate); err == nil && info.IsDir() {
			return candidate
		}
	}
	return ""
}

// dottedFolders lists where a.b.c may be: below the folder "a" that the importer is in, as a folder or as a file.
func dottedFolders(imported, dir string) []string {
	name := strings.TrimLeft(imported, ".")
	parts, folders := strings.Split(name, "."), strings.Split(dir, "/")
	var root string
	if dots := len(imported) - len(name); dots > 0 {
		root = path.Join(dir, strings.Repeat("../", dots-1))
	} else {
		if parts[0] == "crate" {
			parts[0] = "src"
		}
		i := slices.Index(folders, parts[0])
		if i < 0 {
			return nil
		}
		root = path.Join(folders[:i]...)
	}
	whole := path.Join(root, path.Join(parts...))
	return []string{whole, path.Dir(whole)}
}
