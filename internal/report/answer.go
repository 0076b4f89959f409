package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Answer is what a model says about a brief. A pull request can steer it, so nothing in it is taken on trust.
//
// A model writes the fields in this order, and so has argued for a hypothesis before it rates it. The tag "of" names
// the list of words that a field takes.
type Answer struct {
	Claims        []Promise     `json:"claims"`
	MissingClaims []Reliance    `json:"missing_claims"`
	System        []Observation `json:"system"`
	Hypotheses    []Proposal    `json:"hypotheses"`
	// Withdrawn numbers, from 1, the hypotheses of an earlier push that no longer hold.
	Withdrawn []int `json:"withdrawn"`
	// MoreFiles asks for another brief, with these files whole.
	MoreFiles []string `json:"more_files"`
}

// Quotation is text that a file is said to hold.
type Quotation struct {
	File  string `json:"file"`
	Quote string `json:"quote"`
}

// Promise is a claim that the project is said to make.
type Promise struct {
	File     string `json:"file"`
	Quote    string `json:"quote"`
	Category string `json:"category" of:"categories"`
}

// Reliance is something that the code is said to take for granted.
type Reliance struct {
	Text     string    `json:"text"`
	Category string    `json:"category" of:"categories"`
	Evidence Quotation `json:"evidence"`
}

// Observation is a fact for the system model.
type Observation struct {
	Aspect   string    `json:"aspect" of:"aspects"`
	Text     string    `json:"text"`
	Evidence Quotation `json:"evidence"`
}

// Proposal is a model's hypothesis.
type Proposal struct {
	Evidence    []Quotation `json:"evidence"`
	Mechanism   string      `json:"mechanism"`
	Title       string      `json:"title"`
	Surface     string      `json:"surface" of:"surfaces"`
	Probability float64     `json:"probability"`
	// Lead is the key of the rule's finding that is about the same hazard, or empty.
	Lead     string           `json:"lead"`
	Claim    *Promise         `json:"claim"`
	Scenario ProposedScenario `json:"scenario"`
	Test     *ProposedTest    `json:"test"`
	Patch    *ProposedPatch   `json:"patch"`
}

// ProposedScenario is the experiment that would settle a proposal.
type ProposedScenario struct {
	Workload      string            `json:"workload"`
	Faults        string            `json:"faults"`
	Oracle        string            `json:"oracle"`
	Observability string            `json:"observability"`
	History       *ProposedHistory  `json:"history"`
	Boundary      *ProposedBoundary `json:"boundary"`
}

// ProposedHistory is the part of section 7.M that belongs to one change.
type ProposedHistory struct {
	Model string `json:"model"`
	// Checker holds the flags of dtplan check, or is empty where none of its checkers fits.
	Checker string `json:"checker" of:"checkers"`
	Landed  string `json:"landed"`
}

// ProposedBoundary is the part of section 7.M.S that belongs to one change.
type ProposedBoundary struct {
	Keys            []string `json:"keys"`
	Surfaces        []string `json:"surfaces"`
	PositiveControl string   `json:"positive_control"`
	NegativeControl string   `json:"negative_control"`
	LookAlikes      []string `json:"look_alikes"`
}

// ProposedTest is a new test file. Name should fail if the proposal is right, and Control should pass either way.
type ProposedTest struct {
	File    string `json:"file"`
	Source  string `json:"source"`
	Name    string `json:"name"`
	Control string `json:"control"`
}

// ProposedPatch should mend the defect, so that its test passes.
type ProposedPatch struct {
	Edits   []Replacement `json:"edits"`
	Summary string        `json:"summary"`
}

// Replacement puts New in the place of Old, which stands exactly once in File.
type Replacement struct {
	File string `json:"file"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Reading says what part a model had in a plan.
type Reading struct {
	// Model is empty for an answer that came from a file.
	Model string `json:"model"`
	// Requests and the tokens count what this plan cost.
	Requests     int `json:"requests"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Reused means that the answer was kept from an earlier run with the same brief.
	Reused bool `json:"reused"`
	// Failure says why the model did not read this change.
	Failure string `json:"failure"`
	// Dropped counts the hypotheses that quoted nothing of the change.
	Dropped int `json:"dropped"`
}

const (
	// TestFrom is the probability from which a model is asked for a test. A defect that it reproduces always gets a comment.
	TestFrom = 0.4
	// CommentFrom is the least probability that is worth a comment before any test has run. docs/results/reader.md has
	// the figures behind it.
	CommentFrom = 0.75
)

// Squeeze drops all white space, in which a quotation need not be faithful.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// AnswerLimit is the size of the largest answer that is read.
const AnswerLimit = 2 << 20

var openingFence = regexp.MustCompile("(?m)^[ \t]*(```+|~~~+)[ \t]*(?i:jsonc?)?\\s*\\{")

// Unfenced returns the JSON object that stands alone in a text, or in a Markdown fence with any text around it.
func Unfenced(text []byte) []byte {
	start, end := jsonIn(text)
	return text[start:end]
}

func jsonIn(text []byte) (start, end int) {
	start, end = 0, len(text)
	if fence := openingFence.FindIndex(text); fence != nil && !json.Valid(text) {
		start = fence[1] - 1
		// A test's source may hold a fence too, so it is the JSON that says where it ends.
		decoder := json.NewDecoder(bytes.NewReader(text[start:]))
		if decoder.Decode(new(json.RawMessage)) == nil {
			end = start + int(decoder.InputOffset())
		}
	}
	return start, end
}

// ParseAnswer reads an answer, fenced or not.
func ParseAnswer(text []byte) (*Answer, error) {
	start, end := jsonIn(text)
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:start+int(offset)], []byte("\n")) }
	var answer Answer
	err := json.Unmarshal(text[start:end], &answer)
	if wrong, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON: %w", lineAt(wrong.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return nil, fmt.Errorf("line %d: %s cannot be a JSON %s", lineAt(wrong.Offset), wrong.Field, wrong.Value)
	}
	if err != nil || answer.Hypotheses == nil {
		return nil, errors.New(`it is not a JSON object with a list of "hypotheses"`)
	}
	// Read as 0, a missing probability would keep a defect out of the comment without a word.
	var given struct {
		Hypotheses []struct{ Probability *float64 }
	}
	_ = json.Unmarshal(text[start:end], &given) // It has just been read.
	for i, h := range given.Hypotheses {
		if h.Probability == nil {
			return nil, fmt.Errorf(`hypothesis %d has no "probability", a number between 0 and 1`, i+1)
		}
		if *h.Probability < 0 || *h.Probability > 1 {
			return nil, fmt.Errorf("the probability of hypothesis %d is %v, and must lie between 0 and 1", i+1, *h.Probability)
		}
	}
	return &answer, nil
}
