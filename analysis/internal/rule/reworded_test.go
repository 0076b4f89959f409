package rule

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/analysis/internal/changetest"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

const election = `package election

type Node struct {
	term, limit, votes int
	role               Role
	voters             []string
	out                chan string
}

func (n *Node) isStale(term int) bool { return term < n.term }

func (n *Node) OnLeaderVote(from string, term int) {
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
