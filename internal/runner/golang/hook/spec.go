package hook

// Listing reports whether Ginkgo's specs are only to be listed.
func Listing() bool { return request.List }

// BeginSpec hears of the start of each spec that runs.
func BeginSpec(text string) {
	_, _ = Stdout.WriteString(SpecBoundary)
	emit(Event{Kind: EventBeginSpec, Name: text})
	if text == request.First && !firstBegun {
		firstBegun = true
		beforeFirst()
	}
	if text == request.Last && !lastBegun {
		lastBegun = true
		beforeLast()
	}
}

// Several specs may have one text.
var firstBegun, lastBegun bool

// EndSpec passes on Ginkgo's report of a spec.
func EndSpec(report []byte) { emit(Event{Kind: EventSpec, Name: string(report)}) }
