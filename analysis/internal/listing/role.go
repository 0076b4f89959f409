package listing

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/source"
)

// Role is what a file is to a reader.
type Role int

// The roles. Source is whatever is nothing else, so that a language needs no entry here.
const (
	Source Role = iota
	Data
	Prose
	Test
	generated
	credentials
)

var (
	credentialsName = regexp.MustCompile(`^(\.env(\..*)?|\.envrc|.*\.(env|pem|key|p12|pfx|jks|keystore|tfvars|tfstate|kubeconfig)|id_(rsa|dsa|ecdsa|ed25519)|\.(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)|kubeconfig|(credentials|secrets?)(\.(json|ya?ml|toml|ini|properties|txt))?)$`)
	lockName        = regexp.MustCompile(`(\.lock|\.sum|[-.]lock\.(json|yaml)|\.snap|\.svg|\.map)$`)
	proseName       = regexp.MustCompile(`\.(md|mdx|markdown|rst|adoc|txt)$|^(readme|licen[cs]e|notice|authors|changelog|changes)$`)
	dataName        = regexp.MustCompile(`^\.|^[^.]*$|\.(jsonc?|jsonl|ya?ml|toml|xml|ini|cfg|conf|properties|mod|work|csv|tsv|html?|s?css|po|golden|gradle|bazel|bzl|diff|patch)$`)
)

// RoleOf goes by the path alone.
func RoleOf(file string) Role {
	switch name, kind := strings.ToLower(path.Base(file)), source.KindOf(file); {
	case credentialsName.MatchString(name):
		return credentials
	case lockName.MatchString(name) || kind == source.Generated:
		return generated
	case proseName.MatchString(name):
		return Prose
	case kind == source.Test || kind == source.Support:
		return Test
	case dataName.MatchString(name):
		return Data
	}
	return Source
}

// ModelMark is in the header of a test that a model wrote.
const ModelMark = "A model wrote this test; read it before you run it."

// FromModel reports whether a file is such a test.
func FromModel(file string, text []byte) bool {
	const header = 500
	return RoleOf(file) == Test && bytes.Contains(text[:min(len(text), header)], []byte(ModelMark))
}
