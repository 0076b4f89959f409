package main

import (
	"fmt"
	"io"
	"slices"
)

// printChanges lists the findings that two runs do not share, for the commits that both planned.
func printChanges(w io.Writer, before, after []result, all bool) {
	earlier := map[string]result{}
	for _, r := range before {
		earlier[r.ID] = r
	}
	fmt.Fprintln(w)
	compared, added, removed := 0, 0, 0
	for _, now := range after {
		then, ok := earlier[now.ID]
		if !ok || then.Error != "" || now.Error != "" {
			continue
		}
		gone, come := without(then.shown(all), now.shown(all)), without(now.shown(all), then.shown(all))
		compared, added, removed = compared+1, added+len(come), removed+len(gone)
		if len(gone)+len(come) > 0 {
			fmt.Fprintf(w, "%s, %s\n", now.commit, now.Label)
		}
		printSigned(w, "-", now.commit, gone)
		printSigned(w, "+", now.commit, come)
	}
	fmt.Fprintf(w, "%d added and %d removed; %d of %d commits were planned in both runs\n", added, removed, compared, len(after))
}

func printSigned(w io.Writer, sign string, c commit, findings []finding) {
	for _, f := range findings {
		mark := ""
		if c.hit(f) {
			mark = " [hit]"
		}
		fmt.Fprintf(w, "  %s %s%s\n", sign, f, mark)
	}
}

// without takes one finding from these for each of the others with the same rule and function. Wording and lines may differ.
func without(these, others []finding) []finding {
	for _, other := range others {
		same := func(f finding) bool {
			return f.Rule == other.Rule && f.File == other.File && f.Function == other.Function
		}
		if i := slices.IndexFunc(these, same); i >= 0 {
			these = slices.Delete(these, i, i+1)
		}
	}
	return these
}
