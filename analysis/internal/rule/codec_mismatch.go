package rule

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/analysis/internal/change"
	"github.com/org/dtplan-action/analysis/internal/effect"
	"github.com/org/dtplan-action/internal/syntax"
)

var opposites = [][2]string{
	{"Unmarshal", "Marshal"}, {"unmarshal", "marshal"}, {"Decode", "Encode"}, {"decode", "encode"},
	{"Deserialize", "Serialize"}, {"deserialize", "serialize"}, {"from_", "to_"}, {"fromJSON", "toJSON"}, {"readFrom", "writeTo"},
}

// codecOf returns the encoder and decoder that a function is one of.
func codecOf(in *effect.Summary) (encoder, decoder *effect.Summary) {
	for _, pair := range opposites {
		for side, word := range pair {
			if !strings.Contains(in.Func.Name, word) {
				continue
			}
			name := strings.Replace(in.Func.Name, word, pair[1-side], 1)
			for _, other := range in.Package.Funcs() {
				if other.Func.Name != name || other.Func.Owner != in.Func.Owner && in.Func.Owner != "" && other.Func.Owner != "" {
					continue
				}
				if side == 0 {
					return other, in
				}
				return in, other
			}
			return nil, nil
		}
	}
	return nil, nil
}

// fieldsOf lists the fields of a type that a function names, in order, each with its first line.
func fieldsOf(in *effect.Summary, t *syntax.Type) (names []string, lines map[string]int) {
	lines = map[string]int{}
	sized := map[*syntax.Node]bool{}
	for n := range in.Func.Body.All() {
		name := n.Text
		if n.Is(syntax.Pair) {
			name = n.Kid(0).Text
		} else if sized[change.Sized(n)] = true; !n.Is(syntax.Field) || sized[n] {
			continue
		}
		if lines[name] == 0 && slices.ContainsFunc(t.Fields, func(v syntax.Var) bool { return v.Name == name }) {
			names, lines[name] = append(names, name), n.Line
		}
	}
	return names, lines
}

var codecMismatch = rule{name: "codec-mismatch", inspect: func(in *effect.Summary) []hazard {
	encoder, decoder := codecOf(in)
	if encoder == nil {
		return nil
	}
	first := encoder.First(func(e *effect.Effect) bool { return e.Is(effect.Read) && in.Package.Type(owner(e.Target)) != nil })
	if first == nil {
		return nil
	}
	written, writtenAt := fieldsOf(encoder, in.Package.Type(owner(first.Target)))
	read, readAt := fieldsOf(decoder, in.Package.Type(owner(first.Target)))
	if len(slices.DeleteFunc(slices.Clone(written), func(name string) bool { return readAt[name] == 0 })) < 2 {
		return nil
	}
	var found []hazard
	add := func(name, detail string, places ...place) {
		found = append(found, hazard{
			key: name, weight: map[bool]int{true: 30, false: 76}[handledApart(encoder, decoder, name)], places: places, detail: detail, subjects: []string{name},
			title: say("%s and %s disagree about %s", encoder, decoder, code(name)),
			trial: say("encode a value with every field set, and decode it; %s must come back the same", code(name)),
		})
	}
	for _, name := range written {
		if here := (place{encoder, writtenAt[name]}); readAt[name] == 0 && !helperNames(decoder, name) && !derived(decoder, name) && !onlyDecides(encoder, name) {
			add(name, say("%s writes %s (%s), and %s never sets it.", encoder, code(name), here, decoder), here, place{decoder, decoder.Func.Line})
		}
	}
	for _, name := range read {
		if here := (place{decoder, readAt[name]}); writtenAt[name] == 0 && !helperNames(encoder, name) && !onlyDecides(decoder, name) {
			add(name, say("%s sets %s (%s), and %s never writes it.", decoder, code(name), here, encoder), here, place{encoder, encoder.Func.Line})
		}
	}
	return found
}}

// handledApart reports whether a field has a codec of its own, or the decoder gives it a value that it did not read.
func handledApart(encoder, decoder *effect.Summary, field string) bool {
	for n := range decoder.Func.Body.All() {
		if n.Is(syntax.Pair) && n.Kid(0).Text == field && (n.Kid(1).Is(syntax.Literal) || decoder.IsParam(n.Kid(1).String())) {
			return true
		}
	}
	return encoder.First(func(e *effect.Effect) bool {
		return e.IsCall() && named(buildWords, e.Name) && (e.Subject.Last() == field || steers(field, e))
	}) != nil
}

// steers reports whether a field is one of several arguments to another field's encoder.
func steers(field string, call *effect.Effect) bool {
	return len(call.Args()) > 1 && slices.ContainsFunc(call.Args(), func(n *syntax.Node) bool { return n.Last() == field }) &&
		strings.Contains(call.Subject.String(), call.In.Func.Self+".")
}

// derived reports whether a type's constructor works a field out, from values that a decoder may give it under other names.
func derived(decoder *effect.Summary, field string) bool {
	return slices.ContainsFunc(decoder.Package.Named(field), func(e *effect.Effect) bool {
		return e.Is(effect.Store) && e.In.Func.Constructor && e.In.Func.Owner == decoder.Func.Owner && !e.Value.Is(syntax.Name) &&
			slices.ContainsFunc(identifiers(e.In.Sources(e.Value)), e.In.IsParam)
	})
}

func helperNames(in *effect.Summary, field string) bool {
	return in.Any(2, func(e *effect.Effect) bool { return e.Name == field })
}

// onlyDecides reports whether a field, such as a version, only steers the codec.
func onlyDecides(in *effect.Summary, field string) bool {
	return strings.Contains(strings.ToLower(field), "version") ||
		in.First(func(e *effect.Effect) bool { return e.Name == field }) != nil && in.First(func(e *effect.Effect) bool { return e.Name == field && !isTested(e) }) == nil
}
