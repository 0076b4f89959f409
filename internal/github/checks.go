package github

import (
	"cmp"
	"context"
	"slices"

	gh "github.com/google/go-github/v62/github"
)

// MaxAnnotations is how many annotations one request may carry.
const MaxAnnotations = 50

// Check is a completed check run. It is always neutral, so it never blocks a merge.
type Check struct {
	Name, HeadSHA string
	// ExternalID is the caller's own name for it.
	ExternalID     string
	Title, Summary string
	// Text is shown below the summary.
	Text        string
	Annotations []CheckAnnotation
}

// CheckAnnotation is a notice on a line of the head commit.
type CheckAnnotation struct {
	Path           string
	Line           int
	Title, Message string
}

// CheckIDs returns the external ids of the check runs of one name that an App has put on a commit.
func (c *Client) CheckIDs(ctx context.Context, repo Repo, appID int64, headSHA, name string) ([]string, error) {
	all, err := c.checkRuns(ctx, repo, &appID, headSHA, name)
	return convert(all, (*gh.CheckRun).GetExternalID), err
}

// Checks returns the external id and the text of a commit's check runs of one name, newest first.
func (c *Client) Checks(ctx context.Context, repo Repo, headSHA, name string) ([]Check, error) {
	all, err := c.checkRuns(ctx, repo, nil, headSHA, name)
	slices.SortFunc(all, func(a, b *gh.CheckRun) int { return cmp.Compare(b.GetID(), a.GetID()) })
	return convert(all, func(run *gh.CheckRun) Check {
		return Check{ExternalID: run.GetExternalID(), Text: run.GetOutput().GetText()}
	}), err
}

func (c *Client) checkRuns(ctx context.Context, repo Repo, appID *int64, headSHA, name string) ([]*gh.CheckRun, error) {
	return pages(func(page gh.ListOptions) ([]*gh.CheckRun, *gh.Response, error) {
		list, response, err := c.api.Checks.ListCheckRunsForRef(ctx, repo.Owner, repo.Name, headSHA,
			&gh.ListCheckRunsOptions{CheckName: &name, AppID: appID, Filter: new("all"), ListOptions: page})
		if err != nil {
			return nil, nil, err
		}
		return list.CheckRuns, response, nil
	})
}

// CreateCheck adds a check run. After a transient error it may exist all the same.
func (c *Client) CreateCheck(ctx context.Context, repo Repo, check Check) error {
	annotations := convert(check.Annotations, func(a CheckAnnotation) *gh.CheckRunAnnotation {
		return &gh.CheckRunAnnotation{
			Path: &a.Path, StartLine: &a.Line, EndLine: &a.Line, AnnotationLevel: new("notice"), Title: &a.Title, Message: &a.Message,
		}
	})
	_, _, err := c.api.Checks.CreateCheckRun(ctx, repo.Owner, repo.Name, gh.CreateCheckRunOptions{
		Name: check.Name, HeadSHA: check.HeadSHA, ExternalID: &check.ExternalID, Status: new("completed"), Conclusion: new("neutral"),
		Output: &gh.CheckRunOutput{Title: &check.Title, Summary: &check.Summary, Text: &check.Text, Annotations: annotations},
	})
	return err
}
