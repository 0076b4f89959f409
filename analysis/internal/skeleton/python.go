package skeleton

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var pythonDialect = dialect{
	languages: []syntax.Language{syntax.Python}, templates: "python", comment: "#",
	place: placePython, command: pythonCommand, fill: fillPython, fillOutline: fillPythonOutline,
	stub: func([]string) string { return "raise NotImplementedError" },
	finish: func(_ *draft, text string) (string, error) {
		return withImports(text, "#", "import %s", `[^.\w]%s\.`, pythonStandard), nil
	},
}

var (
	pythonStandard = strings.Fields("asyncio contextlib copy itertools json os random shutil signal sys threading time")
	pythonCase     = regexp.MustCompile(`(^|/)test_[^/]*\.py$|_test\.py$`)
	pythonModule   = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)
	pythonKeyword  = regexp.MustCompile(`(^|\.)(and|as|assert|async|await|break|class|continue|def|del|elif|else|except|finally|for|from|` +
		`global|if|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield|None|True|False)(\.|$)`)
	pythonOptional = regexp.MustCompile(`^Optional\[(.*)\]$|^(.*?) ?\| ?None$`)
)

var pythonManifests = []string{"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini"}

func (s *subject) pythonRoot() string {
	root, _ := s.above(path.Dir(s.home.Path), pythonManifests...)
	return root
}

func placePython(d *draft, name []string) {
	root, stem := d.pythonRoot(), strings.Join(name, "_")
	d.Name = "test_" + stem
	dir, file := path.Join(root, "tests"), d.Name+".py"
	if near := d.nearestTest(root, pythonCase); near != "" {
		if dir = path.Dir(near); !strings.HasPrefix(path.Base(near), "test_") {
			file = stem + "_test.py"
		}
	}
	d.file = path.Join(dir, file)
}

func pythonCommand(s *subject, file string, _ ...string) string {
	root, _ := s.above(path.Dir(file), pythonManifests...)
	return within(root, "python -m pytest -rs "+shellPath(below(root, file)))
}

type pythonPhrasing struct {
	*draft
	// imports is the statement that binds the name module, or empty if the file cannot be imported by name.
	imports string
}

func fillPython(d *draft) {
	p := pythonPhrasing{draft: d}
	if module := d.pythonModuleName(); pythonModule.MatchString(module) && !pythonKeyword.MatchString(module) {
		p.imports = "import " + module + " as module\n"
	}
	d.guess(p)
	if strings.Contains("\n"+d.guesses["build"], "\nsut =") && !d.usesSut() {
		d.guesses["build"] += "  # noqa: F841"
	}
}

func (s *subject) pythonModuleName() string {
	top := path.Dir(s.home.Path)
	for top != "." && s.exists(path.Join(top, "__init__.py")) {
		top = path.Dir(top)
	}
	// What is left between the project and the package is a namespace package, unless it only holds sources.
	if root := s.pythonRoot(); strings.HasPrefix(top, root+"/") || root == "." {
		if top = root; strings.HasPrefix(below(root, s.home.Path), "src/") && !s.exists(path.Join(root, "src/__init__.py")) {
			top = path.Join(root, "src")
		}
	}
	name := strings.TrimSuffix(strings.TrimSuffix(below(top, s.home.Path), path.Ext(s.home.Path)), "/__init__")
	return strings.ReplaceAll(name, "/", ".")
}

func (p pythonPhrasing) build() string {
	restarts := p.family.name == crashRecovery && !p.traits["files"]
	if p.fn.Owner == "" && restarts && p.imports != "" {
		return p.imports + "return module"
	} else if p.fn.Owner == "" {
		return strings.TrimSpace(p.imports)
	}
	if fixture := p.fixture(); fixture != "" {
		p.guesses["fixture"] = fixture
		return "sut = " + fixture
	}
	var arguments []string
	if all := p.constructors(); len(all) > 0 {
		for _, v := range inputs(all[0]) {
			arguments = append(arguments, v.Name+"="+p.setting(v))
		}
	}
	made := snippet{before: p.imports, broken: p.imports == ""}
	target := map[bool]string{true: "return", false: "sut ="}[restarts]
	return made.in("#", fmt.Sprintf("%s module.%s(%s)", target, p.fn.Owner, strings.Join(arguments, ", ")))
}

