package rollout

import (
	"cmp"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// setting is one value in a configuration file.
type setting struct {
	// scope identifies what holds the key, by names and not positions wherever it can.
	scope string
	// parent is the last key of the scope.
	parent, key, value string
	line               int
}

// toolingFile matches what configures builds, tests, editors and dashboards, and what only describes settings.
var toolingFile = regexp.MustCompile(`(?i)(^|/)(\.[^/]+/|ci/|dashboards?/|locales?/|i18n/|crds?/)` +
	`|(^|/)(\.[^/]*\.(ya?ml|json|toml)|package(-lock)?\.json|[^/]*lock\.(ya?ml|json)|[tj]sconfig[^/]*|pyproject\.toml|cargo\.toml` +
	`|tox\.ini|pytest\.ini|setup\.cfg|gradle[^/]*\.properties|(azure-pipelines|cloudbuild|buildspec|codecov|appveyor|taskfile|renovate|nextest` +
	`|jest|vitest|playwright|cypress|karma|mkdocs|action)\b[^/]*|[^/]*(openapi|swagger|schema|dashboard)[^/]*)$`)

// settingsReader returns the reader for a file, or nil if it does not configure a running system.
func settingsReader(file string) func(string) ([]setting, error) {
	if toolingFile.MatchString(file) {
		return nil
	}
	switch extension(file) {
	case ".yaml", ".yml", ".json":
		return readYAML
	case ".toml", ".properties", ".ini", ".conf", ".cfg", ".cnf", ".env", ".tf", ".tfvars", ".hcl":
		return readLines
	}
	if strings.HasPrefix(path.Base(file), ".env.") {
		return readLines
	}
	return nil
}

var (
	templateLine = regexp.MustCompile(`(?m)^[ \t]*(\{[{%].*[}%]\}[ \t]*|// .*)$`)
	templatePart = regexp.MustCompile(`\{\{.*?\}\}`)
	leadingTabs  = regexp.MustCompile(`(?m)^\t+`)
	// flagItem is an item of a list of arguments or of environment variables.
	flagItem = regexp.MustCompile(`^-{0,2}([\w.-]+)=(.*)$`)
)

// readYAML reads YAML and JSON. It passes over the directives of a Helm or Jinja template, and the comment lines of JSONC.
func readYAML(text string) ([]setting, error) {
	text = templatePart.ReplaceAllString(templateLine.ReplaceAllString(text, ""), "templated")
	decoder := yaml.NewDecoder(strings.NewReader(leadingTabs.ReplaceAllString(text, " ")))
	var settings []setting
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return settings, nil
		} else if err != nil {
			return nil, err
		}
		for _, root := range document.Content {
			scope := scalarAt(root, "kind") + "/" + scalarAt(valueAt(root, "metadata"), "name")
			settings = flatten(settings, root, setting{scope: scope})
		}
	}
}

func valueAt(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return &yaml.Node{}
}

func scalarAt(mapping *yaml.Node, key string) string {
	return valueAt(mapping, key).Value
}

// maxScope bounds the cost of deep nesting. Settings below it are not read.
const maxScope = 1000

func (s setting) inner(key string) setting {
	return setting{scope: s.scope + "/" + s.key, parent: s.key, key: key}
}

// flatten appends the scalars below node. It leaves aliases alone: the anchor's own place shows a change once.
func flatten(settings []setting, node *yaml.Node, at setting) []setting {
	if len(at.scope) > maxScope {
		return settings
	}
	switch node.Kind {
	case yaml.ScalarNode:
		at.value, at.line = node.Value, node.Line
		return append(settings, at)
	case yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			settings = flatten(settings, node.Content[i+1], at.inner(node.Content[i].Value))
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			name := cmp.Or(scalarAt(item, "name"), scalarAt(item, "id"), scalarAt(item, "job_name"))
			if match := flagItem.FindStringSubmatch(item.Value); match != nil {
				settings = flatten(settings, &yaml.Node{Kind: yaml.ScalarNode, Value: match[2], Line: item.Line}, at.inner(match[1]))
			} else if value := valueAt(item, "value"); name != "" && value.Kind == yaml.ScalarNode {
				settings = flatten(settings, value, at.inner(name))
			} else if item.Kind != yaml.ScalarNode {
				settings = flatten(settings, item, at.inner(name))
			}
		}
	}
	return settings
}

var (
	sectionLine = regexp.MustCompile(`^\[+([^\]]*)\]+`)
	valueLine   = regexp.MustCompile(`^(?:export\s+)?"?([\w.-]+)"?(?:\s*[=:]\s*|\s+)(.*?)\s*[;,]?(?:\s+(?:#|//|;).*)?$`)
)

// readLines reads the formats that have one key and value on a line, under [sections] or in braces.
func readLines(text string) ([]setting, error) {
	var settings []setting
	open := []setting{{}}
	inString := false
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		wasInString := inString
		if (strings.Count(line, `"""`)+strings.Count(line, `'''`))%2 == 1 {
			inString = !inString
		}
		switch top := open[len(open)-1]; {
		case wasInString, commentLine.MatchString(line), len(top.scope) > maxScope:
		case sectionLine.MatchString(line):
			open = []setting{{key: sectionLine.FindStringSubmatch(line)[1]}}
		case strings.HasSuffix(line, "{"):
			open = append(open, top.inner(strings.TrimRight(line, "{=: \t")))
		case strings.HasPrefix(line, "}") && len(open) > 1:
			open = open[:len(open)-1]
		default:
			if match := valueLine.FindStringSubmatch(line); match != nil {
				s := top.inner(match[1])
				s.value, s.line = strings.Trim(match[2], `"'`), i+1
				settings = append(settings, s)
			}
		}
	}
	return settings, nil
}
