package bot

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"
)

// A comment or issue remembers things in a hidden line right after its marker. The number is the format's version:
// later releases must still read it.
const statePrefix, stateSuffix = "<!-- dtplan-state:1:", " -->"

func stateLine(state any) string {
	var packed bytes.Buffer
	// None of this can fail: the level is valid, the target is a buffer, and states hold plain data.
	compressor, _ := flate.NewWriter(&packed, flate.BestCompression)
	_ = json.NewEncoder(compressor).Encode(state)
	_ = compressor.Close()
	return statePrefix + base64.StdEncoding.EncodeToString(packed.Bytes()) + stateSuffix + "\n"
}

// readState reads the line that text starts with. Maintainers can edit comments, so a damaged one counts as none.
func readState[T any](text string) T {
	const largest = 8 << 20
	var state, none T
	line, _, _ := strings.Cut(text, "\n")
	encoded, found := strings.CutPrefix(strings.TrimSuffix(strings.TrimSpace(line), stateSuffix), statePrefix)
	if !found {
		return none
	}
	unpacked := flate.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if json.NewDecoder(io.LimitReader(unpacked, largest)).Decode(&state) != nil {
		return none
	}
	return state
}
