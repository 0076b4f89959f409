package bot

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/render"
	"github.com/org/dtplan-action/internal/report"
)

// command is something that people can ask for in a comment.
type command struct {
	names []string
	run   func(context.Context, *Bot, *request) error
}

var commands = []command{
	{[]string{"/plan"}, planCommand},
	{[]string{"/trace", "/test-trace"}, traceCommand},
	{[]string{"/chaos-experiment"}, chaosCommand},
}

// request is one use of a command, and what has come of it.
type request struct {
	Outcome
	comment   github.Comment
	name      string
	arguments string
	settings  config.Config
	run       func(context.Context, *Bot, *request) error
}

// A command is a comment's first line. That keeps it out of quotes, code blocks and lists; four spaces start a code block.
var commandLine = regexp.MustCompile(`^\x{FEFF}?(?:[ \t]*\r?\n)* {0,3}(/[\w-]+)(?:[ \t\x{A0}]+([^\r\n]*))?(?:[\r\n]|<!--|$)`)

func parseCommand(body string) *request {
	match := commandLine.FindStringSubmatch(body)
	if match == nil {
		return nil
	}
	name := strings.ToLower(match[1])
	arguments, _, _ := strings.Cut(match[2], "<!--")
	for _, c := range commands {
		if slices.Contains(c.names, name) {
			return &request{name: name, arguments: strings.TrimSpace(arguments), run: c.run}
		}
	}
	return nil
}

func equalWords(arguments, word string) bool {
	return strings.EqualFold(strings.TrimPrefix(arguments, "--"), word)
}

// IsCommand reports whether an event is a person's new comment on a pull request that gives a command. Edits do not
// count, since maintainers can edit other people's comments.
func IsCommand(event github.Event) bool {
	return event.Name == "issue_comment" && event.Action == "created" && event.Number != 0 &&
		event.Comment != nil && !event.Comment.Bot && parseCommand(event.Comment.Body) != nil
}

// Command carries out the command that a comment gives, if it gives one, and answers it. Where the work fails for a
// reason that may pass, the answer says so and the error is returned; a later success replaces that answer.
func (b *Bot) Command(ctx context.Context, number int, comment github.Comment) (Outcome, error) {
	ask := parseCommand(comment.Body)
	if ask == nil || comment.Bot {
		return Outcome{Skipped: "The comment gives no command."}, nil
	}
	ask.comment, ask.PullRequest.Number = comment, number
	err := b.obey(ctx, ask)
	if fault, ok := errors.AsType[*config.Error](err); ok {
		err = b.answer(ctx, ask, render.Answer("The settings on the base branch need mending first: "+report.Code(b.hidden(fault).Error())))
	} else if err != nil && ctx.Err() == nil && (b.WillRetry == nil || !b.WillRetry(err)) {
		_, answerErr := b.say(ctx, ask.sticky("failure"), render.CommandFailed(ask.name, b.hidden(err), b.RestURL))
		err = errors.Join(err, answerErr)
	} else if err == nil {
		err = b.retract(ctx, ask.sticky("failure"))
	}
	return ask.Outcome, err
}

func (b *Bot) obey(ctx context.Context, ask *request) error {
	allowed, err := b.GitHub.CanWrite(ctx, b.Repo, ask.comment.Author)
	if err != nil {
		return fmt.Errorf("checking the commenter's permission: %w", err)
	}
	if !allowed {
		return b.refuse(ctx, ask)
	}
	b.react(ctx, ask, "eyes")
	pr, err := b.Await(ctx, Push{Number: ask.PullRequest.Number})
	if err != nil {
		return err
	}
	ask.PullRequest = pr
	if ask.settings, err = b.Settings(ctx, pr.BaseSHA); err != nil {
		return err
	}
	if ask.settings.Comment == config.Never {
		return b.answer(ctx, ask, render.Answer("`"+config.Path+"` says `comment: never`, so results go to the job summary only. "+
			"With `comment: when-asked`, commands are answered here."))
	}
	return ask.run(ctx, b, ask)
}

// refuse answers each person once on a pull request, so that nobody can make the bot flood it.
func (b *Bot) refuse(ctx context.Context, ask *request) error {
	b.react(ctx, ask, "confused")
	ask.Skipped = "The commenter has no write access."
	comment, err := b.say(ctx, sticky{number: ask.PullRequest.Number, kind: "refusal-" + ask.comment.Author},
		render.Answer(fmt.Sprintf("%s needs write access to this repository, which %s does not have. A maintainer can give the command.",
			report.Code(ask.name), report.Code(ask.comment.Author))))
	ask.CommentURL = comment.URL
	return err
}

func (b *Bot) react(ctx context.Context, ask *request, content string) {
	if _, _, err := b.GitHub.React(ctx, b.Repo, ask.comment.ID, content); err != nil {
		b.warn("reacting to the command: %v", err)
	}
}

func (r *request) sticky(kind string) sticky {
	return sticky{number: r.PullRequest.Number, kind: fmt.Sprintf("%s-%d", kind, r.comment.ID)}
}

func (b *Bot) answer(ctx context.Context, ask *request, body string) error {
	comment, err := b.say(ctx, ask.sticky("answer"), body)
	ask.CommentURL = comment.URL
	return err
}

func (b *Bot) retract(ctx context.Context, s sticky) error {
	comment, err := b.find(ctx, s)
	if err != nil || comment.ID == 0 {
		return err
	}
	return b.GitHub.DeleteComment(ctx, b.Repo, comment.ID)
}
