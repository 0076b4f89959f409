package scaffold

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
)

// pythonModule is the function's module, and how the project imports it.
type pythonModule struct {
	*job
	root, interpreter, module string
	// importRoot is the folder above the module's top package.
	importRoot string
	file       testFile
}

var pythonModuleName = regexp.MustCompile(`^[\pL_][\pL\d_]*(\.[\pL_][\pL\d_]*)*$`)

func loadPython(j *job) (*pythonModule, error) {
	p := &pythonModule{job: j, importRoot: filepath.Dir(j.path)}
	for exists(filepath.Join(p.importRoot, "__init__.py")) && p.importRoot != filepath.Dir(p.importRoot) {
		p.importRoot = filepath.Dir(p.importRoot)
	}
	p.root = cmp.Or(above(p.importRoot, "pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements.txt", ".git"), p.importRoot)
	if p.importRoot == filepath.Dir(j.path) && p.importRoot != p.root && filepath.Base(p.importRoot) != "src" {
		// A package needs no __init__.py.
		if p.importRoot = p.root; strings.HasPrefix(from(p.root, j.path), "src/") {
			p.importRoot = filepath.Join(p.root, "src")
		}
	}
	p.module = strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(from(p.importRoot, j.path), ".py"), "/__init__"), "/", ".")
	if !pythonModuleName.MatchString(p.module) {
		return nil, fmt.Errorf("%s cannot be imported, as %q is no module name; rename the file or its folder", j.File, p.module)
	}
	p.interpreter = p.findInterpreter()
	p.place()
	files, err := fs.Glob(embedded, "probe/*.py")
	for _, name := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(j.scratch, path.Base(name)), asset(name), 0o600))
	}
	return p, err
}

// findInterpreter prefers an active environment, and then one in the project.
func (p *pythonModule) findInterpreter() string {
	if proc.Getenv(p.Env, "VIRTUAL_ENV") == "" {
		for _, program := range []string{".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe"} {
			if program = filepath.Join(p.root, program); exists(program) {
				return program
			}
		}
	}
	if _, err := proc.LookPath("python3", p.root, p.Env); err != nil {
		return "python"
	}
	return "python3"
}

func (p *pythonModule) place() {
	dir := filepath.Dir(p.path)
	for _, folder := range []string{"test", "tests"} {
		if info, err := os.Stat(filepath.Join(p.root, folder)); err == nil && info.IsDir() {
			dir = filepath.Join(p.root, folder)
		}
	}
	name := slices.Concat([]string{"test"}, words(path.Ext("."+p.module)), words(p.function.FullName()), []string{p.style + ".py"})
	p.file = testFile{path: filepath.Join(dir, strings.Join(slices.Compact(name), "_")), dir: p.root}
	p.file.args = []string{p.interpreter, "-m", "pytest", from(p.root, p.file.path)}
	p.file.contained = []string{"-o", "cache_dir=" + filepath.Join(p.scratch, "pytest")}
	if p.importRoot != p.root {
		p.file.env = []string{p.searchPath(from(p.root, p.importRoot))}
	}
}

func (p *pythonModule) searchPath(first string) string {
	return "PYTHONPATH=" + strings.Join(append([]string{first}, filepath.SplitList(proc.Getenv(p.Env, "PYTHONPATH"))...), string(filepath.ListSeparator))
}

func (p *pythonModule) script(name string, args ...string) proc.Command {
	env := []string{p.searchPath(p.importRoot), "DTPLAN_ROOT=" + p.root, "PYTHONHASHSEED=0"}
	return p.command(p.root, env, append([]string{p.interpreter, filepath.Join(p.scratch, name)}, args...)...)
}

// ask runs one of the scripts that import the module and describe the function.
func (p *pythonModule) ask(ctx context.Context, script string, answer any) error {
	p.logf("importing %s", p.module)
	output := filepath.Join(p.scratch, "described.json")
	failure := fmt.Sprintf("%s cannot be loaded by %s; activate the environment that the project's tests run in", p.where(), p.interpreter)
	if err := mustRun(ctx, failure, p.confined(p.script(script, p.module, p.function.FullName(), output))); err != nil {
		return fmt.Errorf("%w%s", err, p.blockedNote())
	}
	return readJSON(output, answer)
}

func readJSON(file string, into any) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

func (p *pythonModule) probeScript(text string) (proc.Command, error) {
	return p.script("dtplan_main.py"), os.WriteFile(filepath.Join(p.scratch, "dtplan_main.py"), []byte(text), 0o600)
}

var pythonStandard = strings.Fields("asyncio collections datetime decimal fractions ipaddress json pathlib re urllib uuid")

// importLines groups and merges import statements as isort does: the standard library, others, the project.
func (p *pythonModule) importLines(statements []string) string {
	var groups [3][]string
	slices.SortFunc(statements, func(a, b string) int { return cmp.Or(cmp.Compare(b[0], a[0]), cmp.Compare(a, b)) })
	for _, statement := range slices.Compact(statements) {
		module, _, _ := strings.Cut(strings.Fields(statement)[1], ".")
		group := &groups[1]
		if slices.Contains(pythonStandard, module) {
			group = &groups[0]
		} else if exists(filepath.Join(p.importRoot, module)) || exists(filepath.Join(p.importRoot, module+".py")) {
			group = &groups[2]
		}
		start, name, named := strings.Cut(statement, " import ")
		if last := len(*group) - 1; named && last >= 0 && strings.HasPrefix((*group)[last], start+" import ") {
			(*group)[last] += ", " + name
		} else {
			*group = append(*group, statement)
		}
	}
	var blocks []string
	for _, group := range groups {
		if len(group) > 0 {
			blocks = append(blocks, strings.Join(group, "\n"))
		}
	}
	return strings.Join(blocks, "\n\n")
}
