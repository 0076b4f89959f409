package main

import "github.com/spf13/cobra"

var commands = []func(*console) *cobra.Command{
	explainCommand,
	planCommand,
	confirmCommand,
	serveCommand,
	traceCommand,
	initCommand,
	actionCommand,
	chaosCommand,
	checkCommand,
	scaffoldCommand,
	versionCommand,
}
