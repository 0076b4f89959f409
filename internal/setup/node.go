package setup

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

func word(text string) *yaml.Node {
	node := new(yaml.Node)
	node.SetString(text)
	return node
}

// mapping takes keys and values in turn.
func mapping(entries ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: entries}
}

// parsed reads YAML of our own.
func parsed(text string) *yaml.Node {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		panic(err)
	}
	return document.Content[0]
}

func set(node *yaml.Node, key string, value *yaml.Node) {
	if i := slices.Index(keys(node), key); i >= 0 {
		node.Content[2*i+1] = value
	} else {
		node.Content = append(node.Content, word(key), value)
	}
}

func remove(node *yaml.Node, key string) {
	if i := slices.Index(keys(node), key); i >= 0 {
		node.Content = slices.Delete(node.Content, 2*i, 2*i+2)
	}
}

// walk visits a tree that has no aliases.
func walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, item := range node.Content {
		walk(item, visit)
	}
}

func sameValue(a, b *yaml.Node) bool {
	return a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}
