// Package all lists the test frameworks that can be traced.
package all

import (
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/cargo"
	"github.com/org/dtplan-action/internal/runner/golang"
	"github.com/org/dtplan-action/internal/runner/pytest"
	"github.com/org/dtplan-action/internal/runner/script"
)

// Runners are asked in this order whether a log, report or test name is theirs.
var Runners = []runner.Runner{
	golang.Runner,
	golang.Ginkgo,
	pytest.Runner,
	script.Jest,
	script.Vitest,
	cargo.Runner,
}
