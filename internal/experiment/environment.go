package experiment

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/proc"
	"github.com/org/dtplan-action/internal/runner"
)

// TestEnv returns the environment for tests, without GitHub's tokens and the model's key. They add nothing to a step's
// outputs or summary, or to later steps.
func TestEnv(env []string) []string {
	env = slices.Clone(env)
	for i, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains([]string{"GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"}, name) {
			env[i] = name + "=" + os.DevNull
		}
	}
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return slices.Contains([]string{"GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "INPUT_GITHUB-TOKEN", "INPUT_GITHUB_TOKEN",
			"ACTIONS_RUNTIME_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "DTPLAN_MODEL_KEY"}, name)
	})
}

// Reset runs the user's shell line that resets state outside the copy, if there is one.
func Reset(ctx context.Context, line string, target runner.Target) error {
	if line == "" {
		return nil
	}
	ran, err := proc.Run(ctx, proc.Command{Args: proc.Shell(line), Dir: target.Root, Env: target.Env, Keep: 4096, Spare: true, Gently: true})
	if err == nil && ran.Status != 0 {
		err = fmt.Errorf("exit status %d: %s", ran.Status, ran.Output)
	}
	if err != nil {
		return fmt.Errorf("the reset command failed: %w", err)
	}
	return nil
}
