package fix

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/runner"
	"github.com/org/dtplan-action/internal/runner/golang/code"
)

// renewField gives each test of a testify suite a fresh value of a field: the one that SetupSuite gives it once, or
// else its zero value. It reports whether the state is such a field.
func (f *fixer) renewField(change runner.Change) bool {
	owner, field, _ := strings.Cut(change.Name, ".")
	victim, ok := f.test(f.Test)
	if !ok || receiverType(victim) != owner || receiverName(victim) == "" {
		return false
	}
	setUp, exists := f.method(victim, "SetupTest")
	if !exists {
		setUp = victim
	}
	d, value := newDraft(), zeroOf(f.fieldType(victim, field))
	if once, ok := f.method(victim, "SetupSuite"); ok && assignment(once.Body, field) != nil {
		value = f.takeAssignment(d, once, field, setUp)
	}
	if value == "" || receiverName(setUp) == "" || len(f.State) > 1 {
		return true
	}
	statement := receiverName(setUp) + "." + field + " = " + value
	if exists {
		d.addAfter(setUp.Source, setUp.Body.Lbrace+1, statement)
	} else {
		first := f.firstMethod(victim)
		method := fmt.Sprintf("func (%s *%s) SetupTest() {\n%s\n}\n\n", receiverName(victim), owner, statement)
		d.splices[first.Source] = append(d.splices[first.Source], code.Splice{Start: first.Start(), End: first.Start(), Text: method})
	}
	f.offer(d, "give %s a fresh value in `SetupTest`", report.Code(field))
	return true
}

// takeAssignment moves the value of a field out of a method, and returns it as another spells it, or "".
func (f *fixer) takeAssignment(d *draft, from code.Function, field string, to code.Function) string {
	for _, statement := range from.Body.List {
		assign, ok := statement.(*ast.AssignStmt)
		if !ok || len(assign.Lhs) != 1 || code.LastName(assign.Lhs[0]) != field {
			continue
		}
		if len(from.Body.List) == 1 {
			d.splices[from.Source] = append(d.splices[from.Source], code.Splice{Start: from.Start(), End: from.Offset(from.End()), Text: ""})
		} else {
			d.removeLines(from.Source, statement)
		}
		return f.carry(d, from.Source, assign.Rhs[0], to.Source)
	}
	return ""
}

func receiverType(fn code.Function) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 {
		return ""
	}
	return strings.TrimPrefix(fn.Spell(fn.Recv.List[0].Type), "*")
}

func receiverName(fn code.Function) string {
	if fn.Recv == nil || len(fn.Recv.List) == 0 || len(fn.Recv.List[0].Names) == 0 {
		return ""
	}
	return fn.Recv.List[0].Names[0].Name
}

// method returns another method of the same type.
func (f *fixer) method(sibling code.Function, name string) (code.Function, bool) {
	for _, fn := range f.functions() {
		if fn.Name.Name == name && fn.IsBeside(sibling.Source) && receiverType(fn) == receiverType(sibling) {
			return fn, true
		}
	}
	return code.Function{}, false
}

// firstMethod returns the first test of a suite in the file that holds one of them.
func (f *fixer) firstMethod(test code.Function) code.Function {
	for _, fn := range f.functions() {
		if fn.Source == test.Source && code.IsTestFunction(fn) && receiverType(fn) == receiverType(test) {
			return fn
		}
	}
	return test
}

func (f *fixer) fieldType(method code.Function, name string) types.Type {
	if receiver := f.types(method.Source).Defs[method.Recv.List[0].Names[0]]; receiver != nil {
		if field, _, _ := types.LookupFieldOrMethod(receiver.Type(), true, receiver.Pkg(), name); field != nil {
			return field.Type()
		}
	}
	return types.Typ[types.Invalid]
}

// zeroOf spells a type's zero value, or returns "" if that needs the type's name.
func zeroOf(typ types.Type) string {
	switch typ := typ.Underlying().(type) {
	case *types.Struct, *types.Array:
	case *types.Basic:
		for info, zero := range map[types.BasicInfo]string{types.IsNumeric: "0", types.IsString: `""`, types.IsBoolean: "false"} {
			if typ.Info()&info != 0 {
				return zero
			}
		}
	default:
		return "nil"
	}
	return ""
}
