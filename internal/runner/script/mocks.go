package script

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/plugin"
)

const lasting = `\.mock(?:Implementation|ReturnValue|ResolvedValue|RejectedValue)`

var setsBehaviour = regexp.MustCompile(`^\s*(\S+)` + lasting + `\(`)

// mockOnce confines a mock's behaviour to one call, if the polluter is the only test that gives it any.
func (s *suite) mockOnce(d runner.Diagnosis, changes []plugin.Event) []runner.Patch {
	var about facts
	f, err := s.edit(d.Culprits[0])
	if err != nil || len(changes) != 1 || json.Unmarshal(changes[0].Facts, &about) != nil || about.Sort != "mock" || changes[0].File != f.Path {
		return nil
	}
	at := changes[0].Line - 1
	open, closing, err := f.body(d.Culprits[0])
	if err != nil || at <= open || at >= closing {
		return nil
	}
	match := setsBehaviour.FindStringSubmatch(f.Lines[at])
	if match == nil || len(regexp.MustCompile(regexp.QuoteMeta(match[1])+lasting+`\(`).FindAllString(f.text, 2)) > 1 {
		return nil
	}
	f.Replace(at, strings.TrimSuffix(match[0], "(")+"Once("+f.Lines[at][len(match[0]):])
	return []runner.Patch{f.patch("set what `" + changes[0].Name + "` does for one call only")}
}

// firstBehaviour returns the calls that give a mock, once reset, what it was declared with.
func (f *file) firstBehaviour(reach string) string {
	name := regexp.QuoteMeta(reach[strings.LastIndexByte(reach, '.')+1:])
	declared := regexp.MustCompile(`(?m)\b`+name+`(?::| =) (?:jest|vi)\.fn\((.*?)\)((?:`+lasting+`\(.*\))?)[,;]?$`).FindAllStringSubmatch(f.text, 2)
	if len(declared) != 1 {
		return ""
	}
	// vitest's reset goes back to the function that the mock was made with.
	if given := declared[0][1]; given != "" && f.framework == jest {
		return ".mockImplementation(" + given + ")" + declared[0][2]
	}
	return declared[0][2]
}
