package syntax

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"
)

var goNumberTypes = map[string]bool{
	"int": true, "int8": true, "int16": true, "int32": true, "int64": true, "float32": true, "float64": true,
	"uint": true, "uint8": true, "uint16": true, "uint32": true, "uint64": true, "uintptr": true,
}

func (r goReader) node(kind Kind, text string, pos token.Pos, kids ...*Node) *Node {
	return &Node{Kind: kind, Text: text, Line: r.line(pos), Kids: kids}
}

func (r goReader) block(pos token.Pos, statements []ast.Stmt) *Node {
	block := r.node(Block, "", pos)
	for _, statement := range statements {
		if n := r.statement(statement); n != nil {
			block.Kids = append(block.Kids, n)
		}
	}
	return block
}

func (r goReader) list(pos token.Pos, expressions ...ast.Expr) *Node {
	return r.node(List, "", pos, r.expressions(expressions)...)
}

func (r goReader) expressions(expressions []ast.Expr) []*Node {
	nodes := make([]*Node, 0, len(expressions))
	for _, expression := range expressions {
		if expression != nil {
			nodes = append(nodes, r.expression(expression))
		}
	}
	return nodes
}

func (r goReader) statement(statement ast.Stmt) *Node {
	if statement == nil {
		return nil
	}
	pos := statement.Pos()
	switch s := statement.(type) {
	case *ast.BlockStmt:
		return r.block(pos, s.List)
	case *ast.ExprStmt:
		return r.expression(s.X)
	case *ast.LabeledStmt:
		return r.statement(s.Stmt)
	case *ast.AssignStmt:
		return r.node(Assign, s.Tok.String(), pos, r.list(pos, s.Lhs...), r.list(pos, s.Rhs...))
	case *ast.IncDecStmt:
		return r.node(Assign, s.Tok.String()[:1]+"=", pos, r.list(pos, s.X), r.node(List, "", pos, r.node(Literal, "1", pos)))
	case *ast.DeclStmt:
		return r.localDeclaration(s)
	case *ast.IfStmt:
		return r.node(If, "", pos, r.statement(s.Init), r.expression(s.Cond), r.statement(s.Body), r.statement(s.Else))
	case *ast.ForStmt:
		return r.node(Loop, "", pos, r.statement(s.Init), r.expression(s.Cond), r.statement(s.Post), r.statement(s.Body))
	case *ast.RangeStmt:
		return r.node(Range, "", pos, r.list(pos, s.Key, s.Value), r.expression(s.X), r.statement(s.Body))
	case *ast.SwitchStmt:
		return r.cases(r.node(Switch, "", pos, r.statement(s.Init), r.expression(s.Tag)), s.Body)
	case *ast.TypeSwitchStmt:
		return r.cases(r.node(Switch, "type", pos, r.statement(s.Init), r.statement(s.Assign)), s.Body)
	case *ast.SelectStmt:
		return r.cases(r.node(Select, "", pos), s.Body)
	case *ast.ReturnStmt:
		return r.node(Return, "", pos, r.expressions(s.Results)...)
	case *ast.BranchStmt:
		if s.Label != nil {
			return r.node(Jump, s.Tok.String(), pos, r.expression(s.Label))
		}
		return r.node(Jump, s.Tok.String(), pos)
	case *ast.GoStmt:
		return r.node(Spawn, "", pos, r.expression(s.Call))
	case *ast.DeferStmt:
		return r.node(Defer, "", pos, r.expression(s.Call))
	case *ast.SendStmt:
		return r.node(Send, "", pos, r.expression(s.Chan), r.expression(s.Value))
	}
	return nil
}

func (r goReader) cases(parent *Node, body *ast.BlockStmt) *Node {
	for _, clause := range body.List {
		pos := clause.Pos()
		switch c := clause.(type) {
		case *ast.CaseClause:
			parent.Kids = append(parent.Kids, r.node(Case, "", pos, r.list(pos, c.List...), r.block(pos, c.Body)))
		case *ast.CommClause:
			awaited := r.node(List, "", pos)
			if c.Comm != nil {
				awaited.Kids = []*Node{r.statement(c.Comm)}
			}
			parent.Kids = append(parent.Kids, r.node(Case, "", pos, awaited, r.block(pos, c.Body)))
		}
	}
	return parent
}

