// Package sandbox plans, and reads logs, in a child process, under limits of time and memory.
//
// The parsers are C code reading whatever a pull request holds. So the child gets no environment and no token:
// it asks the server for each folder and file over a pipe, and hands back a report.
package sandbox

import (
	"github.com/org/dtplan-action/analysis"
	"github.com/org/dtplan-action/internal/config"
	"github.com/org/dtplan-action/internal/filetree"
	"github.com/org/dtplan-action/internal/report"
)

// marker is the variable that makes the program a child.
const marker = "DTPLAN_PARSER_PROCESS"

// The server writes gob, which carries file contents and names of any bytes as they are: an order, then a reply to each
// question. The child writes JSON, which is safe to read from a process that may have been taken over.

// order is an analysis.Request without its trees, or else the name and size of a log, whose bytes follow.
type order struct {
	IsLog   bool
	LogName string
	LogSize int

	Paths, Notes           []string
	Unread                 map[string]string
	Project                bool
	BaseCommit, HeadCommit string
	Answer                 *analysis.Answer
	// Brief asks for the brief instead of the plan.
	Brief bool
}

func orderFor(r analysis.Request) order {
	return order{Paths: r.Paths, Notes: r.Notes, Unread: r.Unread, Project: r.Project, BaseCommit: r.BaseCommit, HeadCommit: r.HeadCommit, Answer: r.Answer}
}

func (o order) request() analysis.Request {
	return analysis.Request{Paths: o.Paths, Notes: o.Notes, Unread: o.Unread, Project: o.Project, BaseCommit: o.BaseCommit, HeadCommit: o.HeadCommit, Answer: o.Answer}
}

// fulfilledBy reports whether the child's last word holds what was ordered.
func (o order) fulfilledBy(last message) bool {
	switch {
	case o.IsLog:
		return last.Trace != nil
	case o.Brief:
		return last.Brief != nil
	}
	return last.Plan != nil
}

// message is a question, or else the last word.
type message struct {
	Question *question
	Plan     *report.Plan
	Brief    *string
	Trace    *report.Trace
	Settings *config.Error
	Error    string
}

type question struct {
	Base, List bool
	Path       []byte
}

type reply struct {
	Entries  []filetree.Entry
	Content  []byte
	Error    string
	TooLarge bool
}
