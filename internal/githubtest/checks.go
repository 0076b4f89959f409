package githubtest

import (
	"cmp"
	"net/http"
)

// Check is a check run, as it was created.
type Check struct {
	ID                       int64
	Name, Status, Conclusion string
	Head                     string `json:"head_sha"`
	ExternalID               string `json:"external_id"`
	Output                   struct {
		Title, Summary, Text string
		Annotations          []struct {
			Path, Title, Message string
			Line                 int `json:"start_line"`
		}
	}
}

// Checks lists a commit's check runs, oldest first.
func (r *Repo) Checks(head string) []Check {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return filter(r.checks, func(check Check) bool { return check.Head == head })
}

func (c Check) view() Object {
	return Object{"id": c.ID, "output": Object{"text": c.Output.Text},
		"name": c.Name, "head_sha": c.Head, "external_id": c.ExternalID, "status": c.Status, "conclusion": c.Conclusion}
}

func checkRoutes(s *Server) {
	s.route("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", "checks:read", func(c *call) {
		checks := filter(c.Repo.checks, func(check Check) bool {
			return check.Head == c.PathValue("ref") && check.Name == cmp.Or(c.FormValue("check_name"), check.Name)
		})
		c.JSON(http.StatusOK, Object{"total_count": len(checks), "check_runs": pageOf(c, checks, Check.view)})
	})
	s.route("POST /repos/{owner}/{repo}/check-runs", "checks:write", func(c *call) {
		var check Check
		if c.Decode(&check) && c.Fits(check.Output.Summary) && c.Fits(check.Output.Text) {
			check.ID = s.nextID()
			c.Repo.checks = append(c.Repo.checks, check)
			c.JSON(http.StatusCreated, check.view())
		}
	})
}
