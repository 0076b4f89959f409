package rule

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/analysis/internal/changetest"
	"github.com/org/dtplan-action/analysis/internal/finding"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

const election = `package election

type Node struct {
	term, limit, votes int
	role               Role
	voted bool
	voters             []string
	out                chan string
}

func (n *Node) isStale(term int) bool { return term < n.term }

func (n *Node) OnLeaderVote(from string, term int) error {
	%s
}
`

func commentsOn(t *testing.T, before, after string) (titles []string) {
	for _, f := range check(t, changetest.Of("election/election.go", fmt.Sprintf(election, before), fmt.Sprintf(election, after))).Findings {
		if f.Confidence != report.Low {
			titles = append(titles, f.Title)
		}
	}
	return titles
}

func TestARewrittenConditionCausesNoComment(t *testing.T) {
	const send = ` { n.out <- from }`
	for name, c := range map[string][2]string{
		"as a switch":        {`if n.role == Candidate { return }; n.out <- from`, `switch n.role { case Candidate: return }; n.out <- from`},
		"as a method":        {`if n.role == Candidate` + send, `if n.role.IsCandidate()` + send},
		"as a set":           {`if slices.Contains(n.voters, from)` + send, `if n.voters.Has(from)` + send},
		"as an atomic":       {`if n.votes < n.limit` + send, `if n.votes.Load() < n.limit` + send},
		"with a constant":    {`if n.votes == 3` + send, `if n.votes == quorumSize` + send},
		"by a predicate":     {`if term < n.term` + send, `if n.isStale(term)` + send},
		"with one more arm":  {`if from == "a" { n.votes++ } else if from == "c"` + send + ` else { return }`, `if from == "a" { n.votes++ } else if from == "b" { return } else if from == "c"` + send + ` else { return }`},
		"made to hold often": {`if n.votes > n.limit` + send, `if n.votes > n.limit || n.role == Leader` + send},
	} {
		assert.Empty(t, commentsOn(t, c[0], c[1]), name)
	}
}

func TestWhatTheDiffShowsAsWellCausesNoComment(t *testing.T) {
	for name, c := range map[string][2]string{
		"a new branch":     {`n.votes++`, `n.votes++; if len(n.voters) >= 2 { n.out <- from }`},
		"a gRPC refusal":   {`n.out <- from; return nil`, `if term < n.term { return status.Error(codes.InvalidArgument, "old") }; n.out <- from; return nil`},
		"a once-only flag": {`n.votes++`, `n.votes++; if !n.voted { n.voted = true }`},
	} {
		assert.Empty(t, commentsOn(t, c[0], c[1]), name)
	}
}

func TestAWithStatementMakesACloseNeedless(t *testing.T) {
	const code = "def save(path, text):\n    %s\n        file.write(text)\n%s"
	for opening, lost := range map[string]bool{"with open(path) as file:": false, "file = open(path)\n    if text:": true} {
		c := changetest.Of("store.py", fmt.Sprintf(code, opening, "    file.close()\n"), fmt.Sprintf(code, opening, ""))
		assert.Equal(t, lost, slices.ContainsFunc(check(t, c).Findings, func(f finding.Finding) bool { return f.Rule == safeguardRemoved.name }), opening)
	}
}

func TestAConditionThatSurelyDiffersCausesOne(t *testing.T) {
	const send = ` { n.out <- from }`
	for name, c := range map[string][2]string{
		"operator":     {`if n.votes < n.limit` + send, `if n.votes <= n.limit` + send},
		"order":        {`if n.votes < n.limit` + send, `if n.limit < n.votes` + send},
		"one more":     {`if n.votes < n.limit` + send, `if n.votes+1 < n.limit` + send},
		"other field":  {`if n.votes < n.limit` + send, `if n.votes < n.term` + send},
		"one in front": {`n.out <- from`, `if n.votes < n.limit` + send},
		"none left":    {`if n.votes < n.limit` + send, `n.out <- from`},
	} {
		assert.NotEmpty(t, commentsOn(t, c[0], c[1]), name)
	}
}

func TestQuotedCodeIsSpelledInItsOwnLanguage(t *testing.T) {
	const text = "It is true that `!a && b != nil || c == \"nil && !\"`!"
	assert.Equal(t, "It is true that `not a and b is not None or c == \"nil && !\"`!", inDialect(syntax.Python, text))
	assert.Equal(t, "It is true that `!a && b != null || c == \"nil && !\"`!", inDialect(syntax.Java, text))
	assert.Equal(t, text, inDialect(syntax.Go, text))
}
