package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
	"github.com/org/dtplan-action/internal/textfile"
)

const mostFiles = 10000

// record is what a file says of a past experiment.
type record struct {
	file string
	report.Postmortem
	written bool // It has a postmortem.
}

// ReviewFolder measures a practice by its past experiments: their postmortems, and the plans that have none.
func ReviewFolder(folder fs.FS, subject string, now time.Time) (*report.ChaosReview, error) {
	review := newReview("folder", subject)
	records, err := readRecords(folder, review)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, errors.New("it holds no plan or postmortem; save them there with dtplan chaos design and postmortem")
	}
	measure := func(name, met string, judge func(record) (status, why string)) {
		worst, reasons := report.CheckMet, []string(nil)
		for _, r := range records {
			if status, why := judge(r); status != report.CheckMet {
				reasons = append(reasons, report.Code(r.file)+" "+why)
				worst = map[bool]string{true: worst, false: status}[worst == report.CheckNotMet]
			}
		}
		if len(reasons) > 10 {
			reasons = append(reasons[:10], fmt.Sprintf("and %d more", len(reasons)-10))
		}
		addCheck(review, name, worst, cmp.Or(strings.Join(reasons, "; "), met)+".")
	}
	all := "Of " + report.Count(len(records), "experiment") + ", "
	measure("Complete", all+"each has a hypothesis, abort criteria and a blast radius", record.complete)
	measure("Within budget", all+"none used over 10% of the error budget", record.withinBudget)
	cadence(review, records, now)
	measure("Followed up", all+"each shipped a follow-up", record.followedUp)
	measure("Contained", "None reached customers in the last 90 days", func(r record) (string, string) { return r.contained(now) })
	return review, nil
}

func readRecords(folder fs.FS, review *report.ChaosReview) ([]record, error) {
	var records []record
	seen := 0
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if seen++; err != nil || seen > mostFiles {
			return cmp.Or(err, fmt.Errorf("it holds over %d files; name the folder of the experiments alone", mostFiles))
		}
		if entry.IsDir() && name != "." && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || !slices.Contains([]string{".md", ".markdown", ".txt", ".json"}, strings.ToLower(path.Ext(name))) {
			return nil
		}
		switch r, err := readRecord(folder, name); {
		case errors.Is(err, errNotAPlan):
			review.Warnings = append(review.Warnings, report.Code(name)+" is neither a plan nor a postmortem, and was left out.")
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		default:
			records = append(records, r)
		}
		return nil
	})
	// A postmortem restates its plan. One saved in two formats is one experiment.
	written, counted := map[string]bool{}, map[string]bool{}
	for _, r := range records {
		written[r.identity()] = written[r.identity()] || r.written
	}
	return slices.DeleteFunc(records, func(r record) bool {
		key := fmt.Sprint(r.written, r.Date, strings.TrimSuffix(r.file, path.Ext(r.file)))
		again := counted[key]
		counted[key] = true
		return again || !r.written && written[r.identity()]
	}), err
}

func (r record) identity() string {
	return r.Experiment.Name + "\n" + criteria.Normalize(r.Experiment.Hypothesis)
}

func readRecord(folder fs.FS, name string) (record, error) {
	r := record{file: name}
	file, err := folder.Open(name)
	if err != nil {
		return r, err
	}
	defer file.Close()
	text, err := textfile.Read(file, LargestPlan)
	if err != nil {
		return r, err
	}
	if isJSON(text) {
		err = decode(text, "postmortem", &r.Postmortem)
		if r.written = err == nil; errors.Is(err, errNotAPlan) {
			err = decode(text, "experiment", &r.Experiment)
		}
		return r, err
	}
	d := readDocument(string(text))
	e, err := d.experiment()
	if err != nil {
		return r, err
	}
	r.Experiment, r.Date, r.FollowUps = *e, d.word("date"), d.tasks
	r.ReachedCustomers, _ = YesNo(d.word("customers"))
	r.written = d.kind == "postmortem" || len(d.tasks) > 0
	if figure, _, found := strings.Cut(d.word("budget"), "%"); found && r.written {
		used, err := criteria.ParseQuantity(figure)
		if err != nil {
			return r, fmt.Errorf("the budget used: %w", err)
		}
		r.BudgetPercent = used.Value
	}
	return r, nil
}

