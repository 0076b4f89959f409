package skeleton

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var scriptDialect = dialect{
	languages: []syntax.Language{syntax.JavaScript, syntax.TypeScript}, templates: "script", comment: "//",
	place: placeScript, command: scriptCommand, fill: fillScript, stub: scriptStub, finish: finishScript,
}

var (
	scriptCase = regexp.MustCompile(`(?:(?:^|/)(test_)[^/]*|([._-](?:test|spec)))(\.[cm]?[jt]s)x?$`)
	// scriptInTests is how mocha and node:test find cases that have no mark in their names.
	scriptInTests = regexp.MustCompile(`(?:^|/)(?:tests?|__tests__)/[^/.]+\.[cm]?[jt]s$`)
	// scriptRunner finds a runner in package.json, as a dependency or in a script.
	scriptRunner  = regexp.MustCompile(`"test"\s*:\s*"[^"]*\b(vitest|jest|mocha)\b|"(vitest|jest|mocha)"\s*:`)
	scriptESM     = regexp.MustCompile(`(?m)^(import|export)\b`)
	scriptImport  = regexp.MustCompile(`from ['"]\.[^'"]*?(\.[cm]?[jt]s)?['"]`)
	scriptNodeESM = regexp.MustCompile(`(?i)"module(Resolution)?"\s*:\s*"node(next|1[6-9]|2\d)|@tsconfig/node`)
	scriptHelper  = regexp.MustCompile(`(?ms)^HELPER (\w+)\(.*?^}\n`)
	scriptHidden  = regexp.MustCompile(`^\s*(private|protected)\b`)
)

func placeScript(d *draft, name []string) {
	root, _ := d.above(path.Dir(d.home.Path), "package.json")
	dir, extension := path.Dir(d.home.Path), strings.TrimSuffix(path.Ext(d.home.Path), "x")
	d.Name = strings.Join(name, "-")
	file := d.Name + ".test"
	d.near = d.nearestTest(root, scriptCase)
	if style := scriptCase.FindStringSubmatch(d.near); style != nil {
		if file, extension = d.Name+style[2], style[3]; style[1] != "" {
			file = style[1] + strings.Join(name, "_")
		}
		if inTestFolder(below(root, d.near)) {
			dir = path.Dir(d.near)
		}
	} else if d.near = d.nearestTest(root, scriptInTests); d.near != "" {
		dir, extension = path.Dir(d.near), path.Ext(d.near)
	}
	d.file = path.Join(dir, file+extension)

	manifests := d.textAbove(root, "package.json")
	runner := runnerIn(manifests)
	d.traits[runner], d.traits["typed"] = true, strings.HasSuffix(extension, "ts")
	d.traits["commonjs"] = !d.traits["typed"] && runner != "vitest" && extension != ".mjs" &&
		(extension == ".cjs" || !scriptESM.MatchString(d.text(cmp.Or(d.near, d.home.Path))) && !matches(`"type"\s*:\s*"%s"`, "module", d.text(path.Join(root, "package.json"))))
	switch {
	case runner == "vitest":
		d.guesses["runner"] = `import { it } from "vitest";`
	case runner == "node" && d.traits["commonjs"]:
		d.guesses["runner"] = `const { it } = require("node:test");`
	case runner == "node":
		d.guesses["runner"] = `import { it } from "node:test";`
	case runner == "jest" && d.traits["typed"] && !strings.Contains(manifests, `"@types/jest"`):
		d.guesses["runner"] = `import { it } from "@jest/globals";`
	case d.traits["typed"] && d.Check() == "":
		// Without this, the file's names would be global.
		d.guesses["runner"] = "export {};"
	}
}

func runnerIn(manifests string) string {
	if found := scriptRunner.FindStringSubmatch(manifests); found != nil {
		return found[1] + found[2]
	}
	return "node"
}

func scriptCommand(s *subject, file string, _ ...string) string {
	root, _ := s.above(path.Dir(file), "package.json")
	command := map[string]string{"jest": "npx jest --verbose", "vitest": "npx vitest run --reporter=verbose", "mocha": "npx mocha", "node": "node --test"}
	return within(root, command[runnerIn(s.textAbove(root, "package.json"))]+" "+shellPath(below(root, file)))
}

func scriptStub(parameters []string) string {
	text := "TODO"
	for _, name := range parameters {
		text += " ${" + name + "}"
	}
	if len(parameters) == 0 {
		return `throw new Error("TODO");`
	}
	return "throw new Error(`" + text + "`);"
}

// finishScript drops the helpers that the test does not call, which a strict compiler would refuse.
func finishScript(d *draft, text string) (string, error) {
	code := codeOnly(text, "//")
	return scriptHelper.ReplaceAllStringFunc(text, func(helper string) string {
		if strings.Count(code, scriptHelper.FindStringSubmatch(helper)[1]+"(") < 2 {
			return ""
		}
		return "function" + strings.TrimPrefix(helper, "HELPER")
	}), nil
}
