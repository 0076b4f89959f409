package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAnswerIsReadBareOrFenced(t *testing.T) {
	const bare = `{"hypotheses": [{"title": "T", "probability": 0, "novel": 1, "test": {"source": "` + "```json\\n{}\\n```" + `"}}]}`
	for _, text := range []string{bare, "```json\n" + bare + "\n```", "Here {it} is:\n\n```\n" + bare + "\n```\nAsk for more.", "~~~JSON\n" + bare + "\n~~~"} {
		answer, err := ParseAnswer([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, "T", answer.Hypotheses[0].Title)
	}
}

func TestAnAnswerThatIsNoneNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                  "line 1 is not JSON",
		"Looks good to me.": "line 1 is not JSON",
		"```json\n{\"hypotheses\": [\n{\"title\"": "line 3 is not JSON",
		`[]`:               `not a JSON object with a list of "hypotheses"`,
		`{"findings": []}`: `not a JSON object with a list of "hypotheses"`,
		`{"hypotheses": [{"probability": "0.8"}]}`: "hypotheses.probability cannot be a JSON string",
		`{"hypotheses": [{"title": "T"}]}`:         `hypothesis 1 has no "probability"`,
		`{"hypotheses": [{"probability": 80}]}`:    "hypothesis 1 is 80, and must lie between 0 and 1",
	} {
		_, err := ParseAnswer([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}
