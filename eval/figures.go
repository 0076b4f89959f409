package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
)

// measures are the overall figures. Each counts among the commits of one label.
var measures = []struct {
	label, name string
	holds       func(result) bool
}{
	{bug, "hit first", func(r result) bool { return r.commented() && r.among(1, r.hit) }},
	{bug, "hit in the top three", result.found},
	{bug, "right function in the top three", func(r result) bool { return r.commented() && r.among(3, r.atSite) }},
	{bug, "hit in the top three, quiet plans too", func(r result) bool { return r.among(3, r.hit) }},
	{bug, "got a comment", result.commented},
	{harmless, "left quiet", func(r result) bool { return r.Quiet }},
	{useful, "got a comment", result.commented},
	{noise, "got a comment", result.commented},
	{feature, "got a comment", result.commented},
	{ordinary, "got a comment", result.commented},
}

func (r result) found() bool { return r.commented() && r.among(3, r.hit) }

func (r result) missed() bool {
	switch r.Label {
	case bug:
		return !r.found()
	case useful:
		return !r.commented()
	case harmless, noise:
		return !r.Quiet
	}
	return false
}

// shown returns the findings of the comment, or all of them.
func (r result) shown(all bool) []finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f finding) bool { return !all && !f.InComment })
}

func printOverall(w io.Writer, run []result) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, m := range measures {
		holds, total := 0, 0
		for _, r := range run {
			if r.Label != m.label {
				continue
			}
			total++
			if m.holds(r) {
				holds++
			}
		}
		if total > 0 {
			fmt.Fprintf(table, "%s\t%s\t%d of %d\n", m.label, m.name, holds, total)
		}
	}
	table.Flush()
	var cpu float64
	var slowest result
	for _, r := range run {
		cpu += r.CPU
		if r.CPU >= slowest.CPU {
			slowest = r
		}
	}
	fmt.Fprintf(w, "CPU: %.1f s in all; at most %.1f s, for %s\n\n", cpu, slowest.CPU, slowest.commit)
}

// A tally counts one rule's findings.
type tally struct {
	inPlans, planHits int
	commentHits       int
	// inComments is by the commit's label.
	inComments map[string]int
}

func tallyRules(run []result) map[string]*tally {
	rules := map[string]*tally{}
	for _, r := range run {
		for _, f := range r.Findings {
			if rules[f.Rule] == nil {
				rules[f.Rule] = &tally{inComments: map[string]int{}}
			}
			t := rules[f.Rule]
			t.inPlans++
			if f.InComment {
				t.inComments[r.Label]++
			}
			if r.hit(f) {
				t.planHits++
			}
			if r.hit(f) && f.InComment {
				t.commentHits++
			}
		}
	}
	return rules
}

func printRules(w io.Writer, run []result) {
	present := slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		return !slices.ContainsFunc(run, func(r result) bool { return r.Label == label })
	})
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "rule\tin plans\thits\tin comments:")
	for _, label := range present {
		fmt.Fprintf(table, " %s\t", label)
	}
	fmt.Fprintln(table, " hits")
	rules := tallyRules(run)
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		t := rules[name]
		fmt.Fprintf(table, "%s\t%d\t%d\t%12s", name, t.inPlans, t.planHits, "")
		for _, label := range present {
			fmt.Fprintf(table, " %d\t", t.inComments[label])
		}
		fmt.Fprintf(table, " %d\n", t.commentHits)
	}
	table.Flush()
}