func (r goReader) localDeclaration(s *ast.DeclStmt) *Node {
	declaration, ok := s.Decl.(*ast.GenDecl)
	if !ok {
		return nil
	}
	block := r.node(Block, "", s.Pos())
	for _, spec := range declaration.Specs {
		values, ok := spec.(*ast.ValueSpec)
		if !ok {
			continue
		}
		pos := values.Pos()
		assign := r.node(Assign, ":=", pos, r.node(List, "", pos), r.list(pos, values.Values...))
		for _, name := range values.Names {
			assign.Kids[0].Kids = append(assign.Kids[0].Kids, r.expression(name))
		}
		if len(values.Values) == 0 {
			assign.Kids = append(assign.Kids, r.node(Name, types.ExprString(values.Type), pos))
		}
		block.Kids = append(block.Kids, assign)
	}
	if len(block.Kids) <= 1 {
		return block.Kid(0)
	}
	return block
}

func (r goReader) expression(expression ast.Expr) *Node {
	if expression == nil {
		return nil
	}
	pos := expression.Pos()
	switch e := expression.(type) {
	case *ast.Ident:
		if e.Name == "nil" || e.Name == "true" || e.Name == "false" {
			return r.node(Literal, e.Name, pos)
		}
		return r.node(Name, e.Name, pos)
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			return r.node(String, text, pos)
		}
		return r.node(Literal, e.Value, pos)
	case *ast.ParenExpr:
		return r.expression(e.X)
	case *ast.StarExpr:
		return r.expression(e.X)
	case *ast.TypeAssertExpr:
		return r.expression(e.X)
	case *ast.IndexListExpr:
		return r.expression(e.X)
	case *ast.SelectorExpr:
		return r.node(Field, e.Sel.Name, e.Sel.Pos(), r.expression(e.X))
	case *ast.IndexExpr:
		return r.node(Index, "", pos, r.expression(e.X), r.expression(e.Index))
	case *ast.SliceExpr:
		return r.node(Index, ":", pos, r.expression(e.X), r.expression(e.Low), r.expression(e.High))
	case *ast.CallExpr:
		return r.call(e)
	case *ast.UnaryExpr:
		return r.unary(e)
	case *ast.BinaryExpr:
		return r.node(Binary, e.Op.String(), e.OpPos, r.expression(e.X), r.expression(e.Y))
	case *ast.KeyValueExpr:
		return r.node(Pair, "", pos, r.expression(e.Key), r.expression(e.Value))
	case *ast.CompositeLit:
		if e.Type == nil {
			return r.node(New, "object", pos, r.expressions(e.Elts)...)
		}
		return r.node(New, types.ExprString(e.Type), pos, r.expressions(e.Elts)...)
	case *ast.FuncLit:
		parameters := r.node(List, "", pos)
		for _, parameter := range r.variables(e.Type.Params) {
			parameters.Kids = append(parameters.Kids, r.node(Name, parameter.Name, pos))
		}
		return r.node(Closure, "", pos, parameters, r.statement(e.Body))
	}
	return r.node(Other, strings.ReplaceAll(types.ExprString(expression), "interface{}", "any"), pos)
}

func (r goReader) unary(e *ast.UnaryExpr) *Node {
	switch e.Op {
	case token.AND:
		return r.expression(e.X)
	case token.ARROW:
		return r.node(Receive, "", e.Pos(), r.expression(e.X))
	}
	return r.node(Unary, e.Op.String(), e.Pos(), r.expression(e.X))
}

func (r goReader) call(e *ast.CallExpr) *Node {
	if builtin, ok := e.Fun.(*ast.Ident); ok && len(e.Args) > 0 {
		switch {
		case builtin.Name == "panic":
			return r.node(Throw, "", e.Pos(), r.expression(e.Args[0]))
		case builtin.Name == "make" || builtin.Name == "new":
			return r.node(New, types.ExprString(e.Args[0]), e.Pos(), r.expressions(e.Args[1:])...)
		case goNumberTypes[builtin.Name]:
			return r.expression(e.Args[0])
		}
	}
	return r.node(Call, "", e.Lparen, append([]*Node{r.expression(e.Fun)}, r.expressions(e.Args)...)...)
}