// YesNo reads the answer that text starts with, as "yes", "no" or "unknown".
func YesNo(text string) (answer string, understood bool) {
	switch notInName.Split(strings.ToLower(strings.TrimSpace(text)), 2)[0] {
	case "yes", "y", "true":
		return "yes", true
	case "no", "n", "false", "none":
		return "no", !strings.EqualFold(text, "n/a")
	case "unknown", "":
		return "unknown", true
	}
	return "unknown", false
}

func (r record) complete() (status, why string) {
	var lacks []string
	e := r.Experiment
	if blank(e.Hypothesis) {
		lacks = append(lacks, "a hypothesis")
	}
	if blank(e.AbortIf) {
		lacks = append(lacks, "abort criteria")
	}
	if e.Radius == nil || e.Radius.TrafficShare == 0 || e.Radius.DurationMin == 0 {
		lacks = append(lacks, "a blast radius")
	}
	if len(lacks) > 0 {
		return report.CheckNotMet, "lacks " + strings.Join(lacks, " and ")
	}
	return report.CheckMet, ""
}

func (r record) withinBudget() (status, why string) {
	used, known := r.BudgetPercent, r.written && (r.BudgetPercent > 0 || r.Experiment.Radius != nil)
	if !known && r.Experiment.Radius != nil {
		if b, err := Blast(radiusOf(r.Experiment.Radius)); err == nil {
			used, known = b.BudgetPercent, true
		}
	}
	switch {
	case !known:
		return report.CheckUnknown, "has no radius to work the budget out from"
	case used > yellowUpTo:
		return report.CheckNotMet, fmt.Sprintf("used %v%%", used)
	}
	return report.CheckMet, ""
}

func (r record) followedUp() (status, why string) {
	switch {
	case !r.written:
		return report.CheckNotMet, "has no postmortem"
	case !slices.ContainsFunc(r.FollowUps, func(f report.FollowUp) bool { return f.Shipped }):
		return report.CheckNotMet, "has no follow-up ticked"
	}
	return report.CheckMet, ""
}

func (r record) contained(now time.Time) (status, why string) {
	switch date, dated := parseDate(r.Date); {
	case r.ReachedCustomers == "no", dated && now.Sub(date) > 90*24*time.Hour:
		return report.CheckMet, ""
	case r.ReachedCustomers == "yes":
		return report.CheckNotMet, "reached customers"
	}
	return report.CheckUnknown, "does not say whether it reached customers"
}

func cadence(review *report.ChaosReview, records []record, now time.Time) {
	var dates []time.Time
	for _, r := range records {
		if date, dated := parseDate(r.Date); dated {
			dates = append(dates, date)
		} else if r.written {
			review.Warnings = append(review.Warnings, report.Code(r.file)+" has no date; add a line such as `Date: 2026-03-31`.")
		}
	}
	if len(dates) < 2 {
		addCheck(review, "Regular", report.CheckUnknown, "It takes two dated postmortems to tell how far apart they are.")
		return
	}
	slices.SortFunc(dates, time.Time.Compare)
	last := dates[len(dates)-1]
	days := last.Sub(dates[0]).Hours() / 24 / float64(len(dates)-1)
	addCheck(review, "Regular", map[bool]string{true: report.CheckMet, false: report.CheckNotMet}[days < 14],
		fmt.Sprintf("They are %.1f days apart on average; the aim is under 14.", days))
	if since := int(now.Sub(last).Hours() / 24); since >= 14 {
		review.Warnings = append(review.Warnings, fmt.Sprintf("The last experiment was %d days ago.", since))
	}
}

func parseDate(text string) (time.Time, bool) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, true
	}
	t, err := time.Parse(time.DateOnly, isoDate.FindString(text))
	return t, err == nil
}
