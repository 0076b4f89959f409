package script

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

// facts are what the plugin says of a piece of state.
type facts struct {
	Sort string `json:"sort"`
	// Path spells it in File, which is empty for a global.
	Path    string `json:"path"`
	File    string `json:"file"`
	Added   bool   `json:"added"`
	Empty   bool   `json:"empty"`
	Spy     bool   `json:"spy"`
	Behaves bool   `json:"behaves"`
}

var (
	firstName = regexp.MustCompile(`^[\w$]+`)
	nonWord   = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// restore undoes a polluter's changes after each test of its file, or builds shared test data anew before each.
func (s *suite) restore(d runner.Diagnosis) ([]runner.Patch, error) {
	changes := s.watcher.Described(d)
	if len(changes) == 0 {
		return nil, fmt.Errorf("the state that carries the failure was not found, so there is nothing to restore")
	}
	var names []string
	for _, change := range changes {
		names = append(names, "`"+change.Name+"`")
	}
	state := strings.Join(names, " and ")
	patches := s.mockOnce(d, changes)
	var blocker error
	for _, rebuilding := range []bool{false, true} {
		f, err := s.edit(d.Culprits[0])
		if err != nil {
			return nil, err
		}
		if err := s.restoreIn(f, changes, rebuilding); err != nil {
			if blocker == nil {
				blocker = err
			}
		} else if rebuilding {
			patches = append(patches, f.patch("build "+state+" anew for each test"))
		} else {
			patches = append(patches, f.patch("restore "+state+" in `afterEach`"))
		}
	}
	return patches, blocker
}

func (s *suite) restoreIn(f *file, changes []plugin.Event, rebuilding bool) error {
	var saved, body, rebuilt []string
	for _, change := range changes {
		var about facts
		if err := json.Unmarshal(change.Facts, &about); err != nil {
			return err
		}
		name := firstName.FindString(about.Path)
		if about.File != f.Path {
			name = about.File
		}
		if rebuilding && (slices.Contains(rebuilt, name) || about.File == f.Path && f.rebuild(name) || about.File != f.Path && f.reload(name)) {
			rebuilt = append(rebuilt, name)
			continue
		}
		save, undo := s.undo(f, change.Name, about)
		if undo == "" {
			return fmt.Errorf("no test can reach `%s` to restore it; export a function that resets it, or load its module anew for each test", change.Name)
		}
		if !slices.Contains(body, undo) {
			saved, body = append(saved, save...), append(body, undo)
		}
	}
	switch {
	case rebuilding && len(rebuilt) == 0:
		return fmt.Errorf("the state is not declared in `%s`", f.Path)
	case len(body) == 0:
		return nil
	}
	return f.addHook(saved, body)
}

// undo returns the statement that restores some state, with any that must save it first, or "" if there is none.
func (s *suite) undo(f *file, name string, about facts) (saved []string, statement string) {
	reach := f.reach(about)
	switch {
	case about.Spy:
		if strings.Contains(f.text, ".spyOn(") {
			return nil, f.use(f.mocks) + ".restoreAllMocks();"
		}
	case about.Sort == "mock" && about.Behaves && reach != "":
		return nil, reach + ".mockReset()" + f.firstBehaviour(reach) + ";"
	case about.Sort == "mock" && about.Behaves:
		return nil, f.use(f.mocks) + ".resetAllMocks();"
	case about.Sort == "mock":
		return nil, f.use(f.mocks) + ".clearAllMocks();"
	case about.Sort == "timers":
		return nil, f.use(f.mocks) + ".useRealTimers();"
	case about.Sort == "directory":
		return []string{"const originalCwd = process.cwd();"}, "process.chdir(originalCwd);"
	case about.Sort == "page":
		return nil, "document.body.innerHTML = '';"
	case about.Sort == "storage":
		return nil, "localStorage.clear();"
	case about.Sort == "env" && strings.Contains(f.text, "vi.stubEnv("):
		return nil, f.use("vi") + ".unstubAllEnvs();"
	case about.Sort == "file" && about.Added && !strings.ContainsAny(name, `<~'"\`):
		return nil, f.remove(plugin.Relative(s.target.Root, s.call.dir, path.Join(s.target.Root, name)))
	}
	if about.File == "" && strings.Contains(f.text, "vi.stubGlobal(") {
		return nil, f.use("vi") + ".unstubAllGlobals();"
	}
	if reset := s.ownReset(f, about); reset != "" {
		return nil, reset + "();"
	}
	return restoreByPath(reach, about)
}

func restoreByPath(reach string, about facts) (saved []string, statement string) {
	switch {
	case reach == "":
	case about.Sort == "array" && about.Empty:
		return nil, reach + ".length = 0;"
	case about.Sort == "collection" && about.Empty:
		return nil, reach + ".clear();"
	case about.Sort != "property" && about.Sort != "env":
	case about.Added && !strings.ContainsAny(reach, ".["):
		return nil, "delete globalThis." + reach + ";"
	case about.Added:
		return nil, "delete " + reach + ";"
	default:
		variable := "original"
		for _, word := range nonWord.Split(reach[strings.LastIndexAny(reach, ".[")+1:], -1) {
			if word == strings.ToUpper(word) {
				word = strings.ToLower(word)
			}
			variable += strings.ToUpper(word[:min(1, len(word))]) + word[min(1, len(word)):]
		}
		if !strings.ContainsAny(reach, ".[") {
			reach = "globalThis." + reach
		}
		return []string{"const " + variable + " = " + reach + ";"}, reach + " = " + variable + ";"
	}
	return nil, ""
}

func (f *file) remove(name string) string {
	const options = "', { recursive: true, force: true });"
	if f.atTop("fs") {
		return "fs.rmSync('" + name + options
	}
	return ""
}

// atTop reports whether the file binds a name outside any block, by import or declaration.
func (f *file) atTop(name string) bool {
	return name != "" && regexp.MustCompile(`(?m)^(?:import|const|let|var)\b[^=;()'"]*[\s{,]`+regexp.QuoteMeta(name)+`\b`).MatchString(f.text)
}

// reach returns how the file's top level spells some state, or "".
func (f *file) reach(about facts) string {
	if about.File == "" || f.atTop(firstName.FindString(about.Path)) {
		return about.Path
	}
	return f.through(about.File, about.Path)
}

// through spells a module's export by the name that the file has for the whole module.
func (f *file) through(module, export string) string {
	stem := regexp.QuoteMeta(strings.TrimSuffix(path.Base(module), path.Ext(module)))
	match := regexp.MustCompile(`(?m)^(?:const|import(?: \* as)?) ([\w$]+) (?:= require\(|from )['"][^'"]*\b` + stem + `(?:\.\w+)?['"]`).FindStringSubmatch(f.text)
	if match == nil || export == "" {
		return ""
	}
	return match[1] + "." + export
}

var resetFunction = regexp.MustCompile(`(?:function|const) (_*(?:reset|clear)[\w$]*)(?: = )?\(\)`)

// ownReset returns the module's own function that resets the state, if the file can call it.
func (s *suite) ownReset(f *file, about facts) string {
	module, err := plugin.ReadSource(s.target.Root, about.File)
	if err != nil || about.File == f.Path || about.Path == "" {
		return ""
	}
	for i, line := range module.Lines {
		match := resetFunction.FindStringSubmatch(line)
		if match != nil && strings.Contains(strings.Join(module.Lines[i:module.End(i)+1], "\n"), firstName.FindString(about.Path)) {
			return f.reach(facts{File: about.File, Path: match[1]})
		}
	}
	return ""
}
