package change

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

// speller writes code so that two spellings of one behaviour come out the same.
type speller struct {
	in *effect.Summary
	// numbers, if set, tells locals apart by the order in which they appear. Otherwise all are "$".
	numbers map[*effect.Local]int
	out     strings.Builder
}

// Spell writes an expression without the names of locals and imports, or the text of errors.
func Spell(in *effect.Summary, n *syntax.Node) string {
	s := speller{in: in}
	s.write(n)
	return s.out.String()
}

var (
	errorMaker = regexp.MustCompile(`^(Errorf|Wrapf?|WithStack|WithMessagef?|Newf|AssertionFailedf|panic|anyhow|bail|expect)$|(Error|Exception)$`)
	atomicType = regexp.MustCompile(`(Int|Uint)(32|64|ptr)$|Pointer$`)
	// synonyms maps library names to the ones that replaced them.
	synonyms = map[string]string{"TempFile": "CreateTemp", "TempDir": "MkdirTemp", "Replace": "ReplaceAll", "xrange": "range", "iteritems": "items", "itervalues": "values", "iterkeys": "keys"}
	mirrored = map[string]string{">": "<", ">=": "<="}
)

func makesError(n *syntax.Node) bool {
	return n.Is(syntax.Call) && (errorMaker.MatchString(n.Last()) && n.Last() != "expect" && len(n.Kids) > 1 || n.Last() == "New" && n.Root() == "errors") ||
		n.Is(syntax.New) && errorMaker.MatchString(n.Text)
}

func (s *speller) write(n *syntax.Node) {
	switch {
	case n == nil:
	case makesError(n), s.in.Local(n) != nil && effect.IsError(n):
		s.out.WriteString("error")
	case n.Kind == syntax.Name:
		s.name(n)
	case n.Kind == syntax.Field && n.Kid(0).Is(syntax.Name) && s.in.Local(n.Kid(0)) == nil && s.in.Target(n.Kid(0)) == "":
		s.word(n.Text)
	case n.Kind == syntax.Field:
		s.write(n.Kid(0))
		s.out.WriteByte('.')
		s.word(n.Text)
	case n.Kind == syntax.Call && n.Last() == "Sub" && n.Kid(0).Kid(0).Last() == "Now":
		s.group("Since", n.Kids[1:])
	case n.Kind == syntax.Call && n.Root() == "atomic" && len(n.Kids) > 1:
		s.write(n.Kid(1))
		s.group("."+atomicType.ReplaceAllString(n.Last(), ""), nil)
		s.group("", n.Kids[2:])
	case n.Kind == syntax.Call && n.Last() == "Is" && len(n.Kids) == 3:
		s.group("==", n.Kids[1:])
	case n.Kind == syntax.Call && (n.Last() == "clone" || n.Last() == "into" || n.Last() == "expect" || n.Last() == "unwrap") && n.Kid(0).Is(syntax.Field):
		s.write(n.Kid(0).Kid(0))
	case n.Kind == syntax.Call && len(n.Kids) == 2 && n.Kid(0).String() == "string":
		s.write(n.Kid(1))
	case n.Kind == syntax.Call:
		s.write(n.Kid(0))
		s.group("", n.Kids[1:])
	case n.Kind == syntax.Binary && mirrored[n.Text] != "":
		s.group(mirrored[n.Text], []*syntax.Node{n.Kid(1), n.Kid(0)})
	case n.Kind == syntax.Pair && n.Kid(0).Is(syntax.Name):
		s.group(n.Kid(0).Text+":", n.Kids[1:])
	case n.Kind == syntax.String:
		s.group(strconv.Quote(n.Text), n.Kids)
	case n.Kind == syntax.Assign:
		s.group(strings.TrimPrefix(n.Text, ":"), n.Kids[:min(2, len(n.Kids))])
	case n.Kind == syntax.Closure, n.Kind == syntax.Block, n.Kind == syntax.Throw:
		s.out.WriteString(keywords[n.Kind])
	case n.Kind == syntax.New:
		s.group(strings.ReplaceAll(n.Text[strings.LastIndexByte(n.Text, '.')+1:], "interface{}", "any"), n.Kids)
	default:
		s.group(keywords[n.Kind]+n.Text, n.Kids)
	}
}

var keywords = map[syntax.Kind]string{
	syntax.Closure: "func", syntax.Await: "await", syntax.Receive: "<-", syntax.Propagate: "?", syntax.If: "if", syntax.Loop: "loop",
	syntax.Range: "range", syntax.Switch: "switch", syntax.Select: "select", syntax.Case: "case", syntax.Return: "return",
	syntax.Throw: "throw", syntax.Spawn: "go", syntax.Defer: "defer", syntax.Send: "send", syntax.Try: "try", syntax.Index: "at",
}

func (s *speller) name(n *syntax.Node) {
	local := s.in.Local(n)
	if local == nil {
		s.word(n.Text)
		return
	}
	s.out.WriteByte('$')
	if s.numbers != nil {
		if s.numbers[local] == 0 {
			s.numbers[local] = len(s.numbers) + 1
		}
		s.out.WriteString(strconv.Itoa(s.numbers[local]))
	}
}

func (s *speller) word(text string) {
	if synonym, ok := synonyms[text]; ok {
		text = synonym
	}
	s.out.WriteString(text)
}

func (s *speller) group(head string, kids []*syntax.Node) {
	s.out.WriteString(head)
	if len(kids) == 0 && head != "" {
		return
	}
	s.out.WriteByte('(')
	for i, kid := range kids {
		if i > 0 {
			s.out.WriteByte(',')
		}
		s.write(kid)
	}
	s.out.WriteByte(')')
}
