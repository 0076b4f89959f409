package report

// What became of one call of a scaffolded function.
const (
	// CaseReturned is a call that gave a result.
	CaseReturned = "returned"
	// CaseRejected is a call that returned or raised an error on purpose.
	CaseRejected = "rejected"
	// CasePanicked is a call that panicked, ended its process, or raised an error that no code meant to raise.
	CasePanicked = "panicked"
	// CaseHung is a call that did not return in time.
	CaseHung = "hung"
	// CaseUnrecorded is a call whose result differs from run to run, or cannot be written down.
	CaseUnrecorded = "unrecorded"
)

// Scaffold is a test file that was written from what a function does today.
type Scaffold struct {
	Kind   string `json:"kind"`
	Schema int    `json:"schema"`
	// Style is "edge" or "api".
	Style    string `json:"style"`
	Function string `json:"function"`
	Source   Place  `json:"source"`
	// Path is the test file, and Command runs it. Both start from the working directory.
	Path    string         `json:"path"`
	Command string         `json:"command"`
	Cases   []ScaffoldCase `json:"cases"`
	// Passes says that the file was run as written, checked a result and passed. Otherwise Problem says why not.
	Passes  bool     `json:"passes"`
	Problem string   `json:"problem"`
	Output  string   `json:"output"`
	Notes   []string `json:"notes"`
}

// ScaffoldCase is one call, or one request.
type ScaffoldCase struct {
	Name    string `json:"name"`
	Call    string `json:"call"`
	Outcome string `json:"outcome"`
	// Result is the value or the error's message.
	Result string `json:"result"`
	// Place is where a panic began, as FILE:LINE, if that is known.
	Place string `json:"place"`
	// Doubt says why a recorded result looks wrong.
	Doubt string `json:"doubt"`
}
