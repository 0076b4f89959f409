package export

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"time"

	"github.com/org/dtplan-action/internal/chaos"
)

// gremlin writes a scenario, since a bare attack cannot be aborted.
func gremlin(j *job) any {
	command, args := gremlinFault(j)
	j.selector()
	count, percent := j.scope()
	choice, strategy := "Random", object{"type": "RandomPercent", "percentage": percent}
	if count > 0 {
		choice, strategy = "Exact", object{"type": "Exact", "count": count}
	}
	id := func(node string) string {
		sum := sha256.Sum256([]byte(j.Name + node))
		return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	}
	kind, labels := "Container", "multiSelectLabels"
	if j.Fault.Attack == chaos.TimeSkew {
		kind, labels = "Host", "multiSelectTags"
	}
	strategy["attrs"] = object{labels: object{j.label: []string{j.labelValue}}}
	check := object{
		"type": "ContinuousStatusCheck", "id": "0", "guid": id("check"), "branchId": "concurrentNode-0", "name": "abort-rule", "description": j.abortRule(),
		"endpointConfiguration":   object{"url": j.abortCheck(), "headers": object{}},
		"evaluationConfiguration": object{"okStatusCodes": []string{"200"}, "okLatencyMaxMs": checkEvery * 1000},
	}
	attack := object{
		"type": "InfraAttack", "id": "0", "guid": id("fault"), "branchId": "concurrentNode-1", "name": command,
		"impact_definition": object{"infra_command_type": command,
			"infra_command_args": object{"type": command, "cli_args": append([]string{command, "-l", strconv.Itoa(j.seconds())}, args...)}},
		"target_definition": object{"target_type": kind, "strategy_type": choice, "strategy": strategy},
	}
	j.note("Gremlin publishes no schema, so check the scenario in its interface, and that its health check can reach the URL. Kill switch: its Halt button.")
	return object{
		"name": j.Name, "description": j.abortRule(), "hypothesis": j.Hypothesis,
		"graph": object{"start_id": "concurrentNode", "nodes": object{"concurrentNode": object{"id": "concurrentNode", "type": "Concurrent",
			"branches": []object{{"start_id": "0", "nodes": object{"0": check}}, {"start_id": "0", "nodes": object{"0": attack}}}}}},
	}
}

func gremlinFault(j *job) (command string, args []string) {
	f := j.Fault
	percent := func(what string) string { return strconv.Itoa(j.wholePercent(what, f.Rate)) }
	narrowed := func(args ...string) []string {
		// The agent must go on reaching Gremlin, or it could not be halted.
		hosts := "^api.gremlin.com"
		if host := j.dependency(); host != "" {
			hosts = host + "," + hosts
		}
		return append(args, "-h", hosts)
	}
	switch drops := j.dropsPackets(); {
	case f.Attack == chaos.Latency && f.Jitter == 0:
		return "latency", narrowed("-m", fmt.Sprint(f.Delay.Milliseconds()))
	case drops && f.Rate == 1:
		return "blackhole", narrowed()
	case drops:
		return "packet_loss", narrowed("-r", percent("loss"))
	case f.Kind == chaos.CPU:
		return "cpu", []string{"-p", percent("load"), "-a"}
	case f.Kind == chaos.Memory && f.Amount > 0:
		return "memory", []string{"-m", fmt.Sprint(int64(f.Amount / 1e6))}
	case f.Kind == chaos.Memory:
		return "memory", []string{"-p", percent("load")}
	case f.Kind == chaos.Disk:
		return "disk", []string{"-d", "/tmp", "-p", percent("load")}
	case f.Attack == chaos.TimeSkew && f.Delay%time.Second == 0:
		j.note("A clock belongs to a host, so the selector picks hosts by their tag, and the skew reaches everything on them.")
		return "time_travel", []string{"-o", fmt.Sprint(int64(f.Delay / time.Second)), "-n"}
	case f.Attack == chaos.Infrastructure:
		j.cannot("its shutdown has no duration, and a halt does not undo it")
	default:
		j.cannot(fmt.Sprintf("there is no export of %s (%s) for it", f.Attack, f))
	}
	return "", nil
}
