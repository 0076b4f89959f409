package setup

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/textfile"
	"github.com/org/dtplan-action/internal/vendored"
)

// testJob is a job of a new test workflow.
type testJob struct {
	// Dir holds the project, and RunIn is where its test command runs.
	ID, Dir, RunIn string
	// Setup is the action that installs the toolchain, if the runner lacks it.
	Setup, VersionInput, Version string
	Install                      []string
	Run                          string
}

// language is known by the files at the top of a project.
type language struct {
	name      string
	manifests []string
	// job has no Run where dtplan cannot trace the project's tests.
	job func(folder) testJob
}

var languages = []language{
	{"Go", []string{"go.mod"}, goJob},
	{"Python", []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini"}, pythonJob},
	{"JavaScript", []string{"package.json"}, nodeJob},
	{"Rust", []string{"Cargo.toml"}, func(folder) testJob { return testJob{Run: "cargo test --workspace --no-fail-fast"} }},
	{"Java", []string{"pom.xml", "build.gradle", "build.gradle.kts"}, func(folder) testJob { return testJob{} }},
}

const (
	deepestProject = 3
	largestFile    = 4 << 20
)

// Names go into a workflow, where ${{ would be evaluated.
var (
	ordinaryName = regexp.MustCompile(`^[\pL\pN][\pL\pN ._@+-]*$`)
	notProjects  = []string{"fixtures", "example", "examples", "doc", "docs", "target", "tools"}
	notInID      = regexp.MustCompile(`[^a-z0-9]+`)
)

// detect finds the outermost projects of each language.
func detect(tree fs.FS, settings config.Config) (names []string, jobs []testJob) {
	for _, lang := range languages {
		found := folder{tree, "."}.projects(lang, deepestProject)
		if len(found) > 0 {
			names = append(names, lang.name)
		}
		for _, project := range found {
			job := lang.job(project)
			if job.Run == "" {
				continue
			}
			job.Dir, job.RunIn = project.dir, project.dir
			if own := settings.TestCommand(project.dir); own != "" {
				job.Run, job.RunIn = own, "."
			}
			job.ID = unusedID(strings.Trim(notInID.ReplaceAllString(strings.ToLower(lang.name+"-"+project.dir), "-"), "-"),
				func(id string) bool { return slices.ContainsFunc(jobs, func(j testJob) bool { return j.ID == id }) })
			jobs = append(jobs, job)
		}
	}
	return names, jobs
}

func unusedID(wanted string, taken func(string) bool) string {
	id := wanted
	for n := 2; taken(id); n++ {
		id = fmt.Sprint(wanted, "-", n)
	}
	return id
}

// folder is one folder of the repository. What cannot be read in it counts as absent.
type folder struct {
	tree fs.FS
	dir  string
}

func (f folder) projects(lang language, depth int) (found []folder) {
	if slices.ContainsFunc(lang.manifests, f.has) {
		return []folder{f}
	}
	entries, _ := fs.ReadDir(f.tree, f.dir)
	for _, entry := range entries {
		if depth > 0 && entry.IsDir() && ordinaryName.MatchString(entry.Name()) && !vendored.Folder(entry.Name()) && !slices.Contains(notProjects, entry.Name()) {
			found = append(found, folder{f.tree, path.Join(f.dir, entry.Name())}.projects(lang, depth-1)...)
		}
	}
	return found
}

func (f folder) has(name string) bool {
	_, err := fs.Stat(f.tree, path.Join(f.dir, name))
	return err == nil
}

func (f folder) text(name string) string {
	file, err := f.tree.Open(path.Join(f.dir, name))
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := textfile.Read(file, largestFile)
	return string(text)
}

func goJob(f folder) testJob {
	return testJob{Setup: "actions/setup-go@v6", VersionInput: "go-version-file", Version: path.Join(f.dir, "go.mod"), Run: "go test ./..."}
}

var (
	installable  = regexp.MustCompile(`(?m)^\[(?:project|build-system)\]`)
	testExtra    = regexp.MustCompile(`(?ms)^\[project\.optional-dependencies\].*?^(tests?|testing|dev) *=`)
	testGroup    = regexp.MustCompile(`(?ms)^\[dependency-groups\].*?^(tests?|testing|dev) *=`)
	tableHeader  = regexp.MustCompile(`(?m)^\[`)
	requirements = []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt", "test-requirements.txt", "dev-requirements.txt"}
)

// inTable returns the key that a pattern finds, unless that lies in a later table of the TOML text.
func inTable(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil && len(tableHeader.FindAllString(match[0], 2)) == 1 {
		return match[1]
	}
	return ""
}

func pythonJob(f folder) testJob {
	job := testJob{Setup: "actions/setup-python@v6", VersionInput: "python-version", Version: "3.x", Run: "python -m pytest"}
	if f.has(".python-version") {
		job.VersionInput, job.Version = "python-version-file", path.Join(f.dir, ".python-version")
	}
	project := f.text("pyproject.toml")
	extra, group := inTable(testExtra, project), inTable(testGroup, project)
	loose, _ := fs.Glob(f.tree, path.Join(f.dir, "test_*.py"))
	switch {
	case !slices.ContainsFunc([]string{"tests", "test", "testing", "conftest.py", "pytest.ini"}, f.has) && len(loose) == 0 && !strings.Contains(project, "pytest"):
		return testJob{}
	case f.has("uv.lock"):
		job.Install, job.Run = []string{"pipx install uv", "uv sync --locked --all-extras --all-groups"}, "uv run --no-sync pytest"
	case f.has("poetry.lock"):
		job.Install, job.Run = []string{"pipx install poetry", "poetry install"}, "poetry run pytest"
	default:
		install := "pip install pytest"
		for _, name := range requirements {
			if f.has(name) {
				install += " -r " + name
			}
		}
		if group != "" {
			install += " --group " + group
		}
		if extra != "" {
			install += " -e '.[" + extra + "]'"
		} else if f.has("setup.py") || installable.MatchString(project) {
			install += " -e ."
		}
		job.Install = []string{install}
	}
	return job
}

func nodeJob(f folder) testJob {
	job := testJob{Setup: "actions/setup-node@v6", VersionInput: "node-version", Version: "lts/*"}
	if f.has(".nvmrc") {
		job.VersionInput, job.Version = "node-version-file", path.Join(f.dir, ".nvmrc")
	}
	var manifest struct{ Scripts, Dependencies, DevDependencies map[string]string }
	// Whatever could be read of it will do.
	_ = json.Unmarshal([]byte(f.text("package.json")), &manifest)
	uses := func(name string) bool {
		return cmp.Or(manifest.DevDependencies[name], manifest.Dependencies[name]) != "" || strings.Contains(manifest.Scripts["test"], name)
	}
	// Node.js comes without it from version 25 on.
	const corepack = "npm install --global corepack && corepack enable"
	manager, exec := "npm", "npx"
	switch {
	case f.has("pnpm-lock.yaml"):
		manager, exec, job.Install = "pnpm", "pnpm exec", []string{corepack, "pnpm install --frozen-lockfile"}
	case f.has("yarn.lock"):
		manager, exec, job.Install = "yarn", "yarn", []string{corepack, "yarn install --frozen-lockfile"}
	case f.has("package-lock.json"):
		job.Install = []string{"npm ci"}
	default:
		job.Install = []string{"npm install"}
	}
	switch {
	case !uses("vitest") && !uses("jest"):
	case manifest.Scripts["test"] != "":
		job.Run = manager + " test"
	case uses("vitest"):
		job.Run = exec + " vitest run"
	default:
		job.Run = exec + " jest"
	}
	return job
}
