package chaos

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/criteria"
	"github.com/org/dtplan-action/internal/suggest"
)

// The attacks.
const (
	Latency           = "latency"
	Error             = "error"
	Resource          = "resource"
	NetworkPartition  = "network-partition"
	DependencyFailure = "dependency-failure"
	TimeSkew          = "time-skew"
	Infrastructure    = "infrastructure"
)

type attack struct {
	name    string
	aliases []string
	// example is a modest magnitude. It is the default if whole is set: the attack has one obvious size.
	example string
	whole   bool
	// onCalls marks an attack that can be narrowed to the calls to one dependency.
	onCalls  bool
	read     func(*magnitude, *Fault) error
	rollback string
	// learn and prepare take the target for {target}.
	learn   []string
	prepare string
}

var attacks = []attack{{
	name: Latency, aliases: []string{"delay"}, example: "+200ms", onCalls: true, read: readLatency,
	rollback: "Remove the delay, then wait for queues and connection pools to drain.",
	learn: []string{
		"Do the time-outs of {target} fire before those of its callers?",
		"Does the delay pass through once, or do retries and queues multiply it?",
	},
	prepare: "The time-outs on the delayed path are written down, to compare with the delay.",
}, {
	name: Error, aliases: []string{"errors"}, example: "5%", read: readError,
	rollback: "Stop failing calls, then check that circuit breakers have closed.",
	learn: []string{
		"Do the callers of {target} back off, or do their retries add to the load?",
		"Does a call that took effect but seemed to fail take effect again when retried?",
	},
	prepare: "Calls that are not safe to repeat, such as payments, can be reconciled afterwards.",
}, {
	name: Resource, aliases: []string{"resources"}, example: "cpu 80%", read: readResource,
	rollback: "Stop the stress, and restart any instance that does not give the resource back.",
	learn: []string{
		"Does {target} shed load, or slow down for everybody?",
		"Do health checks and autoscaling react before users notice?",
	},
	prepare: "Limits keep the stress away from other workloads on the same hosts.",
}, {
	name: NetworkPartition, aliases: []string{"partition", "network"}, example: "full", whole: true, onCalls: true, read: readPartition,
	rollback: "Restore the link, then check that both sides agree on the leader and on the data.",
	learn: []string{
		"Does the cut-off side of {target} stop accepting writes, and how soon?",
		"Is every acknowledged write still there once the link is back?",
	},
	prepare: "The way to roll back does not cross the link that is cut, and a quorum stays outside the radius.",
}, {
	name: DependencyFailure, aliases: []string{"dependency"}, example: "down", whole: true, onCalls: true, read: readDependencyFailure,
	rollback: "Let calls through again, and watch for a surge of retries.",
	learn: []string{
		"Which features of {target} survive without the dependency, and are those the intended ones?",
		"Does {target} reconnect by itself?",
	},
	prepare: "The dependency's owners know, and it can take the surge of retries at the end.",
}, {
	name: TimeSkew, aliases: []string{"time", "clock-skew", "clock"}, example: "+30s", read: readTimeSkew,
	rollback: "Restore the clock, then look for leases, tokens and rows stamped with the wrong time.",
	learn: []string{
		"Can two instances of {target} believe that they hold one lease?",
		"Do expiry, ordering or ids rest on the wall clock?",
	},
	prepare: "Records written with a wrong time can be found and repaired, and no retention job will act on them.",
}, {
	name: Infrastructure, aliases: []string{"infra"}, example: "1 pod", read: readInfrastructure,
	rollback: "Stop removing capacity, bring back what is down, and wait until every replica is ready.",
	learn: []string{
		"What becomes of the work that {target} had in flight?",
		"How long does failover take, and does it need a person?",
	},
	prepare: "The remaining instances can carry the whole load, and no data lives only on those that go.",
}}

// AttackNames lists the attacks.
func AttackNames() []string {
	names := make([]string, len(attacks))
	for i, a := range attacks {
		names[i] = a.name
	}
	return names
}

func findAttack(text string) (*attack, error) {
	name := strings.NewReplacer(" ", "-", "_", "-").Replace(criteria.Normalize(text))
	for i, a := range attacks {
		if a.name == name || slices.Contains(a.aliases, name) {
			return &attacks[i], nil
		}
	}
	return nil, fmt.Errorf("unknown attack %q; %s", text, suggest.Hint(name, AttackNames()))
}
