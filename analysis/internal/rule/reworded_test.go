package rule

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/org/dtplan-action/analysis/internal/changetest"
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
		titles = append(titles, f.Title())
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
