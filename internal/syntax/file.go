// Package syntax parses a source file into one tree shape that all languages share.
package syntax

// Language names a source language.
type Language string

// The languages.
const (
	Go         Language = "go"
	Python     Language = "python"
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
	Rust       Language = "rust"
	Java       Language = "java"
)

// File is a parsed source file.
type File struct {
	Path     string
	Language Language
	// Package is the declared package, in languages that declare one.
	Package string
	// Imports maps a local name to what it stands for, as in "sql" → "database/sql" or "sleep" → "time.sleep".
	Imports map[string]string
	// Constraint is the file's build constraint, in languages that have them.
	Constraint string
	Funcs      []*Func
	Types      []*Type
	// Vars holds top-level variables and constants.
	Vars     []Var
	Comments []Comment
	// Test marks a file that holds only tests and their helpers.
	Test      bool
	Generated bool
	// Partial marks a file with syntax that the parser did not know; the rest of it is there.
	Partial bool
}

// Func is a named function or method. Anonymous functions are Closure nodes in its body.
type Func struct {
	File *File
	Name string
	// Owner is the type of a method.
	Owner string
	// Self is what the body calls its receiver. Every use of a field is spelled Self.field, in Java too.
	Self string
	// Params leaves out the receiver.
	Params, Results []Var
	// TypeParams names the type parameters of the function and of its owner.
	TypeParams    []string
	Doc           string
	DocLine       int
	Line, EndLine int
	// Attributes holds decorators, annotations and attributes as written, without their sigils.
	Attributes []string
	Exported   bool
	Async      bool
	// Constructor marks the language's own constructors, such as __init__.
	Constructor bool
	// Test marks a test case. For jest and vitest, Name is then the case's title.
	Test bool

	body *Node
	// later stands in for body in an outline. source is the body's text, in Go.
	later  func() *Node
	source string
}

// FullName is Name or Owner.Name.
func (f *Func) FullName() string {
	if f.Owner == "" {
		return f.Name
	}
	return f.Owner + "." + f.Name
}

// Type is a struct, class, interface or enum.
type Type struct {
	File *File
	Name string
	// Fields includes those that a constructor assigns, in languages that need no declaration.
	Fields []Var
	// Bases holds embedded, extended and implemented types.
	Bases []string
	// Underlying is the type as written, where it is no struct, class or interface.
	Underlying    string
	Interface     bool
	Attributes    []string
	Doc           string
	DocLine       int
	Line, EndLine int
}

// Var is a field, parameter, result, variable or constant.
type Var struct {
	Name string
	// Type is as written, or empty.
	Type string
	// Tag holds a Go struct tag, or the field's attributes.
	Tag   string
	Doc   string
	Line  int
	Const bool
	// Value is the initial or default value, or nil.
	Value *Node
}

// Comment is one line of a comment, without its markers.
type Comment struct {
	Line int
	Text string
}
