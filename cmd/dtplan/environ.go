package main

import (
	"cmp"
	"os"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/redact"
)

// withheld holds, as NAME=VALUE, the variables that were taken out of the environment so that no child inherits them.
var withheld []string

func withhold(names ...string) {
	for _, name := range names {
		if value, set := os.LookupEnv(name); set && os.Unsetenv(name) == nil {
			withheld = append(withheld, name+"="+value)
		}
	}
}

// environ is the environment that dtplan was started with.
func environ() []string { return append(os.Environ(), withheld...) }

func getenv(name string) string { return cmp.Or(os.Getenv(name), proc.Getenv(withheld, name)) }

func secrets() *redact.Secrets { return redact.New(environ()) }
