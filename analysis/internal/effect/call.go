package effect

import (
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/phrase"
	"github.com/org/dtplan-action/internal/syntax"
)

var (
	removingName = regexp.MustCompile(`(?i)^(delete|remove|pop|clear|discard|shift|poll|drain|take|truncate|splice)`)
	// starterName matches a project's own helpers for starting a goroutine or thread.
	starterName  = regexp.MustCompile(`^_*(?i:(start|spawn|run)_?(in_?)?(goroutine|thread|background))`)
	unsafeMethod = regexp.MustCompile(`^(?i:(method)?(post|patch))$`)
)

func (w *walker) call(n *syntax.Node) {
	if IsLog(n) {
		w.emit(Log, n)
		return
	}
	arguments := n.Kids[min(1, len(n.Kids)):]
	for _, argument := range arguments {
		if !argument.Is(syntax.Closure) {
			w.value(argument)
		}
	}
	if callee := n.Kid(0); callee.Is(syntax.Closure) {
		w.closure(Handed, callee)
		return
	}
	e := w.invoke(n)
	if w.exclusively(e) {
		return
	}
	for _, argument := range arguments {
		if argument.Is(syntax.Closure) && (e.Kind == Spawn || starterName.MatchString(e.Name)) {
			w.closure(Detached, argument)
		} else if argument.Is(syntax.Closure) {
			w.closure(Handed, argument)
		}
	}
}

// invoke notes the call itself, once its arguments have been walked.
func (w *walker) invoke(n *syntax.Node) *Effect {
	callee := n.Kid(0)
	subject := n.Kid(1)
	switch {
	case callee.Is(syntax.Field) && !w.isImport(callee.Kid(0)):
		subject = callee.Kid(0)
		w.value(subject)
	case !callee.Is(syntax.Name) && !callee.Is(syntax.Field):
		w.value(callee)
	}
	e := w.about(w.emit(Call, n), subject)
	e.Name, e.Select = callee.Last(), w.arm
	w.calls[n] = e
	w.classify(e)
	w.refine(e)
	w.apply(e)
	return e
}

func (s *Summary) isImport(n *syntax.Node) bool {
	return n.Is(syntax.Name) && s.Local(n) == nil && s.Func.File.Imports[n.Text] != ""
}

func (w *walker) classify(e *Effect) {
	callee, pkg := e.Node.Kid(0), w.Package
	qualified, method := "", ""
	if callee.Is(syntax.Field) && !w.isImport(callee.Kid(0)) {
		method, e.receiver = callee.Text, w.typeOf(callee.Kid(0))
	}
	switch {
	case e.receiver.text != "":
		qualified = e.receiver.qualified() + "." + method
	case w.Local(callee.RootName()) == nil && isPath(callee):
		qualified = qualify(callee.String(), w.Func.File)
	}
	e.Callee, e.Qualified = w.resolve(callee, len(e.Args())), qualified
	if kind := w.ownKind(e); kind != "" {
		e.Kind = kind
	} else if target := w.Target(callee); e.Callee == nil && (target != "" && w.holdsFunction(callee) || w.IsParam(callee)) {
		e.Kind, e.Subject, e.Target = Callback, callee, target
	} else if kind := pkg.library.kind(qualified, method); e.Callee == nil && kind != "" {
		e.Kind = kind
	}
}

func isPath(n *syntax.Node) bool {
	return n.Is(syntax.Name) || n.Is(syntax.Field) && isPath(n.Kid(0))
}

// holdsFunction reports whether a called field is surely no inherited method.
func (w *walker) holdsFunction(field *syntax.Node) bool {
	return w.Package.Field(w.Target(field)) != nil
}

// ownKind applies the repository's settings, which name a call by its last parts or by its type.
func (w *walker) ownKind(e *Effect) Kind {
	own := w.Package.program.own
	if len(own) == 0 {
		return ""
	}
	names := []string{e.receiver.name() + "." + e.Name}
	if e.Callee != nil {
		names = append(names, e.Callee.FullName(), e.Callee.File.Package+"."+e.Name)
	}
	for _, name := range append(names, e.Spelling()) {
		for more := true; more; _, name, more = strings.Cut(name, ".") {
			if kind, ok := own[name]; ok {
				return Kind(kind)
			}
		}
	}
	return ""
}

// resolve finds the package's own function that a name or selector stands for. arguments is -1 outside a call.
func (s *Summary) resolve(callee *syntax.Node, arguments int) *syntax.Func {
	pkg, file := s.Package, s.Func.File
	if callee.Is(syntax.Name) && s.Local(callee) == nil {
		return pkg.function(callee.Text, file, arguments)
	}
	if !callee.Is(syntax.Field) || len(pkg.methods[callee.Text]) == 0 {
		return nil
	}
	receiver := callee.Kid(0)
	owner := s.typeOf(receiver).name()
	if receiver.Is(syntax.Name) && s.Local(receiver) == nil && owner == "" {
		if owner = receiver.Text; owner == "Self" {
			owner = s.Func.Owner
		}
	}
	if found := pkg.method(owner, callee.Text, file, arguments, 0); found != nil {
		return found
	}
	// With no type to go by, only a name that nothing outside the package is likely to have is safe.
	only := pkg.methods[callee.Text]
	if declared := pkg.types[owner]; len(only) != 1 || owner != "" && (declared == nil || !declared.Interface) || s.isImport(receiver) {
		return nil
	}
	hidden := !only[0].Exported && (pkg.Language == syntax.Go || strings.HasPrefix(callee.Text, "_"))
	if hidden && arguments == len(only[0].Params) || only[0] != s.Func && arguments >= 0 && arguments <= len(only[0].Params) && rareName(callee.Text) &&
		pkg.library.kind("", callee.Text) == "" && only[0].Owner != s.Func.Owner {
		return only[0]
	}
	return nil
}

func rareName(name string) bool {
	const long = 12
	return len(name) >= long && len(phrase.Words(name)) > 1
}

// apply draws what follows from a call's kind.
func (w *walker) apply(e *Effect) {
	switch e.Kind {
	case Lock, ReadLock, TryLock, Unlock:
		w.locking(e)
	case Call:
		w.lockingThrough(e)
	case Sort:
		w.store(e.Node, sorted(e.Subject), nil, InPlace)
	case Mutate:
		way := Insert
		if removingName.MatchString(e.Name) {
			way = Delete
		}
		w.store(e.Node, e.Subject, nil, way)
	case AtomicStore:
		way := Adjust
		if strings.HasPrefix(strings.ToLower(e.Name), "store") || e.Name == "set" {
			way = Replace
		}
		w.store(e.Node, e.Subject, e.Node.Kid(len(e.Node.Kids)-1), way).Atomic = true
	case Request:
		e.Kind = Remote
		if slices.ContainsFunc(e.Args(), func(n *syntax.Node) bool { return unsafeMethod.MatchString(w.Resolve(n).Text) }) {
			e.Kind = RemoteWrite
		}
	}
	if e.Is(Query, Call) && e.Callee == nil {
		if e.Statement = w.statementIn(e.Args()); e.Statement != nil {
			e.Kind = Query
		}
	}
}

// sorted looks through a conversion such as byKey(items).
func sorted(n *syntax.Node) *syntax.Node {
	if n.Is(syntax.Call) && len(n.Kids) == 2 && (n.Kid(0).Is(syntax.Name) || n.Root() == "sort") {
		return n.Kid(1)
	}
	return n
}
