package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// planLimit stops one stuck plan from holding up a run. The slowest listed commit takes a few seconds.
const planLimit = 5 * time.Minute

// clones is a folder with a clone, bare or not, at OWNER+NAME for each project.
type clones string

func (c *clones) flag(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(c), "clones", "clones", "the `FOLDER` with a clone at OWNER+NAME for each project")
}

func (c clones) of(repo string) string {
	return filepath.Join(string(c), strings.Replace(repo, "/", "+", 1))
}

func (c clones) require(repos []string) error {
	var missing []string
	for _, repo := range slices.Compact(slices.Sorted(slices.Values(repos))) {
		if _, err := os.Stat(c.of(repo)); err != nil {
			missing = append(missing, fmt.Sprintf("\n  git clone --bare https://github.com/%s %s", repo, c.of(repo)))
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("clones are missing; name their folder with --clones, or get them:%s", strings.Join(missing, ""))
	}
	return nil
}

// A planner is a dtplan binary of any version, and the commits to give it.
type planner struct {
	binary         string
	clones         clones
	language, repo string
}

func (p *planner) flags(cmd *cobra.Command) {
	p.clones.flag(cmd)
	cmd.Flags().StringVar(&p.binary, "dtplan", "dtplan", "the `PROGRAM` to measure")
	cmd.Flags().StringVar(&p.language, "language", "", "take only the commits in `LANGUAGE`")
	cmd.Flags().StringVar(&p.repo, "repo", "", "take only the projects whose OWNER/NAME holds `TEXT`")
}

// commits reads the lists, and checks that all is there to plan them.
func (p *planner) commits(names []string) ([]commit, error) {
	all, err := readLists(names)
	if err != nil {
		return nil, err
	}
	var chosen []commit
	var repos []string
	for _, c := range all {
		if strings.Contains(c.Repo, p.repo) && (p.language == "" || p.language == c.Language) {
			chosen, repos = append(chosen, c), append(repos, c.Repo)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("none of the %d listed commits fits --language %q and --repo %q", len(all), p.language, p.repo)
	}
	if _, err := exec.LookPath(p.binary); err != nil {
		return nil, fmt.Errorf("--dtplan: %w; build it with: go build ./cmd/dtplan", err)
	}
	return chosen, p.clones.require(repos)
}

// plan returns what dtplan plan prints for a commit, and the CPU time that it took.
func (p *planner) plan(ctx context.Context, c commit, flags ...string) ([]byte, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, planLimit)
	defer cancel()
	args := []string{"plan", "-C", p.clones.of(c.Repo), "--base", c.ID + "^", "--head", c.ID}
	cmd := exec.CommandContext(ctx, p.binary, append(args, flags...)...)
	// A model that the shell happens to name would be paid for every commit.
	cmd.Env = append(os.Environ(), "DTPLAN_MODEL=")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, 0, fmt.Errorf("%w: %.300s", err, strings.TrimSpace(stderr.String()))
	}
	return out, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}
