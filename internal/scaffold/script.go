package scaffold

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/syntax"
)

// scriptProject is the npm package around a TypeScript file.
type scriptProject struct {
	*job
	root string
	// runner is "jest" or "vitest", and program its entry script.
	runner, program string
	// globals says that a test need not import test and expect.
	globals bool
	// extension ends a relative import.
	extension string
	file      testFile
}

// scriptImport brings the export As of a file into a test, as Name.
type scriptImport struct{ Name, As, File string }

var (
	scriptPrograms  = map[string]string{"vitest": "node_modules/vitest/vitest.mjs", "jest": "node_modules/jest/bin/jest.js"}
	scriptTestName  = regexp.MustCompile(`[.-](test|spec)\.tsx?$`)
	scriptTestDir   = regexp.MustCompile(`(^|/)(tests?|spec|__tests__)(/|$)`)
	importExtension = regexp.MustCompile(`from ['"]\.[^'"]*(\.[jt]s)['"]`)
	nodeResolution  = regexp.MustCompile(`(?i)"module(Resolution)?"\s*:\s*"node(next|1[6-9]|2)`)
)

func loadScript(j *job) (*scriptProject, error) {
	p := &scriptProject{job: j, root: above(filepath.Dir(j.path), "package.json")}
	if p.root == "" {
		return nil, fmt.Errorf("%s is in no npm package: there is no package.json above it", j.File)
	}
	manifest, _ := os.ReadFile(filepath.Join(p.root, "package.json"))
	for _, runner := range []string{"jest", "vitest"} {
		// In a workspace both may be installed, and the package's own manifest says which it uses.
		if dir := above(p.root, scriptPrograms[runner]); dir != "" && (p.runner == "" || strings.Contains(string(manifest), runner)) {
			p.runner, p.program = runner, filepath.Join(dir, scriptPrograms[runner])
		}
	}
	if p.runner == "" {
		return nil, fmt.Errorf("neither jest nor vitest is installed for %s; run npm install, or add one with npm install -D vitest", j.File)
	}
	p.globals = p.runner == "jest" && above(p.root, "node_modules/@types/jest") != ""
	p.place(string(manifest))
	return p, p.contain()
}

// contain keeps the runner from writing into the project, which confinement would refuse.
func (p *scriptProject) contain() error {
	if p.runner == "jest" {
		p.file.contained = []string{"--cacheDirectory", filepath.Join(p.scratch, "jest"), "--watchman=false", "--coverage=false", "--reporters=default"}
		return nil
	}
	p.file.contained = []string{"--no-cache", "--coverage.enabled=false", "--reporter=default"}
	// Vite compiles a configuration that is a module to a file beside it, so it is given one that stands in the scratch folder.
	for _, name := range []string{"vitest", "vite"} {
		for _, extension := range []string{"ts", "mts", "cts", "js", "mjs", "cjs"} {
			config := filepath.Join(p.root, name+".config."+extension)
			text, err := os.ReadFile(config)
			if err != nil {
				continue
			} else if strings.Contains(string(text), "module.exports") {
				return nil
			}
			standIn := filepath.Join(p.scratch, "vitest.config.mjs")
			p.file.contained = append(p.file.contained, "--root", p.root, "--config", standIn)
			return os.WriteFile(standIn, []byte("export { default } from "+quote(filepath.ToSlash(config))+";\n"), 0o600)
		}
	}
	return nil
}

// place follows the nearest test, since the runner may look only where that one is, and for names like its.
func (p *scriptProject) place(manifest string) {
	dir, ending, nearest := filepath.Dir(p.path), ".test.ts", ""
	distance := func(test string) int { return strings.Count(from(filepath.Dir(p.path), test), "/") }
	for _, source := range sourcesUnder(p.root, syntax.TypeScript) {
		if scriptTestName.MatchString(source) && (nearest == "" || distance(source) < distance(nearest)) {
			nearest, ending = source, strings.TrimSuffix(scriptTestName.FindString(source), "x")
		}
	}
	if nearest != "" && scriptTestDir.MatchString(from(p.root, filepath.Dir(nearest))) {
		dir = filepath.Dir(nearest)
	}
	example, _ := os.ReadFile(nearest)
	config, _ := os.ReadFile(filepath.Join(p.root, "tsconfig.json"))
	if match := importExtension.FindStringSubmatch(string(example) + p.source); match != nil {
		p.extension = match[1]
	} else if nodeResolution.Match(config) && strings.Contains(manifest, `"module"`) {
		p.extension = ".js"
	}
	stem, _, _ := strings.Cut(filepath.Base(p.path), ".")
	name := strings.Join(words(p.function.FullName()), "-")
	if !slices.Equal(words(stem), words(name)) {
		name = stem + "." + name
	}
	p.file = testFile{path: filepath.Join(dir, name+"."+p.style+ending), dir: p.root}
	p.file.args, p.file.shown = p.runs(p.file.path), []string{"npx", p.runner}
}

func (p *scriptProject) runs(test string) []string {
	flag := map[string]string{"jest": "--runTestsByPath", "vitest": "run"}[p.runner]
	return []string{"node", p.program, flag, from(p.root, test)}
}

// importLines imports what a test needs from its runner, and then from the project.
func (p *scriptProject) importLines(fromRunner string, imports []scriptImport) string {
	var lines []string
	if !p.globals {
		lines = append(lines, fmt.Sprintf("import { %s } from %q;", fromRunner, map[string]string{"jest": "@jest/globals", "vitest": "vitest"}[p.runner]))
	}
	slices.SortFunc(imports, func(a, b scriptImport) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Name, b.Name)) })
	var names []string
	imports = slices.Compact(imports)
	for i, item := range imports {
		specifier := quote(p.specifier(item.File))
		switch {
		case item.As == "default":
			lines = append(lines, "import "+item.Name+" from "+specifier+";")
		case item.As != item.Name:
			names = append(names, item.As+" as "+item.Name)
		default:
			names = append(names, item.Name)
		}
		if len(names) > 0 && (i == len(imports)-1 || imports[i+1].File != item.File) {
			lines, names = append(lines, "import { "+strings.Join(names, ", ")+" } from "+specifier+";"), nil
		}
	}
	return strings.Join(lines, "\n")
}

func (p *scriptProject) specifier(file string) string {
	specifier := from(filepath.Dir(p.file.path), filepath.FromSlash(file))
	if !strings.HasPrefix(specifier, "../") {
		specifier = "./" + specifier
	}
	extension := filepath.Ext(specifier)
	if extension == ".mts" || extension == ".cts" {
		return strings.TrimSuffix(specifier, "ts") + "js"
	}
	return strings.TrimSuffix(specifier, extension) + p.extension
}

// probeTest puts a test beside the one to be written, as a runner takes none from elsewhere. clear removes it.
func (p *scriptProject) probeTest(head, statement string) (command proc.Command, clear func(), err error) {
	file, err := os.CreateTemp(filepath.Dir(p.file.path), "dtplan-probe-*"+scriptTestName.FindString(p.file.path))
	if err != nil {
		return command, nil, err
	}
	defer file.Close()
	clear = func() { _ = os.Remove(file.Name()) }
	_, err = fmt.Fprintf(file, "// @ts-nocheck\nimport * as dtplanFs from \"fs\";\n%s\n%s\ntest(\"probe\", () => dtplanProbe(dtplanFs).%s, %d);\n",
		head, asset("probe/probe.cjs"), statement, toolLimit.Milliseconds())
	if err != nil {
		clear()
	}
	return p.command(p.root, nil, slices.Concat(p.runs(file.Name()), p.file.contained)...), clear, err
}
