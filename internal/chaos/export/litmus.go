package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/org/dtplan-action/internal/chaos"
)

func litmus(j *job) any {
	fault, settings := litmusFault(j)
	count, percent := j.scope()
	switch {
	case count > 0 && j.Fault.Count != 1 && j.Replicas > 0:
		// Litmus rounds down, so this is the least percentage that reaches the count.
		if percent = (count*100 + j.Replicas - 1) / j.Replicas; percent*j.Replicas/100 > count {
			percent--
		}
		if taken := max(1, percent*j.Replicas/100); taken != count {
			j.note("No whole percentage of %d pods is %d, so it takes %d.", j.Replicas, count, taken)
		}
	case count > 1:
		j.refuse("it takes a share of pods, not a count; give --replicas")
	}
	// Litmus takes a share of 0 to mean one pod.
	settings["PODS_AFFECTED_PERC"], settings["TOTAL_CHAOS_DURATION"] = percent, j.seconds()
	var env []object
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		env = append(env, object{"name": name, "value": fmt.Sprint(settings[name])})
	}
	url, every := j.abortCheck(), fmt.Sprintf("%ds", checkEvery)
	probe := func(name, mode string) object {
		return object{"name": name, "type": "httpProbe", "mode": mode,
			"httpProbe/inputs": object{"url": url, "method": object{"get": object{"criteria": "==", "responseCode": "200"}}},
			"runProperties":    object{"probeTimeout": every, "interval": every, "probePollingInterval": every, "attempt": 1, "stopOnFailure": true}}
	}
	account := cmp.Or(j.ServiceAccount, fault+"-sa")
	j.note("It needs the %s fault and the service account %s in the namespace %s, and takes the target for a Deployment.", fault, account, j.Namespace)
	j.note(`Kill switch: kubectl -n %s patch chaosengine %s --type merge -p '{"spec":{"engineState":"stop"}}'`, j.Namespace, j.Name)
	return object{
		"apiVersion": "litmuschaos.io/v1alpha1", "kind": "ChaosEngine", "metadata": j.metadata(),
		"spec": object{
			"engineState": "active", "chaosServiceAccount": account,
			"appinfo": object{"appns": j.Namespace, "applabel": j.selector(), "appkind": "deployment"},
			"experiments": []object{{"name": fault, "spec": object{
				"components": object{"env": env},
				"probe":      []object{probe("check-first", "SOT"), probe("abort-rule", "Continuous")},
			}}},
		},
	}
}

func litmusFault(j *job) (name string, settings object) {
	// Litmus looks a host up in DNS.
	destination := "DESTINATION_HOSTS"
	if isAddress(j.Dependency) {
		destination = "DESTINATION_IPS"
	}
	switch f := j.Fault; {
	case f.Attack == chaos.Latency:
		return "pod-network-latency", object{"NETWORK_LATENCY": f.Delay.Milliseconds(), "JITTER": f.Jitter.Milliseconds(), destination: j.dependency()}
	case j.dropsPackets():
		return "pod-network-loss", object{"NETWORK_PACKET_LOSS_PERCENTAGE": j.wholePercent("loss", f.Rate), destination: j.dependency()}
	case f.Status != 0:
		return "pod-http-status-code", object{"STATUS_CODE": f.Status, "TOXICITY": j.wholePercent("error rate", f.Rate), "TARGET_SERVICE_PORT": j.port()}
	case f.Attack == chaos.Error:
		return "pod-http-reset-peer", object{"RESET_TIMEOUT": 0, "TOXICITY": j.wholePercent("error rate", f.Rate), "TARGET_SERVICE_PORT": j.port()}
	case f.Kind == chaos.CPU:
		return "pod-cpu-hog", object{"CPU_CORES": 0, "CPU_LOAD": j.wholePercent("load", f.Rate)}
	case f.Kind == chaos.Memory && f.Amount > 0:
		return "pod-memory-hog", object{"MEMORY_CONSUMPTION": max(1, int64(f.Amount)>>20), "NUMBER_OF_WORKERS": 1}
	case f.Kind == chaos.Memory:
		j.cannot("it takes memory as a size, not as a share")
	case f.Kind == chaos.Pod:
		// It deletes again after each interval, so one interval spans the experiment.
		return "pod-delete", object{"CHAOS_INTERVAL": int(j.Duration.Seconds()), "FORCE": false}
	default:
		j.cannot(fmt.Sprintf("there is no export of %s (%s) for it", f.Attack, f))
	}
	return "", object{}
}
