package render

import (
	_ "embed"
	"html/template"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

//go:embed check.html
var checkPageSource string

// historyBar is an operation on the page's grid, whose columns are the distinct moments in order.
type historyBar struct {
	report.HistoryOp
	Row, From, To  int
	When, Sentence string
}

// CheckHTML draws a violation as a page with a lane for each process. It has no script, and loads nothing.
func CheckHTML(c *report.Check) (string, error) {
	var moments []int64
	for _, o := range c.Violation {
		if moments = append(moments, o.Invoke); o.Complete != nil {
			moments = append(moments, *o.Complete)
		}
	}
	slices.Sort(moments)
	moments = slices.Compact(moments)
	// Column 1 names the lanes, and one beyond the last moment takes what may still happen.
	column := func(moment int64) int { return 2 + slices.Index(moments, moment) }

	plain := (&sheet{}).sentence
	var lanes []historyBar
	var bars []historyBar
	for _, o := range c.Violation {
		bar := historyBar{HistoryOp: o, From: column(o.Invoke), To: len(moments) + 3, When: historyInterval(c, o), Sentence: plain(historySentence(o))}
		if o.Outcome != report.OpTimedOut {
			bar.To = column(*o.Complete) + 1
		}
		lane := slices.IndexFunc(lanes, func(last historyBar) bool { return last.Process == o.Process && last.To <= bar.From })
		if lane < 0 {
			lane, lanes = len(lanes), append(lanes, bar)
		}
		bar.Row = lane + 1
		lanes[lane], bars = bar, append(bars, bar)
	}
	page, err := template.New("").Parse(checkPageSource)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = page.Execute(&out, map[string]any{"Title": checkTitle(c), "Reason": plain(c.Reason), "Notes": mapAll(c.Notes, plain),
		"Columns": len(moments) + 1, "Lanes": lanes, "Bars": bars})
	return out.String(), err
}