// fixture names a pytest fixture that yields the owner, for the families that need only one and put no hook in it.
func (p pythonPhrasing) fixture() string {
	if !slices.Contains([]string{concurrentCallers, staleCache, twoTenants}, p.family.name) {
		return ""
	}
	return p.sharedFixture(p.yieldsOwner)
}

var pythonOurs = regexp.MustCompile(`^(rng|record|wait|call|stall|count|caller|read|write|remove|errors|ids|owners|key|tenant|reader|owner|values|thread|spawn|attempt)$`)

func (p pythonPhrasing) yieldsOwner(fn *syntax.Func) bool {
	if fn.Owner != "" || fn.Async || pythonOurs.MatchString(fn.Name) || slices.Contains(pythonStandard, fn.Name) ||
		!slices.ContainsFunc(fn.Attributes, func(a string) bool { return a == "pytest.fixture" || a == "pytest.fixture()" }) {
		return false
	}
	for n := range fn.Body().All() {
		if value := n.Kid(0); n.Is(syntax.Return) || n.Text == "yield" {
			if value.Is(syntax.Call) && value.Last() == p.fn.Owner || value.Is(syntax.New) && value.Text == p.fn.Owner {
				return true
			}
		}
	}
	return false
}

func (p pythonPhrasing) setting(v syntax.Var) string {
	switch {
	case p.traits["files"] && folderName.MatchString(v.Name):
		return "folder"
	case p.traits["files"] && pathName.MatchString(v.Name):
		return `folder / "data"`
	case p.family.name == leaseExpiry && clockName.MatchString(v.Name):
		return "now"
	case p.family.name == leaseExpiry && ttlName.MatchString(v.Name):
		return "ttl"
	case v.Type == "" && !amountName.MatchString(v.Name):
		return "None"
	}
	return pythonValue(v, "8")
}

func pythonValue(v syntax.Var, number string) string {
	switch kind := pythonOptional.ReplaceAllString(v.Type, "$1$2"); {
	case kind == "int" || kind == "float" || kind == "" && amountName.MatchString(v.Name):
		return number
	case kind == "str" || kind == "" || kind == "Any" || kind == "object":
		return quoteOr(number, "str(%s)")
	case kind == "bytes":
		return quoteOr(number, "str(%s)") + ".encode()"
	case kind == "bool":
		return "False"
	}
	return "None"
}

func (p pythonPhrasing) call(fn *syntax.Func, number func(string) string) snippet {
	var arguments []string
	for _, v := range inputs(fn) {
		arguments = append(arguments, v.Name+"="+pythonValue(v, number(v.Name)))
	}
	receiver := "sut"
	if fn.Owner == "" && (p.family.name != crashRecovery || p.traits["files"]) {
		receiver = "module"
	}
	call := snippet{text: receiver + "." + fn.Name, broken: fn.Owner != p.fn.Owner || p.imports == ""}
	if !slices.Contains(fn.Attributes, "property") {
		call.text += "(" + strings.Join(arguments, ", ") + ")"
	}
	if fn.Async {
		call.text, p.traits["async"] = "wait("+call.text+")", true
	}
	return call
}

func (pythonPhrasing) act(_ *syntax.Func, call snippet) string {
	return call.in("#", call.text)
}

func (pythonPhrasing) give(fn *syntax.Func, call snippet, as shape) string {
	if as == asList && (len(fn.Results) == 0 || !listType.MatchString(fn.Results[0].Type)) {
		call.text = "[" + call.text + "]"
	}
	return call.in("#", "return "+call.text)
}
