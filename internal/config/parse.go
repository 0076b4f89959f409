package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/catalog"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/suggest"
)

var yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)

// parser keeps the first fault, so that reading one key is one expression.
type parser struct {
	file  string
	fault *Error
}

type keys map[string]func(*yaml.Node)

func parse(file string, text []byte) (Config, error) {
	p := &parser{file: file}
	c := defaults()
	root := p.document(text)
	p.checkVersion(root)
	p.fields(root, "the settings", keys{
		"version": func(*yaml.Node) {},
		"ignore":  func(n *yaml.Node) { c.Ignore = p.list(n, p.pattern) },
		"claims":  func(n *yaml.Node) { c.Claims = p.list(n, p.pattern) },
		// A name that is no rule may have been one, so it only gets a note in the plan.
		"disable": func(n *yaml.Node) { c.Disable = p.list(n, p.text) },
		"effects": func(n *yaml.Node) { c.Effects = p.effects(n) },
		"comment": func(n *yaml.Node) {
			c.Comment = When(p.choice(n, "value", string(Always), string(WhenAsked), string(Never)))
		},
		"min-confidence": func(n *yaml.Node) {
			c.MinConfidence = report.Confidence(p.choice(n, "confidence", "high", "medium", "low"))
		},
		"drafts":          func(n *yaml.Node) { c.Drafts = p.flag(n) },
		"tests":           func(n *yaml.Node) { c.Tests = p.tests(n) },
		"reset":           func(n *yaml.Node) { c.Reset = p.text(n) },
		"tracking-issues": func(n *yaml.Node) { c.TrackingIssues = p.flag(n) },
	})
	if p.fault != nil {
		return defaults(), p.fault
	}
	return c, nil
}

func (p *parser) fail(line int, format string, args ...any) {
	if p.fault == nil {
		p.fault = &Error{File: p.file, Line: line, Message: fmt.Sprintf(format, args...)}
	}
}

func (p *parser) document(text []byte) *yaml.Node {
	root := &yaml.Node{Kind: yaml.MappingNode}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			p.syntaxError(err)
			return root
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root.Line > 0:
			p.fail(doc.Line, `a second YAML document; remove the "---" line`)
		default:
			root = doc.Content[0]
		}
	}
}

func (p *parser) syntaxError(err error) {
	line, message := 0, err.Error()
	if found := yamlError.FindStringSubmatch(message); found != nil {
		line, _ = strconv.Atoi(found[1])
		message = found[2]
	}
	p.fail(line, "not valid YAML: %s; indent with spaces, and quote a value that starts with *", message)
}

// checkVersion comes first, since a later version's keys would be reported as misspelt.
func (p *parser) checkVersion(root *yaml.Node) {
	for i := 0; root.Kind == yaml.MappingNode && i+1 < len(root.Content); i += 2 {
		if value := root.Content[i+1]; root.Content[i].Value == "version" && value.Value != strconv.Itoa(version) {
			p.fail(value.Line, "version %q is not known; this dtplan reads version %d, so upgrade it", value.Value, version)
		}
	}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (p *parser) pairs(n *yaml.Node, what string, each func(key, value *yaml.Node)) {
	if n.Kind != yaml.MappingNode {
		p.fail(n.Line, `%s must be lines of "key: value"`, what)
		return
	}
	seen := map[string]int{}
	for i := 0; i+1 < len(n.Content) && p.fault == nil; i += 2 {
		key := n.Content[i]
		if first, twice := seen[key.Value]; twice {
			p.fail(key.Line, "%q is already set on line %d; keep one", key.Value, first)
		}
		seen[key.Value] = key.Line
		each(key, resolve(n.Content[i+1]))
	}
}

func (p *parser) fields(n *yaml.Node, what string, known keys) {
	p.pairs(n, what, func(key, value *yaml.Node) {
		switch set := known[key.Value]; {
		case set == nil:
			p.fail(key.Line, "unknown key %q; %s", key.Value, suggest.Hint(key.Value, slices.Sorted(maps.Keys(known))))
		case !isNull(value):
			set(value)
		}
	})
}

// items reads a list, or one value as a list of one.
func items(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	return n.Content
}

func (p *parser) list(n *yaml.Node, read func(*yaml.Node) string) []string {
	var values []string
	for _, item := range items(n) {
		if p.fault == nil {
			values = append(values, read(resolve(item)))
		}
	}
	return values
}

func (p *parser) text(n *yaml.Node) string {
	if n.Kind != yaml.ScalarNode {
		p.fail(n.Line, `expected one value here; quote it if it holds ": " or starts with a bracket`)
	}
	return strings.TrimSpace(n.Value)
}

func (p *parser) choice(n *yaml.Node, what string, choices ...string) string {
	value := strings.ToLower(p.text(n))
	if !slices.Contains(choices, value) {
		p.fail(n.Line, "unknown %s %q; %s", what, n.Value, suggest.Hint(value, choices))
	}
	return value
}

func (p *parser) flag(n *yaml.Node) bool {
	switch strings.ToLower(p.text(n)) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		p.fail(n.Line, "%q is neither true nor false", n.Value)
	}
	return false
}

func (p *parser) pattern(n *yaml.Node) string {
	pattern := p.text(n)
	switch {
	case strings.HasPrefix(pattern, "!") || !strings.HasPrefix(n.Tag, "!!"):
		p.fail(n.Line, "a pattern cannot be negated with !; list the paths that are meant")
	case strings.Contains(pattern, `\`):
		p.fail(n.Line, "pattern %q holds a backslash; separate folders with /", pattern)
	case pattern == "" || isNull(n) || !doublestar.ValidatePattern(pattern):
		p.fail(n.Line, `%q is not a path pattern; write one such as "gen/**" or "*.pb.go"`, pattern)
	case strings.Count(pattern, "{") > 4 || strings.Count(pattern, "*") > 12:
		p.fail(n.Line, "pattern %q has more than 4 brace groups or 12 stars; split it", pattern)
	}
	return pattern
}

func (p *parser) effects(n *yaml.Node) map[string]string {
	effects := map[string]string{}
	p.pairs(n, `effects, as in "store.Flush: sync",`, func(call, kind *yaml.Node) {
		effects[strings.TrimSuffix(p.text(call), "()")] = p.choice(kind, "effect", catalog.EffectKinds()...)
	})
	return effects
}

func (p *parser) tests(n *yaml.Node) []TestCommand {
	var tests []TestCommand
	for _, item := range items(n) {
		test := TestCommand{Path: "."}
		p.fields(resolve(item), `each entry of tests, with "path" and "run",`, keys{
			"path": func(n *yaml.Node) { test.Path = p.pattern(n) },
			"run":  func(n *yaml.Node) { test.Run = p.text(n) },
		})
		if test.Run == "" {
			p.fail(item.Line, `this entry of tests has no command; add "run: ..."`)
		}
		tests = append(tests, test)
	}
	return tests
}
