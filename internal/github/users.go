package github

import (
	"context"
	"net/http"
	"strings"
)

// actionsLogin is the account behind a workflow's GITHUB_TOKEN.
const actionsLogin = "github-actions[bot]"

// Login returns the account that the client acts as.
func (c *Client) Login(ctx context.Context) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.login != "" {
		return c.login, nil
	}
	user, _, err := c.api.Users.Get(ctx, "")
	login := user.GetLogin()
	if IsForbidden(err) || IsNotFound(err) {
		login, err = c.installationLogin(ctx)
	}
	if err == nil {
		c.login = login
	}
	return login, err
}

// installationLogin names the App behind an installation token, which only GraphQL tells.
func (c *Client) installationLogin(ctx context.Context) (string, error) {
	path := "graphql"
	if strings.HasSuffix(c.api.BaseURL.Path, "/v3/") {
		path = "../graphql"
	}
	var answer struct {
		Data struct{ Viewer struct{ Login string } }
	}
	for attempt := 1; ; attempt++ {
		request, err := c.api.NewRequest(http.MethodPost, path, map[string]string{"query": "query { viewer { login } }"})
		if err != nil {
			return "", err
		}
		_, err = c.api.Do(ctx, request, &answer)
		switch login := answer.Data.Viewer.Login; {
		case login != "":
			return strings.TrimSuffix(login, "[bot]") + "[bot]", nil
		case err == nil || Status(err)/100 == 4:
			return actionsLogin, nil
		case !IsTransient(err) || attempt == attempts:
			return "", err
		}
	}
}

// CanWrite reports whether a user may push to the repository, by any grant.
func (c *Client) CanWrite(ctx context.Context, repo Repo, login string) (bool, error) {
	level, _, err := c.api.Repositories.GetPermissionLevel(ctx, repo.Owner, repo.Name, login)
	if IsNotFound(err) {
		return false, nil
	}
	return err == nil && (level.GetPermission() == "write" || level.GetPermission() == "admin"), err
}
