package chaos

import (
	"slices"
	"strings"

	"github.com/org/dtplan-action/internal/report"
)

// ExportTarget names the export that suits a fault which a proxy cannot make, or is empty if none does.
func (f Fault) ExportTarget() string {
	switch {
	case f.Kind == Zone:
		return ""
	case f.Kind == Instance:
		return "aws-fis"
	case f.Kind == Disk:
		return "gremlin"
	case f.Attack == Error && f.Rate < 1:
		return "litmus"
	}
	return "chaos-mesh"
}

func recommend(stack string, f Fault) report.ChaosTool {
	words := notInName.Split(strings.ToLower(stack), -1)
	uses := func(names ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(names, word) })
	}
	export := func(name, to, reason string) report.ChaosTool {
		return report.ChaosTool{Name: name, Reason: reason, Command: "dtplan chaos export PLAN --to " + to}
	}
	kubernetes := uses("kubernetes", "k8s", "k3s", "eks", "gke", "aks", "openshift", "helm", "litmus", "argo")
	aws := uses("aws", "eks", "ec2", "fis")
	byProxy, best := f.ProxyObstacle() == "", f.ExportTarget()
	fisHasIt := f.Attack != Error && f.Attack != TimeSkew && f.Kind != Bandwidth && f.Kind != Disk && (f.Kind != Memory || f.Rate > 0)
	switch {
	case f.Kind == Zone && aws:
		return report.ChaosTool{Name: "AWS FIS", Reason: "It can cut off a zone's subnets. That template depends on your network, so write it there."}
	case f.Kind == Zone, f.Kind == Instance && !aws:
		return report.ChaosTool{Name: "Do it yourself", Reason: "Machines are best stopped with your platform's own commands. Follow the run sheet of `--game-day`."}
	case aws && (f.Kind == Instance || fisHasIt && uses("eks", "fis")):
		return export("AWS FIS", "aws-fis", "It is part of the AWS account, and a CloudWatch alarm stops it.")
	case aws && fisHasIt && !kubernetes:
		return report.ChaosTool{Name: "AWS FIS", Reason: "It is part of the AWS account, and a CloudWatch alarm stops it. Outside EKS, write the template there."}
	case kubernetes && best == "litmus":
		return export("Litmus", "litmus", "On Kubernetes it can fail a share of a pod's calls, where Chaos Mesh fails them all.")
	case kubernetes && uses("litmus", "openshift", "argo") && f.Attack != TimeSkew && f.Kind != Bandwidth && f.Kind != Disk:
		return export("Litmus", "litmus", "Its experiments are Kubernetes objects that fit OpenShift and Argo pipelines, and a probe stops them.")
	case kubernetes && best == "chaos-mesh":
		return export("Chaos Mesh", "chaos-mesh", "On Kubernetes it makes this fault with no change to the service, and a status check stops it.")
	case f.Attack != Error && f.Attack != Infrastructure && f.Kind != Bandwidth &&
		(best == "gremlin" || uses("gremlin", "vm", "vms", "vmware", "metal", "prem", "hybrid", "multi", "enterprise", "saas")):
		return export("Gremlin", "gremlin", "Its agent works on any host or container, and a health check halts it. It is a paid service.")
	case byProxy && uses("python", "ci", "gcp", "azure", "toolkit", "chaostoolkit"):
		return export("Chaos Toolkit", "chaos-toolkit", "It is tied to no platform, runs from a pipeline, and a safeguard stops it.")
	case byProxy:
		return report.ChaosTool{Name: "Do it yourself", Command: "dtplan chaos run PLAN",
			Reason: "A proxy can make this fault, and dtplan has one built in, so there is nothing to install."}
	}
	name := map[string]string{"litmus": "Litmus", "chaos-mesh": "Chaos Mesh"}[best]
	return export(name, best, "It makes this fault on Kubernetes; "+f.ProxyObstacle()+". If the target runs elsewhere, say where with `--stack`.")
}
