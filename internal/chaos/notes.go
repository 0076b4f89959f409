package chaos

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/report"
)

const mostMoments = 500

var (
	isoDate   = regexp.MustCompile(`\d{4}-\d\d-\d\d`)
	timeStamp = regexp.MustCompile(`^[\[(]?((?:\d{4}-\d\d-\d\d[T ])?\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?(?:Z|UTC|[ap]m|[AP]M)\b|[+-]\d\d:\d\d)?|[Tt] ?[+-] ?\d[\d:.]* ?(?:min|[hms])?\b)[\])]?[\s:|,–—-]*`)
	// Notes are read only where they are plain. A phase that stays open gives no verdict.
	faultEnds   = regexp.MustCompile(`\b(?:roll(?:ed|ing)? ?back|removed|restored|healed|reverted|recovered|(?:fault|attack|injection|experiment) (?:ended|stopped|off|cleared))\b`)
	faultStarts = regexp.MustCompile(`\b(?:inject(?:ed|ing|ion)?|(?:fault|attack) (?:started|on|begins)|start(?:ed|ing) (?:the )?(?:fault|attack))\b`)
	abortNoted  = regexp.MustCompile(`\b(?:abort(?:ed|ing)|abort (?:was )?(?:called|triggered)|called the abort)\b`)
	denial      = regexp.MustCompile(`\b(?:no|not|never|without|if|would|will|before)\b|n't`)
	// A verdict counts only as a sentence of its own. Any other talk of the hypothesis leaves it open.
	saidHeld    = regexp.MustCompile(`(?:^|[.,;:] )(?:the |our )?hypothesis:? (?:was |is )?(?:held|holds|confirmed)[.!]?$`)
	saidRefuted = regexp.MustCompile(`(?:^|[.,;:] )(?:the |our )?hypothesis:? (?:was |is )?` +
		`(?:refuted|disproved|falsified|rejected|failed|wrong|did not hold|didn't hold)(?:[.,;:!]|$)`)
	followUpLine = regexp.MustCompile(`(?i)^(?:todo|action(?: item)?|follow[ -]?up|ai):\s*(.+)$`)
)

// fromNotes reads free text: a line is a moment, and may give readings or say that the fault began or ended.
func (w *writeUp) fromNotes(text string) {
	w.Date, w.Outcome = isoDate.FindString(text), "completed"
	reader := newNoteReader(w.spec)
	phase, said, unclear, number := report.PhaseBefore, "", "", 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		line = fmt.Sprintf("%.2000s", line)
		where := fmt.Sprintf("line %d", number)
		w.Blame = append(w.Blame, findBlame(where, line)...)
		moment := report.Moment{What: listMark.ReplaceAllString(line, "")}
		if stamp := timeStamp.FindStringSubmatch(moment.What); stamp != nil {
			moment = report.Moment{When: stamp[1], What: moment.What[len(stamp[0]):]}
		}
		if followUp := followUpLine.FindStringSubmatch(moment.What); followUp != nil {
			w.FollowUps = append(w.FollowUps, report.FollowUp{Text: followUp[1]})
			continue
		}
		w.Timeline = append(w.Timeline, moment)
		plain := criteria.Normalize(moment.What)
		starts := states(faultStarts, plain) && !faultEnds.MatchString(plain)
		if starts {
			phase = report.PhaseFault
		}
		readings, whole := reader.read(plain, starts, w.units)
		for _, values := range readings {
			w.samples = append(w.samples, sample{cmp.Or(moment.When, where), phaseOfReading(phase, plain), values})
		}
		if !whole && phaseOfReading(phase, plain) == report.PhaseFault {
			unclear = cmp.Or(unclear, where)
		}
		if phase == report.PhaseFault && states(faultEnds, plain) {
			phase = report.PhaseAfter
		}
		if states(abortNoted, plain) {
			w.Outcome = report.OutcomeAborted
		}
		if saidRefuted.MatchString(plain) {
			said = "no"
		} else if saidHeld.MatchString(plain) {
			said = cmp.Or(said, "yes")
		} else if phase != report.PhaseBefore && strings.Contains(plain, "hypothesis") {
			unclear = cmp.Or(unclear, where)
		}
	}
	if left := len(w.Timeline) - mostMoments; left > 0 {
		w.Timeline = slices.Replace(w.Timeline, mostMoments/2, mostMoments/2+left, report.Moment{What: fmt.Sprintf("%d lines are left out here.", left)})
	}
	w.judgeNotes(said, unclear)
}

// states reports whether a line says that the thing happened, and not that it did not or might.
func states(pattern *regexp.Regexp, line string) bool {
	at := pattern.FindStringIndex(line)
	return at != nil && !denial.MatchString(line[strings.LastIndexAny(line[:at[0]], ",;.")+1:at[0]])
}

// phaseOfReading puts "rolled back, p99 90ms" after the fault, and "p99 2s, rolled back" under it.
func phaseOfReading(phase, line string) string {
	if at := faultEnds.FindStringIndex(line); phase == report.PhaseFault && at != nil && states(faultEnds, line) && !strings.ContainsAny(line[:at[0]], "0123456789") {
		return report.PhaseAfter
	}
	return phase
}

// judgeNotes takes a person's word that the hypothesis failed, but only readings show that it held.
func (w *writeUp) judgeNotes(said, unclear string) {
	switch broken, gap := w.judgeSamples(); {
	case broken != "":
		if w.Held, w.Reason = "no", broken; said == "yes" {
			w.Reason += " The notes say that it held; their readings do not."
		}
	case said == "no":
		w.Held, w.Reason = said, "The notes say so."
	case w.Outcome == report.OutcomeAborted:
		w.Reason = "It was aborted, and no reading in the notes breaks the hypothesis."
	case w.spec.Unmeasurable != "":
		w.Reason = gap
	case unclear != "":
		w.Reason = fmt.Sprintf(`The notes bear on it at %s, which could not be read whole. Write a reading as "p99 420ms", and a verdict as "hypothesis refuted".`, unclear)
	case gap != "":
		w.Reason = gap + ` Mark the start with "injected", and note readings such as "p99 420ms".`
	default:
		w.Held, w.Reason = "yes", "Every reading noted under the fault meets "+report.Code(w.spec.Claim.String())+"."
	}
}
