package main

import (
	"strconv"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/org/dtplan-action/internal/model/modeltest"
)

type modelOfScript struct{}

// startModel implements "model FILE...": a model at DTPLAN_MODEL_URL answers with these files in turn.
func startModel(ts *testscript.TestScript, _ bool, files []string) {
	var turns []modeltest.Turn
	for _, file := range files {
		turns = append(turns, modeltest.Turn{Text: ts.ReadFile(file)})
	}
	server := ts.Value(modelOfScript{}).(*modeltest.Server)
	server.Play(turns...)
	ts.Setenv("DTPLAN_MODEL_URL", server.URL)
}

// expectRequests implements "requests N FILE": the model has had N requests, and the last one starts with the file.
func expectRequests(ts *testscript.TestScript, _ bool, args []string) {
	requests, want := ts.Value(modelOfScript{}).(*modeltest.Server).Requests(), ts.ReadFile(args[1])
	if strconv.Itoa(len(requests)) != args[0] {
		ts.Fatalf("the model has had %d requests", len(requests))
	}
	if got := requests[len(requests)-1].Text; got[:min(len(got), len(want))] != want {
		ts.Fatalf("the model was sent:\n%s", got)
	}
}
