package export

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/org/dtplan-action/internal/chaos"
)

// chaosMesh writes a Workflow, since a bare fault cannot be aborted.
func chaosMesh(j *job) any {
	kind, field, fault := meshFault(j)
	j.selector()
	fault["selector"] = object{"namespaces": []string{j.Namespace}, "labelSelectors": object{j.label: j.labelValue}}
	if count, percent := j.scope(); count > 0 {
		fault["mode"], fault["value"] = "fixed", strconv.Itoa(count)
	} else {
		fault["mode"], fault["value"] = "fixed-percent", strconv.Itoa(percent)
	}
	deadline, url := fmt.Sprintf("%ds", j.seconds()), j.abortCheck()
	check := func(mode string) object {
		return object{"mode": mode, "type": "HTTP", "intervalSeconds": checkEvery, "timeoutSeconds": checkEvery, "failureThreshold": 1,
			"http": object{"url": url, "method": "GET", "criteria": object{"statusCode": "200"}}}
	}
	j.note("Kill switch: kubectl -n %s annotate workflows.chaos-mesh.org %s workflow.chaos-mesh.org/abort=true", j.Namespace, j.Name)
	return object{
		"apiVersion": "chaos-mesh.org/v1alpha1", "kind": "Workflow", "metadata": j.metadata(),
		"spec": object{"entry": "experiment", "templates": []object{
			{"name": "experiment", "templateType": "Serial", "children": []string{"check-first", "watched-fault"}},
			{"name": "check-first", "templateType": "StatusCheck", "deadline": "30s", "abortWithStatusCheck": true, "statusCheck": check("Synchronous")},
			{"name": "watched-fault", "templateType": "Parallel", "deadline": deadline, "children": []string{"abort-rule", "fault"}},
			{"name": "abort-rule", "templateType": "StatusCheck", "deadline": deadline, "abortWithStatusCheck": true, "statusCheck": check("Continuous")},
			{"name": "fault", "templateType": kind, "deadline": deadline, field: fault},
		}},
	}
}

func meshFault(j *job) (kind, field string, fault object) {
	f := j.Fault
	network := func(fault object) (string, string, object) {
		if host := j.dependency(); host != "" {
			if !isAddress(host) && !strings.Contains(host, ".") {
				// The controller resolves the name, from a namespace of its own.
				host += "." + j.Namespace + ".svc"
				j.note("The dependency is taken to be the service %s. If it is elsewhere, design it with its full name.", host)
			}
			fault["externalTargets"] = []string{host}
		}
		fault["direction"] = "to"
		return "NetworkChaos", "networkChaos", fault
	}
	stress := func(resource string, how object) (string, string, object) {
		how["workers"] = 1
		return "StressChaos", "stressChaos", object{"stressors": object{resource: how}}
	}
	switch {
	case f.Attack == chaos.Latency:
		return network(object{"action": "delay", "delay": object{"latency": f.Delay.String(), "jitter": f.Jitter.String()}})
	case j.dropsPackets():
		return network(object{"action": "loss", "loss": object{"loss": strconv.Itoa(j.wholePercent("loss", f.Rate))}})
	case f.Kind == chaos.Bandwidth:
		// tc's bps is bytes a second. The queue holds a second's worth, and a burst a tenth of one.
		rate := min(int64(f.Amount), 1<<31-1)
		return network(object{"action": "bandwidth", "bandwidth": object{"rate": fmt.Sprintf("%dbps", rate), "limit": max(rate, 3000), "buffer": max(rate/10, 3000)}})
	case f.Attack == chaos.Error && f.Rate < 1:
		j.cannot("it fails all of a pod's calls, not a share of them")
	case f.Status != 0:
		return "HTTPChaos", "httpChaos", object{"target": "Response", "port": j.port(), "path": "*", "replace": object{"code": f.Status}}
	case f.Attack == chaos.Error:
		return "HTTPChaos", "httpChaos", object{"target": "Response", "port": j.port(), "path": "*", "abort": true}
	case f.Kind == chaos.CPU:
		j.note("The load is on one core of each pod; raise workers for more.")
		return stress("cpu", object{"load": j.wholePercent("load", f.Rate)})
	case f.Kind == chaos.Memory && f.Amount > 0:
		return stress("memory", object{"size": fmt.Sprintf("%dMB", int64(f.Amount/1e6))})
	case f.Kind == chaos.Memory:
		return stress("memory", object{"size": fmt.Sprintf("%d%%", j.wholePercent("load", f.Rate))})
	case f.Attack == chaos.TimeSkew:
		return "TimeChaos", "timeChaos", object{"timeOffset": f.Delay.String()}
	case f.Kind == chaos.Pod:
		// A killed pod cannot be brought back on abort, and is not down for the duration.
		return "PodChaos", "podChaos", object{"action": "pod-failure"}
	default:
		j.cannot("it has no " + f.Kind + " fault")
	}
	return "", "", object{}
}
