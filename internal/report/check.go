package report

import "encoding/json"

// Check is the result of dtplan check.
type Check struct {
	Kind    string `json:"kind"`
	Schema  int    `json:"schema"`
	Verdict string `json:"verdict"`
	Checker string `json:"checker"`
	Model   string `json:"model"`
	Reason  string `json:"reason"`
	// Operations counts them all, those that failed or timed out included.
	Operations int `json:"operations"`
	Failed     int `json:"failed"`
	TimedOut   int `json:"timed_out"`
	// Violation holds the few operations that show an invalid history to be so, in order of invocation.
	Violation []HistoryOp `json:"violation"`
	// Untimed marks a violation whose times give only an order.
	Untimed bool           `json:"untimed,omitempty"`
	Faults  []HistoryFault `json:"faults"`
	Notes   []string       `json:"notes"`
}

// The verdicts on a history.
const (
	HistoryValid   = "valid"
	HistoryInvalid = "invalid"
	HistoryUnknown = "unknown"
)

// HistoryOp is an operation of a history.
type HistoryOp struct {
	ID      string          `json:"id"`
	Line    int             `json:"line"`
	Process string          `json:"process"`
	Type    string          `json:"type"`
	Key     string          `json:"key"`
	Input   json.RawMessage `json:"input"`
	Output  json.RawMessage `json:"output"`
	Invoke  int64           `json:"invoke"`
	// Complete is null if the call never returned.
	Complete *int64 `json:"complete"`
	Outcome  string `json:"outcome"`
	Error    string `json:"error,omitempty"`
	Node     string `json:"node,omitempty"`
	Tenant   string `json:"tenant,omitempty"`
	Epoch    string `json:"epoch,omitempty"`
	// Call is the type, input and output in short, as in "read → 1".
	Call string `json:"call"`
	// Culprit marks the operation that breaks the promise, given the others.
	Culprit bool `json:"culprit"`
}

// The outcomes of an operation.
const (
	OpOK       = "ok"
	OpFailed   = "failed"
	OpTimedOut = "timeout"
)

// HistoryFault is a fault that a history declares.
type HistoryFault struct {
	Name     string `json:"name"`
	Landed   bool   `json:"landed"`
	Evidence string `json:"evidence"`
}
