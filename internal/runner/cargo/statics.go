package cargo

import (
	"debug/elf"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const largestStatic = 64 << 10

// What the standard library and the harness keep is no test's doing.
var foreignCrates = []string{"std", "core", "alloc", "test", "std_detect", "panic_unwind", "dtplan_harness", "getopts"}

// statics describes a binary's writable statics for the harness, the project's first. Only ELF files are read.
func statics(path string, own func(crate string) bool) []string {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	symbols, _ := file.Symbols()
	anchor := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "DTPLAN_ANCHOR" })
	if anchor < 0 {
		return nil
	}
	var first, rest []string
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) != elf.STT_OBJECT || s.Size == 0 || s.Size > largestStatic || int(s.Section) >= len(file.Sections) {
			continue
		}
		parts := demangle(s.Name)
		if section := file.Sections[s.Section].Name; section != ".data" && section != ".bss" || len(parts) < 2 || slices.Contains(foreignCrates, parts[0]) {
			continue
		}
		line := fmt.Sprintf("%d %d %s", int64(s.Value)-int64(symbols[anchor].Value), s.Size, strings.Join(parts, "::"))
		if own(parts[0]) {
			first = append(first, line)
		} else {
			rest = append(rest, line)
		}
	}
	return append(first, rest...)
}

var (
	legacyHash = regexp.MustCompile(`^h[0-9a-f]{16}$`)
	// lazy_static keeps its value inside the Deref of a type that bears the name.
	lazyStatic = regexp.MustCompile(`^_\$LT\$([\w.]+)\$u20\$as\$u20\$`)
	// In the v0 scheme, these come between the names of a plain path.
	v0Filler = regexp.MustCompile(`^(?:N[a-zA-Z]|C|s[0-9a-zA-Z]*_)+`)
	length   = regexp.MustCompile(`^[1-9]\d{0,3}`)
)

// demangle returns the path of a static in either of rustc's schemes, or nothing for any other symbol.
func demangle(symbol string) []string {
	rest, legacy := strings.CutPrefix(symbol, "_ZN")
	if !legacy {
		var v0 bool
		if rest, v0 = strings.CutPrefix(symbol, "_R"); !v0 {
			return nil
		}
	}
	var parts []string
	for {
		if !legacy {
			rest = rest[len(v0Filler.FindString(rest)):]
		}
		digits := length.FindString(rest)
		size, _ := strconv.Atoi(digits)
		if rest = rest[len(digits):]; !legacy {
			rest = strings.TrimPrefix(rest, "_")
		}
		if size == 0 || size > len(rest) || legacyHash.MatchString(rest[:size]) {
			return parts
		}
		if match := lazyStatic.FindStringSubmatch(rest[:size]); match != nil {
			return strings.Split(match[1], "..")
		}
		parts, rest = append(parts, rest[:size]), rest[size:]
	}
}
