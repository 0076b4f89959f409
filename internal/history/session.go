package history

import (
	"fmt"

	"github.com/org/dtplan-action/internal/report"
)

var (
	monotonicReads = checker{name: "monotonic-reads", kinds: []string{"read", "write"}, outputs: []string{"read"}, ordered: true,
		needs: "two reads of one key by one process, the first with a version",
		run:   func(j *job) error { return checkSession(j, "read", "read", func(o *op) value { return o.output }) }}
	readYourWrites = checker{name: "read-your-writes", kinds: []string{"read", "write"}, inputs: []string{"write"}, outputs: []string{"read"},
		ordered: true, needs: "a write of a version, and then a read of that key by the same process",
		run: func(j *job) error { return checkSession(j, "write", "written", func(o *op) value { return o.input }) }}
)

// checkSession holds each read to the newest version that its process had got from operations of a kind.
func checkSession(j *job, kind, participle string, version func(*op) value) error {
	for _, o := range j.ops {
		v := o.output
		if o.did(kind) {
			v = version(o)
		}
		if (o.did(kind) || o.did("read")) && v != null && !v.isNumber() {
			return o.errorf("this %s has %s, where the checker needs a version number", o.kind, v.short())
		}
	}
	if err := requireField(filter(j.ops, func(o *op) bool { return o.did("read") || o.did(kind) }), "process", func(o *op) string { return o.process }); err != nil {
		return err
	}
	for _, ops := range groups(j.ops, func(o *op) [2]string { return [2]string{o.process, o.key} }) {
		earlier := sorted(succeeded(ops, kind), byComplete)
		var newest *op
		for _, read := range succeeded(ops, "read") {
			// A process's next call may begin on the tick that its last one ended. Two within one tick have no order.
			for ; len(earlier) > 0 && earlier[0].complete <= read.invoke && earlier[0].invoke < read.complete; earlier = earlier[1:] {
				if newest == nil || compareVersions(version(earlier[0]), version(newest)) >= 0 {
					newest = earlier[0]
				}
			}
			if newest == nil || version(newest) == null {
				continue
			}
			if j.judged++; compareVersions(read.output, version(newest)) < 0 {
				return j.accuse(read, []*op{newest}, "%s read version %s%s after it had %s version %s.",
					capital(read.who()), read.output.code(), onKey(read), participle, version(newest).code())
			}
		}
	}
	j.kept = fmt.Sprintf("In %s, no process went back behind a version that it had %s.", report.Count(j.judged, "read"), participle)
	return nil
}
