//go:build !cgo

package syntax

import (
	"context"
	"errors"
)

func parseConcrete(context.Context, grammar, string, int) (*concreteFile, error) {
	return nil, errors.New("this dtplan was built without a C compiler and reads only Go; use a released binary, or build with CGO_ENABLED=1")
}
