package export

import (
	"net/url"
	"strings"
)

// chaosToolkit drives Toxiproxy over HTTP, since the toolkit has no faults of its own.
func chaosToolkit(j *job) any {
	if obstacle := j.Fault.ProxyObstacle(); obstacle != "" {
		j.cannot("this export works through Toxiproxy, and " + obstacle)
	} else if j.Toxiproxy == "" || j.Proxy == "" {
		j.refuse("it makes the fault through Toxiproxy; give that server's --toxiproxy URL and the --proxy NAME that the traffic passes")
	}
	toxic := j.Fault.Toxic(j.Share)
	toxic.Name = "chaostoolkit-" + j.Name
	toxics := strings.TrimRight(j.Toxiproxy, "/") + "/proxies/" + url.PathEscape(j.Proxy) + "/toxics"
	probe := func(name, url string) object {
		return object{"type": "probe", "name": name, "tolerance": 200, "provider": object{"type": "http", "url": url, "timeout": checkEvery}}
	}
	check := j.abortCheck()
	guard := probe(j.abortRule(), check)
	// A safeguard acts on a reading only after the pause that follows it.
	guard["frequency"] = 1
	j.note("It needs chaostoolkit-addons for the safeguard. Kill switch: Ctrl-C, which also rolls back.")
	return object{
		"title": j.Name, "description": j.Hypothesis,
		// The default strategy skips the rollback after a safeguard has fired.
		"runtime":                 object{"rollbacks": object{"strategy": "always"}},
		"steady-state-hypothesis": object{"title": "The proxy is there, and no abort criterion is met", "probes": []object{probe("proxy", toxics), probe("healthy", check)}},
		"controls": []object{{"name": "abort-rule",
			"provider": object{"type": "python", "module": "chaosaddons.controls.safeguards", "arguments": object{"probes": []object{guard}}}}},
		"method": []object{{"type": "action", "name": "inject", "pauses": object{"after": j.Duration.Seconds()},
			"provider": object{"type": "http", "method": "POST", "url": toxics, "timeout": checkEvery,
				"headers": object{"Content-Type": "application/json"}, "arguments": toxic}}},
		"rollbacks": []object{{"type": "action", "name": "remove",
			"provider": object{"type": "http", "method": "DELETE", "url": toxics + "/" + toxic.Name, "timeout": 30, "max_retries": 3}}},
	}
}
