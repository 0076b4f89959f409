package bot

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/org/dtplan-action/internal/github"
	"github.com/org/dtplan-action/internal/reader"
	"github.com/org/dtplan-action/internal/textfile"
)

// Answers holds a model's saved answers, by key.
type Answers map[string]json.RawMessage

// AnswersFile is what an artifact holds them in.
const AnswersFile = "answers.json"

// answersArtifact does not start with artifactPrefix, since it is no report.
func answersArtifact(number int) string { return fmt.Sprint("answers-dtplan-", number) }

var errNotAsked = errors.New("a pull request from a fork or Dependabot is read only when a maintainer writes `/plan`")

// readerFor returns the reader of one plan, and the answers that it leaves to be kept on GitHub.
func (b *Bot) readerFor(pr github.PullRequest, refusal error) (reader.Reader, Answers) {
	r, used := b.Reader, Answers{}
	if r.Model == nil {
		return r, nil
	}
	r.Subject, r.Secrets = fmt.Sprint("pull request ", pr.Number), b.secrets()
	r.Warn = func(err error) { b.warn("%v", err) }
	if refusal != nil {
		r.Admit = func(context.Context) error { return refusal }
	}
	if r.Store == nil {
		r.Store = &pullStore{bot: b, number: pr.Number, used: used}
	}
	return r, used
}

// pullStore is the memory of a job, which has no database. Answers are hidden in the plan's comment. A quiet plan has
// no comment, so the workflow may upload them too.
type pullStore struct {
	bot    *Bot
	number int
	// found is nil until GitHub has been asked. used holds what this plan read or wrote.
	found, used Answers
}

func (s *pullStore) LoadAnswer(ctx context.Context, key string) (value []byte, err error) {
	if s.found == nil {
		s.found = Answers{}
		comment, unread := s.bot.find(ctx, sticky{number: s.number, kind: "plan"})
		err = errors.Join(unread, s.download(ctx))
		maps.Copy(s.found, readState[planState](text(comment)).Answers)
	}
	if value = s.found[key]; value == nil {
		return nil, err
	}
	s.used[key] = value
	return value, nil
}

func (s *pullStore) SaveAnswer(_ context.Context, key string, value []byte) error {
	s.used[key] = value
	return nil
}

// download takes no artifact of a fork's run, which could hold anything.
func (s *pullStore) download(ctx context.Context) error {
	b := s.bot
	id, err := b.GitHub.LatestOwnArtifact(ctx, b.Repo, answersArtifact(s.number))
	if github.IsForbidden(err) || github.IsNotFound(err) {
		// This workflow keeps none.
		return nil
	} else if err != nil || id == 0 {
		return err
	}
	packed, err := b.GitHub.ArtifactZip(ctx, b.Repo, id, maxArtifactSize)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	file, err := archive.Open(AnswersFile)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := textfile.Read(file, maxReportSize)
	if err != nil {
		return err
	}
	var saved Answers
	err = json.Unmarshal(data, &saved)
	maps.Copy(s.found, saved)
	return err
}
