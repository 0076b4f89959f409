package golang

import (
	"bytes"
	"go/format"
	"slices"

	"github.com/aymanbagabas/go-udiff"
)

// keepUntouched returns a formatted edit without what gofmt alone would change in the original, so that a patch to an
// unformatted file, or one with CR LF, holds only its own lines.
func keepUntouched(original, edited []byte) []byte {
	plain := bytes.ReplaceAll(original, []byte("\r\n"), []byte("\n"))
	if formatted, err := format.Source(plain); err == nil && !bytes.Equal(formatted, plain) {
		own := udiff.Lines(string(formatted), string(edited))
		undo := slices.DeleteFunc(udiff.Lines(string(formatted), string(plain)), func(u udiff.Edit) bool {
			return slices.ContainsFunc(own, func(o udiff.Edit) bool { return o.Start <= u.End && u.Start <= o.End })
		})
		if merged, err := udiff.ApplyBytes(formatted, append(own, undo...)); err == nil {
			edited = merged
		}
	}
	if bytes.Count(original, []byte("\r\n"))*2 > bytes.Count(original, []byte("\n")) {
		return bytes.ReplaceAll(edited, []byte("\n"), []byte("\r\n"))
	}
	return edited
}
