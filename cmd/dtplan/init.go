package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/org/dtplan-action/internal/experiment"
	"github.com/org/dtplan-action/internal/model"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/setup"
)

func initCommand(c *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write the GitHub workflows that suit this repository",
		Long: `Write the GitHub workflows that suit this repository. No file is overwritten.

Where workflows run tests already, the lines to add to them go to standard output, as a patch.`,
		Example: `  dtplan init
  dtplan init | git apply
  dtplan init --model anthropic/NAME`,
		Args: cobra.NoArgs,
	}
	var options setup.Options
	cmd.Flags().BoolVar(&options.App, "app", false, "the GitHub App plans and posts here, so set up only the tests")
	cmd.Flags().StringVar(&options.Model, "model", "", "have the model `PROVIDER/NAME` read each pull request")
	cmd.Flags().StringVar(&options.ModelURL, "model-url", "", "the base `URL` of the model's API, if it is not the provider's own")
	cmd.MarkFlagsMutuallyExclusive("app", "model")
	cmd.RunE = func(*cobra.Command, []string) error {
		switch client, err := model.New(model.Settings{Name: options.Model, URL: options.ModelURL}, c.getenv); {
		case err != nil:
			return badInput(fmt.Errorf("--model: %w", err))
		case client == nil && options.ModelURL != "":
			return badInput(errors.New("--model-url needs --model, as in --model openai/NAME"))
		// GitHub would evaluate it.
		case strings.Contains(options.Model+options.ModelURL, "${{"):
			return badInput(errors.New("--model and --model-url take plain text; write an expression into the workflow yourself"))
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		// A link in the repository must not lead the new files out of it.
		root, err := os.OpenRoot(experiment.Root(dir))
		if err != nil {
			return badInput(err)
		}
		defer root.Close()
		proposal, err := setup.Propose(root.FS(), options)
		if err != nil {
			return badInput(err)
		}
		return badInput(carryOut(c, root, proposal))
	}
	return cmd
}

func carryOut(c *console, root *os.Root, proposal setup.Proposal) error {
	say := func(format string, args ...any) { fmt.Fprintln(c.stderr, render.LogText(fmt.Sprintf(format, args...))) }
	say("Languages: %s.", cmp.Or(strings.Join(proposal.Languages, ", "), "none found"))
	changed := proposal.Patch != ""
	for _, file := range proposal.Files {
		if err := createNew(root, file); errors.Is(err, fs.ErrExist) {
			say("Kept %s, which exists.", file.Path)
		} else if err != nil {
			return err
		} else {
			changed = true
			say("Wrote %s. It %s.", file.Path, file.Purpose)
		}
	}
	// What is left to do comes last, where a long patch does not push it off the screen.
	if _, err := fmt.Fprint(c.stdout, proposal.Patch); err != nil {
		return err
	}
	if proposal.Patch != "" && isTerminal(c.stdout) {
		say(`The patch above makes your test steps trace what fails. To apply it, run "dtplan init | git apply" in %s.`, root.Name())
	} else if proposal.Patch != "" {
		say(`The patch on standard output, for "git apply" in %s, makes your test steps trace what fails.`, root.Name())
	}
	for _, note := range proposal.Notes {
		say("%s", note)
	}
	if changed {
		say("Commit the workflows to the default branch.")
	}
	return nil
}

func createNew(root *os.Root, file setup.File) error {
	if err := root.MkdirAll(path.Dir(file.Path), 0o755); err != nil {
		// Not wrapped: a file in the folder's place is no workflow that exists.
		return fmt.Errorf("%s cannot be made a folder: %s", path.Dir(file.Path), err.Error())
	}
	out, err := root.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = out.WriteString(file.Text)
	if err = errors.Join(err, out.Close()); err != nil {
		// Half a workflow would be kept by the next run.
		return errors.Join(err, root.Remove(file.Path))
	}
	return nil
}
