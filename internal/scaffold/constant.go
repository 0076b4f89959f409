package scaffold

import (
	"go/constant"
	"go/token"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/syntax"
)

var arithmetic = map[string]token.Token{"+": token.ADD, "-": token.SUB, "*": token.MUL, "/": token.QUO}

// constant works out a number or a string, or returns nil.
func (r boundsReader) constant(n *syntax.Node, depth int) constant.Value {
	// Names may be defined by each other.
	const deepest = 8
	switch {
	case n == nil || depth > deepest:
	case n.Is(syntax.String) && len(n.Kids) == 0:
		return constant.MakeString(n.Text)
	case n.Is(syntax.Literal):
		return parseNumber(n.Text)
	case n.Is(syntax.Name) || n.Is(syntax.Field):
		if _, local := r.locals[n.Text]; !local || n.Is(syntax.Field) {
			if c := r.outside(n.String()); c != nil {
				return c
			}
		}
		return r.constant(r.definition(n.String()), depth+1)
	case n.Is(syntax.Call) && slices.Contains(keepingCalls, n.Last()):
		return r.constant(n.Kid(1), depth+1)
	case n.Is(syntax.Unary) && n.Text == "-":
		return compute(constant.MakeInt64(0), "-", r.constant(n.Kid(0), depth+1))
	case n.Is(syntax.Binary):
		return compute(r.constant(n.Kid(0), depth+1), n.Text, r.constant(n.Kid(1), depth+1))
	}
	return nil
}

func parseNumber(text string) constant.Value {
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		return compute(constant.MakeInt64(0), "-", parseNumber(rest))
	}
	for _, form := range []token.Token{token.INT, token.FLOAT} {
		if c := constant.MakeFromLiteral(text, form, 0); isNumber(c) {
			return c
		}
	}
	if strings.HasPrefix(text, "'") && len(text) > 2 {
		if c := constant.MakeFromLiteral(text, token.CHAR, 0); isNumber(c) {
			return c
		}
	}
	return nil
}

func isNumber(c constant.Value) bool {
	return c != nil && (c.Kind() == constant.Int || c.Kind() == constant.Float)
}

func compute(a constant.Value, operator string, b constant.Value) constant.Value {
	if !isNumber(a) || !isNumber(b) || operator == "/" && constant.Sign(b) == 0 {
		return nil
	}
	if op, ok := arithmetic[operator]; ok {
		return constant.BinaryOp(a, op, b)
	}
	const (
		highestPower = 128
		widestBase   = 64
	)
	times, whole := constant.Uint64Val(constant.ToInt(b))
	if a = constant.ToInt(a); !whole || times > highestPower || a.Kind() != constant.Int || constant.BitLen(a) > widestBase {
		return nil
	}
	switch operator {
	case "<<":
		return constant.Shift(a, token.SHL, uint(times))
	case "**":
		power := constant.MakeInt64(1)
		for range times {
			power = constant.BinaryOp(power, token.MUL, a)
		}
		return power
	}
	return nil
}
