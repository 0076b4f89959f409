package fix

import (
	"bytes"
	"go/format"
	"slices"

	"github.com/org/dtplan-action/internal/diff"
)

// keepUntouched returns a formatted edit without what gofmt alone would change in the original, so that a patch to an
// unformatted file, or one with CR LF, holds only its own lines.
func keepUntouched(original, edited []byte) []byte {
	plain := bytes.ReplaceAll(original, []byte("\r\n"), []byte("\n"))
	if formatted, err := format.Source(plain); err == nil && !bytes.Equal(formatted, plain) {
		own := diff.Edits(string(formatted), string(edited))
		undo := slices.DeleteFunc(diff.Edits(string(formatted), string(plain)), func(u diff.Edit) bool {
			return slices.ContainsFunc(own, func(o diff.Edit) bool { return o.Line <= u.Line+u.Count && u.Line <= o.Line+o.Count })
		})
		edited = []byte(diff.Edited(string(formatted), append(own, undo...)))
	}
	if bytes.Count(original, []byte("\r\n"))*2 > bytes.Count(original, []byte("\n")) {
		return bytes.ReplaceAll(edited, []byte("\n"), []byte("\r\n"))
	}
	return edited
}
