package rollout

import (
	"path"
	"regexp"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	decoderName = regexp.MustCompile(`^(Unmarshal\w*|[dD]ecode|from_(slice|str|reader|value)|deserialize|readValue|fromJson|model_validate(_json)?|parse_(raw|obj))$`)
	encoderName = regexp.MustCompile(`^(Marshal\w*|[eE]ncode|to_(vec|writer|value)\w*|serialize|writeValue\w*|toJson|model_dump(_json)?|json)$`)
	ownDecoder  = regexp.MustCompile(`^(Unmarshal(JSON|Text|Msg|BSON|CBOR)|DecodeMsgpack)$`)
)

// codecs says which types a package both writes and reads back. Only there does one version meet the other's data:
// a type that is only decoded mirrors someone else's format, and one that is only encoded is output.
type codecs struct {
	encodes bool
	// readers maps a type to a call that decodes it, or a type that holds it.
	readers map[string]reader
	// custom holds the types with a decoder of their own, which may well accept both forms.
	custom map[string]bool
	// fieldTypes holds the names in the types of serialised fields.
	fieldTypes map[string]bool
}

type reader struct {
	at       report.Evidence
	function *syntax.Func
}

func (c *change) codecsOf(file *syntax.File) *codecs {
	found := &codecs{readers: map[string]reader{}, custom: map[string]bool{}, fieldTypes: map[string]bool{}}
	files, _ := c.after.Package(path.Dir(file.Path), file.Language) // Without them, findings stay low.
	types := map[string]*syntax.Type{}
	for _, file := range files {
		for _, t := range file.Types {
			types[t.Name] = t
			for _, field := range wireFields(t) {
				for _, name := range identifier.FindAllString(field.Type, -1) {
					found.fieldTypes[name] = true
				}
			}
		}
	}
	for _, file := range files {
		for _, function := range file.Funcs {
			if !function.Test {
				found.read(function, types)
			}
		}
	}
	return found
}

func (c *codecs) read(function *syntax.Func, types map[string]*syntax.Type) {
	if ownDecoder.MatchString(function.Name) {
		c.custom[function.Owner] = true
	}
	line := 0
	var spelled []string
	for n := range function.Body().All() {
		switch {
		case n.Is(syntax.Call) && decoderName.MatchString(n.Last()) && line == 0:
			line = n.Line
		case n.Is(syntax.Call) && (encoderName.MatchString(n.Last()) || n.Kid(0).String() == "serde_json.to_string"):
			c.encodes = true
		case n.Is(syntax.Name), n.Is(syntax.New):
			spelled = append(spelled, n.Text)
		}
	}
	if line == 0 {
		return
	}
	for _, result := range function.Results {
		spelled = append(spelled, result.Type)
	}
	at := report.Evidence{File: function.File.Path, Line: line, Function: function.FullName()}
	for len(spelled) > 0 {
		text := spelled[0]
		spelled = spelled[1:]
		for _, name := range identifier.FindAllString(text, -1) {
			if name == "Self" || name == "cls" {
				name = function.Owner
			}
			if _, seen := c.readers[name]; !seen && types[name] != nil {
				c.readers[name] = reader{at, function}
				for _, field := range wireFields(types[name]) {
					spelled = append(spelled, field.Type)
				}
			}
		}
	}
}
