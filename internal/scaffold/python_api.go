package scaffold

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
)

type pythonAPI struct {
	*pythonModule
	// Holder names the application or router in the module, and Kind is its class.
	Holder, Kind string
	Route        endpoint
}

func newPythonAPI(ctx context.Context, j *job) (apiWriter, error) {
	p, err := loadPython(j)
	if err != nil {
		return nil, err
	}
	a := &pythonAPI{pythonModule: p}
	if err := p.ask(ctx, "dtplan_route.py", a); err != nil {
		return nil, err
	}
	if a.Holder == "" {
		return nil, fmt.Errorf("%s has no route on a Flask, FastAPI or Starlette application, blueprint or router that its module can see; "+
			"name a handler that has", j.where())
	}
	a.Route.readHandler(j.function)
	return a, nil
}

func (a *pythonAPI) endpoint() (*endpoint, testFile) { return &a.Route, a.file }

// client returns the statements that make a test client, and their imports.
func (a *pythonAPI) client() (setUp, imports []string) {
	imports = []string{"from " + a.module + " import " + a.Holder}
	app := a.Holder
	if a.Kind == "Blueprint" || a.Kind == "APIRouter" {
		app = unique(map[string]bool{a.Holder: true}, "app")
	}
	switch a.Kind {
	case "Blueprint":
		setUp = []string{app + " = Flask(" + quote(a.module) + ")", app + ".register_blueprint(" + a.Holder + ")"}
		imports = append(imports, "from flask import Flask")
		fallthrough
	case "Flask":
		return append(setUp, app+".testing = True", "client = "+app+".test_client()"), imports
	case "APIRouter":
		setUp = []string{app + " = FastAPI()", app + ".include_router(" + a.Holder + ")"}
		imports = append(imports, "from fastapi import FastAPI")
	}
	library := map[bool]string{true: "starlette", false: "fastapi"}[a.Kind == "Starlette"]
	return append(setUp, "client = TestClient("+app+", follow_redirects=False)"), append(imports, "from "+library+".testclient import TestClient")
}

func (a *pythonAPI) send(r httpRequest) string {
	arguments := []string{quote(r.URL)}
	var headers []string
	for _, h := range r.Headers {
		if !r.JSON || h[0] != "Content-Type" {
			headers = append(headers, withColon(quote(h[0]), quote(h[1])))
		}
	}
	switch {
	case r.JSON:
		arguments = append(arguments, "json="+pythonJSON(r.Body))
	case r.Body != "":
		arguments = append(arguments, map[bool]string{true: "data=", false: "content="}[a.flask()]+quote(r.Body))
	}
	if len(headers) > 0 {
		arguments = append(arguments, "headers={"+strings.Join(headers, ", ")+"}")
	}
	if r.Method == "DELETE" && r.Body != "" && !a.flask() {
		// httpx's delete takes no body.
		return `client.request("DELETE", ` + strings.Join(arguments, ", ") + ")"
	}
	return "client." + strings.ToLower(r.Method) + "(" + strings.Join(arguments, ", ") + ")"
}

func (a *pythonAPI) flask() bool { return a.Kind == "Flask" || a.Kind == "Blueprint" }

func pythonJSON(compact string) string {
	return spellJSON(compact, map[string]string{"true": "True", "false": "False", "null": "None"})
}

func (a *pythonAPI) probe(_ context.Context, r httpRequest) (proc.Command, func(), error) {
	setUp, imports := a.client()
	lines := slices.Concat(imports, []string{"import dtplan_probe"}, setUp, []string{"dtplan_probe.serve(lambda: " + a.send(r) + ")\n"})
	command, err := a.probeScript(strings.Join(lines, "\n"))
	return command, func() {}, err
}

func (a *pythonAPI) test(r httpRequest, want expectation) (string, error) {
	setUp, imports := a.client()
	if want.Skip != "" {
		imports = append(imports, "import pytest")
	}
	return fill("python-api.tmpl", map[string]any{
		"Imports": a.importLines(imports), "Function": a.function.FullName(), "Test": strings.Join(words(a.function.FullName()), "_"),
		"SetUp": setUp, "Send": a.send(r), "Want": want, "JSON": pythonJSON(want.JSON),
		"Body": map[bool]string{true: "response.get_json(force=True)", false: "response.json()"}[a.flask()],
	}), nil
}
