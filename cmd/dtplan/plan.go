package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/git"
	"github.com/org/dtplan-action/internal/model"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// planner is one run of dtplan plan.
type planner struct {
	*console
	base, head, diff      string
	modelName, answer     string
	project, write, brief bool
	last                  int
	format                *format
	// model is nil unless one is to be asked.
	model *model.Client
	// repo is nil outside a repository, and outside then says why.
	repo    *git.Repo
	outside error
}

func planCommand(c *console) *cobra.Command {
	p := &planner{console: c}
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Find the promises that a change puts at stake, and plan tests for them",
		Long: `Find the promises that a change puts at stake, and plan tests for them.

With no flags, the change is everything on this branch, uncommitted files included.
The code is only read: nothing is built or run.

With --model or DTPLAN_MODEL, a language model reads the change too, and is sent what --brief prints.
DTPLAN_MODEL_URL and DTPLAN_MODEL_KEY give its address and key. With no model, nothing is sent anywhere.`,
		Example: `  dtplan plan                       this branch
  dtplan plan --write               the same, and save the plan and its skeletons
  dtplan plan --base v1.2 --head v1.3
  dtplan plan --model anthropic/NAME
  dtplan plan --brief >brief.txt    for a coding agent to answer
  dtplan plan --answer answer.json  plan with that answer
  git diff | dtplan plan --diff -
  dtplan plan --last 20             what the last 20 merged changes would have been told
  dtplan plan --project             the whole repository`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("plan takes no argument such as %q; name a commit with --base COMMIT^ --head COMMIT, a diff with --diff, or a folder with -C", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := noEmptyFlags(cmd, "base", "head", "diff", "model", "answer"); err != nil {
				return err
			}
			if cmd.Flag("last").Changed && (p.last < 1 || p.last > maxLast) {
				return badInput(fmt.Errorf("--last %d: give a number from 1 to %d", p.last, maxLast))
			}
			return p.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&p.base, "base", "", "plan what was done since `REV` (default: the merge base with the default branch)")
	flags.StringVar(&p.head, "head", "", "plan up to `REV` (default: the work tree)")
	flags.StringVar(&p.diff, "diff", "", "plan the unified diff in `FILE`, or - for standard input")
	flags.BoolVar(&p.project, "project", false, "plan the whole repository")
	flags.IntVar(&p.last, "last", 0, "show what the last `N` merged changes would have been told")
	flags.BoolVar(&p.write, "write", false, "save the plan and its skeletons; edited files are kept")
	flags.StringVar(&p.modelName, "model", "", "have the model `PROVIDER/NAME` read the change (default: $DTPLAN_MODEL)")
	flags.BoolVar(&p.brief, "brief", false, "print what a model would be sent, and stop")
	flags.StringVar(&p.answer, "answer", "", "plan with the answer to the brief in `FILE`, or - for standard input")
	p.format = formatFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("base", "diff", "project", "last")
	cmd.MarkFlagsMutuallyExclusive("head", "diff")
	cmd.MarkFlagsMutuallyExclusive("write", "last", "brief")
	cmd.MarkFlagsMutuallyExclusive("answer", "last")
	cmd.MarkFlagsMutuallyExclusive("answer", "model")
	return cmd
}

// noEmptyFlags catches a shell variable that was not set.
func noEmptyFlags(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return badInput(fmt.Errorf("--%s is empty; give it a value, or leave it out", name))
		}
	}
	return nil
}

func (p *planner) run(ctx context.Context) (err error) {
	// A variable left in the shell must not buy a thousand answers.
	if p.answer == "" && !p.brief && (p.last == 0 || p.modelName != "") {
		if p.model, err = p.openModel(p.modelName); err != nil {
			return err
		}
	}
	p.repo, p.outside = git.Open(ctx, ".")
	if p.repo != nil {
		defer p.repo.Close()
	}
	if p.write && p.repo != nil && p.repo.Root == "" {
		return badInput(errors.New("--write needs a work tree, and this repository is bare; use --format markdown"))
	}
	if p.last > 0 {
		return p.replay(ctx)
	}
	request, err := p.request(ctx)
	if err != nil {
		return badInput(err)
	}
	if request.Project {
		request.Progress = p.progress()
	}
	if p.answer != "" {
		if request.Answer, err = p.readAnswer(); err != nil {
			return badInput(err)
		}
	}
	if p.brief {
		return p.printBrief(ctx, request)
	}
	plan, err := p.read(ctx, request, p.subject(ctx))
	if err != nil {
		return err
	}
	if err := p.print(plan); err != nil || !p.write {
		return err
	}
	return badInput(p.save(plan))
}

func blameSettings(err error) error {
	if _, inSettings := errors.AsType[*config.Error](err); inSettings {
		return badInput(err)
	}
	return err
}

func (p *planner) print(plan *report.Plan) error {
	return p.format.print(p.stdout, views{
		report: plan,
		text: func() string {
			if p.write {
				return render.PlanText(plan, p.style()) + "\n"
			}
			return render.PlanText(plan, p.style()) + render.PlanHint(plan, p.style())
		},
		markdown: func() string { return render.PlanDocument(plan, render.Links{}) },
		comment: func() string {
			if plan.Quiet && plan.Scope == report.ScopeChange {
				fmt.Fprintln(p.stderr, "No comment is due; --format markdown prints the plan.")
				return ""
			}
			return render.PlanComment(plan, render.Links{})
		},
	})
}

const clearLine = "\r\x1b[K"

// progress redraws one line on a terminal. Elsewhere it writes a line for each quarter of a stage.
func (p *planner) progress() func(stage string, done, total int) {
	steps, format := 4, "%s: %d of %d\n"
	live := isTerminal(p.stderr)
	if live {
		steps, format = 100, clearLine+"%s: %d of %d"
	}
	lastStage, lastStep := "", 0
	return func(stage string, done, total int) {
		step := done * steps / max(total, 1)
		if stage == lastStage && step == lastStep {
			return
		}
		lastStage, lastStep = stage, step
		fmt.Fprintf(p.stderr, format, stage, done, total)
		if live && done == total {
			fmt.Fprint(p.stderr, clearLine)
		}
	}
}
