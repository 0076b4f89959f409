package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

// ActionsBot is the account behind a workflow's token.
const ActionsBot = "github-actions[bot]"

// Token is what a credential may do.
type Token struct {
	// Login ends in "[bot]" for an installation token.
	Login string
	// Permissions maps a scope, such as "pull_requests", to "read" or "write".
	Permissions map[string]string
}

// Token issues a token with permissions such as "contents:read" and "pull_requests:write".
func (s *Server) Token(login string, permissions ...string) string {
	token := &Token{Login: login, Permissions: map[string]string{}}
	for _, permission := range permissions {
		scope, level, _ := strings.Cut(permission, ":")
		token.Permissions[scope] = level
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.issueToken(token)
}

func (s *Server) issueToken(token *Token) string {
	secret := fmt.Sprintf("stand-in-token-%d", s.nextID())
	s.tokens[secret] = token
	return secret
}

func user(login string) Object {
	if strings.HasSuffix(login, "[bot]") {
		return Object{"login": login, "type": "Bot"}
	}
	return Object{"login": login, "type": "User"}
}

func userRoutes(s *Server) {
	s.route("GET /user", "", func(c *call) {
		if strings.HasSuffix(c.Token.Login, "[bot]") {
			c.Fail(http.StatusForbidden, "Resource not accessible by integration")
			return
		}
		c.JSON(http.StatusOK, user(c.Token.Login))
	})
	s.route("POST /graphql", "", func(c *call) {
		c.JSON(http.StatusOK, Object{"data": Object{"viewer": Object{"login": c.Token.Login}}})
	})
	s.route("GET /repos/{owner}/{repo}/collaborators/{login}/permission", "", func(c *call) {
		c.JSON(http.StatusOK, Object{"permission": cmp.Or(c.Repo.Permissions[c.PathValue("login")], "read")})
	})
}
