package scaffold

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
	"github.com/org/dtplan-action/internal/textfile"
)

// effectful matches the calls, by their imported names, that change files, start programs or use the network.
var effectful = map[syntax.Language]*regexp.Regexp{
	syntax.Go: regexp.MustCompile(`^(os\.(Create|Open|Re(ad|move|name)|Write|Mkdir|Ch|Link|Symlink|Truncate|Start|Find|Copy)|os/exec\.|` +
		`io/ioutil\.(Write|Temp|ReadFile)|syscall\.(Kill|Exec|Un|Open|Rm|Re)|net\.(Dial|Listen|Lookup|Resolve)|crypto/tls\.Dial|` +
		`net/http\.(Get|Head|Post|Listen|DefaultClient|NewRequest)|database/sql\.Open)`),
	syntax.Python: regexp.MustCompile(`^(open$|os\.(re(move|name|place)|rmdir|unlink|m(kdir|akedirs)|system|popen|exec|spawn|kill|open|ch|` +
		`truncate|symlink|link)|(subprocess|shutil|requests|httpx|smtplib|sqlite3|urllib\.request)\.|socket\.(socket|create_|get(host|addr)))|` +
		`\.(write_text|write_bytes|unlink|rmdir|mkdir|touch)$`),
	syntax.TypeScript: regexp.MustCompile(`^(fetch$|(fs|fs/promises|fs-extra|child_process|axios|dgram|dns)(\.|$)|` +
		`(https?|net|tls)\.(get|request|connect|create)|process\.kill)`),
}

// checkPure keeps made-up arguments, such as an empty path, away from a function that would act on them.
func (j *job) checkPure(ctx context.Context) error {
	if j.Impure {
		return nil
	}
	byName := map[string][]*syntax.Func{}
	for _, file := range j.folder(ctx) {
		for _, f := range file.Funcs {
			byName[f.Name] = append(byName[f.Name], f)
		}
	}
	queue, seen := []*syntax.Func{j.function}, map[*syntax.Func]bool{j.function: true}
	for ; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		for n := range f.Body.All() {
			if !n.Is(syntax.Call) {
				continue
			}
			name := importedName(f.File, n.Kid(0))
			if effectful[f.File.Language].MatchString(name) {
				return fmt.Errorf("%s is not pure: it reaches %s at %s:%d; add --impure to call it with made-up arguments all the same",
					j.where(), clip(name, 80), f.File.Path, n.Line)
			}
			for _, callee := range byName[n.Last()] {
				own := n.Kid(0).Is(syntax.Field) && n.Root() == f.Self && callee.Owner == f.Owner
				if !seen[callee] && (own || n.Kid(0).Is(syntax.Name) && callee.Owner == "") {
					queue, seen[callee] = append(queue, callee), true
				}
			}
		}
	}
	return nil
}

func importedName(file *syntax.File, callee *syntax.Node) string {
	name := callee.String()
	if imported, ok := file.Imports[callee.Root()]; ok {
		return imported + strings.TrimPrefix(name, callee.Root())
	}
	return name
}

// folder returns the function's file and the product code beside it.
func (j *job) folder(ctx context.Context) []*syntax.File {
	files := []*syntax.File{j.function.File}
	for _, path := range sourcesUnder(filepath.Dir(j.path), j.function.File.Language) {
		if path == j.path || filepath.Dir(path) != filepath.Dir(j.path) || syntax.IsTest(filepath.Base(path)) {
			continue
		}
		text, err := textfile.ReadFile(path, largestSource)
		if err != nil {
			continue
		}
		if file, err := syntax.Parse(ctx, relative(path), text); err == nil {
			files = append(files, file)
		}
	}
	return files
}
