package chaos

import (
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// "Fault" alone is this field's daily word, so only its personal forms count.
var blames = []struct {
	pattern   *regexp.Regexp
	rewording string
}{
	{blamePattern(`fault of|(?:his|her|their|your|my|whose) (?:own )?fault|at fault|to blame|blam(?:e|ed|es|ing)|culprit`),
		`Name the condition, not the person: "the change reached production because no check covered it".`},
	{blamePattern(`(?:was|is|it's) (?:\w+ ){0,2}\w+'s fault`), `Name the condition, not the person: "the change reached production because no check covered it".`},
	{blamePattern(`(?:should(?:n't| not| never)?|ought to) ?(?:have|'ve) (?:known|noticed|seen|caught|checked|tested|realised|realized|thought|read|done|pushed|deployed|merged|run)|knew better`),
		`Say what could be seen at the time: "nothing in view showed the risk".`},
	{blamePattern(`stupid(?:ly|ity)?|idiot(?:s|ic)?|dumb|moron(?:s|ic)?|incompeten(?:t|ce)|careless(?:ly|ness)?|lazy (?:engineer|developer|dev|team)s?|sloppy|negligen(?:t|ce)|clueless|reckless(?:ly)?`),
		`Leave out the judgement and keep the fact: "the limit was set to 5, and the tool accepted it".`},
	{blamePattern(`(?:human|operator|user) error|(?:screwed|messed) (?:it )?up|dropped the ball|didn't bother|did not bother|forgot to|neglected to|obvious mistake`),
		`Say what let it happen: "the step is manual, and nothing warns when it is missed".`},
}

func blamePattern(phrases string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:` + phrases + `)\b`)
}

// findBlame returns the first phrase of a line that points at a person.
func findBlame(where, line string) []report.Blame {
	plain := strings.Join(strings.Fields(strings.NewReplacer("’", "'", "*", "", "\u200b", "").Replace(line)), " ")
	for _, b := range blames {
		if phrase := b.pattern.FindString(plain); phrase != "" {
			return []report.Blame{{Where: where, Text: line, Phrase: phrase, Rewording: b.rewording}}
		}
	}
	return nil
}
