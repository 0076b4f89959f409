package main

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/git"
)

// sampleDepth is how many of a project's latest merged changes a sample is drawn from.
const sampleDepth = 5000

// What counts as source is settled here and not by the planner, so that a change to the planner cannot change a sample.
var (
	languages = map[string]string{".go": "go", ".py": "python", ".js": "javascript", ".ts": "typescript", ".rs": "rust", ".java": "java"}
	notSource = regexp.MustCompile(`(^|/)(tests?|__tests__|testdata|e2e|examples?|docs?|website|bench(es|marks?)?|vendor)/|_test\.|\.(spec|test|config|pb|d)\.|(^|/)test_`)
)

type sampler struct {
	clones      clones
	seed, count int
	since       time.Time
	except      []string
}

func sampleCommand() *cobra.Command {
	var s sampler
	cmd := &cobra.Command{
		Use:   "sample OWNER/NAME...",
		Short: "Print a seeded list of merged changes that touch source and are in no list yet",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, repos []string) error {
			sample, err := s.draw(cmd.Context(), repos)
			if err != nil {
				return err
			}
			return writeRows(cmd.OutOrStdout(), sample)
		},
	}
	s.clones.flag(cmd)
	cmd.Flags().IntVar(&s.seed, "seed", 1, "the seed of the draw")
	cmd.Flags().IntVarP(&s.count, "count", "n", 100, "draw `N` commits, from each project in turn")
	cmd.Flags().TimeVar(&s.since, "since", time.Time{}, []string{time.DateOnly}, "draw only commits from the day `YYYY-MM-DD` on")
	cmd.Flags().StringSliceVar(&s.except, "except", nil, "leave out the commits of these `FILES` too")
	return cmd
}

func (s *sampler) draw(ctx context.Context, repos []string) ([]commit, error) {
	if err := s.clones.require(repos); err != nil {
		return nil, err
	}
	listed, err := readLists(append(listNames(), s.except...))
	if err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for _, c := range listed {
		taken[c.ID] = true
	}
	var decks []*deck
	for _, name := range slices.Compact(slices.Sorted(slices.Values(repos))) {
		repo, err := git.Open(ctx, s.clones.of(name))
		if err != nil {
			return nil, err
		}
		defer repo.Close()
		history, err := repo.History(ctx, "HEAD", sampleDepth)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		history = slices.DeleteFunc(history, func(c git.Commit) bool { return c.Parent == "" || taken[c.ID] || c.Time.Before(s.since) })
		shuffle(history, s.seed, func(c git.Commit) string { return c.ID })
		decks = append(decks, &deck{name, repo, history})
	}
	shuffle(decks, s.seed, func(d *deck) string { return d.name })

	var sample []commit
	for len(sample) < s.count {
		if len(decks) == 0 {
			return nil, fmt.Errorf("only %d commits fit; lower --count, or give more projects or an earlier --since", len(sample))
		}
		next := decks[0]
		decks = decks[1:]
		c, found, err := next.deal(ctx)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", next.name, err)
		}
		if found {
			sample, decks = append(sample, c), append(decks, next)
		}
	}
	return sample, nil
}

// A deck holds the commits of one project that are still to be drawn.
type deck struct {
	name    string
	repo    *git.Repo
	commits []git.Commit
}

// deal draws until a commit touches source.
func (d *deck) deal(ctx context.Context) (commit, bool, error) {
	for len(d.commits) > 0 {
		c := d.commits[0]
		d.commits = d.commits[1:]
		files, err := d.repo.Changed(ctx, c.Parent, c.ID)
		if err != nil {
			return commit{}, false, err
		}
		if language := mainLanguage(files); language != "" {
			return commit{Repo: d.name, ID: c.ID, Language: language, Label: ordinary}, true, nil
		}
	}
	return commit{}, false, nil
}

// mainLanguage returns the language of the most source files, or nothing if there are none.
func mainLanguage(files []string) string {
	counts, most := map[string]int{}, ""
	for _, file := range files {
		language := languages[path.Ext(file)]
		if language == "" || notSource.MatchString(file) {
			continue
		}
		if counts[language]++; counts[language] > counts[most] {
			most = language
		}
	}
	return most
}
