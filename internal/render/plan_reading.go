package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

const unconfirmed = "Proposed by a model, and not run."

// modelsWords returns what a model adds to a rule's finding, if it holds that worth a comment.
func modelsWords(h report.Hypothesis) string {
	at := slices.IndexFunc(h.Also, func(r report.Related) bool { return r.Rule == report.OriginModel && r.Confidence != report.Low })
	if at < 0 {
		return ""
	}
	return "A model adds: " + h.Also[at].Detail
}

// readingFailure is empty unless a model was to read the change, and did not.
func (v planView) readingFailure() string {
	if v.Reading == nil || v.Reading.Failure == "" {
		return ""
	}
	return "The model " + report.Code(v.Reading.Model) + " did not read this: " + planSentence(v.Reading.Failure)
}

// readBy says which model read the change, and at what cost, or is empty.
func (v planView) readBy() string {
	r := v.Reading
	if r == nil || r.Failure != "" && r.InputTokens+r.OutputTokens == 0 {
		return ""
	}
	text := "read by " + report.Code(r.Model)
	switch {
	case r.Model == "":
		text = "read by a model, whose answer came from a file"
	case r.Failure != "":
		text = fmt.Sprintf("%s was asked in vain (%d tokens in, %d out)", report.Code(r.Model), r.InputTokens, r.OutputTokens)
	case r.Reused:
		text += " (a saved answer, so no tokens)"
	case r.InputTokens+r.OutputTokens == 0:
		text += " (its server counts no tokens)"
	default:
		text += fmt.Sprintf(" (%d tokens in, %d out)", r.InputTokens, r.OutputTokens)
	}
	if r.Dropped > 0 {
		text += fmt.Sprintf("; %d of its hypotheses quoted nothing that is there, and %s dropped", r.Dropped, map[bool]string{true: "was", false: "were"}[r.Dropped == 1])
	}
	return text
}

// notes returns the plan's notes, with the model's failure, and with its cost if that is wanted.
func (v planView) notes(cost bool) []string {
	notes := append(slices.Clone(v.Notes), v.readingFailure())
	if by := v.readBy(); cost && by != "" {
		notes = append(notes, planSentence(strings.ToUpper(by[:1])+by[1:]))
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// lookedFor keeps a plan with no hypothesis from passing for a proof.
func (v planView) lookedFor() string {
	text := "dtplan looked for the hazards that its rules know, and for new promises about the changed code."
	if v.Reading != nil && v.Reading.Failure == "" {
		return text + " A model read it too. Nothing was run."
	}
	return text + " It ran nothing."
}
