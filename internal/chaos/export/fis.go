package export

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/org/dtplan-action/internal/chaos"
)

var (
	roleARN  = regexp.MustCompile(`^arn:aws[\w-]*:iam::\d{12}:role/\S+$`)
	alarmARN = regexp.MustCompile(`^arn:aws[\w-]*:cloudwatch:[\w-]+:\d{12}:alarm:.+$`)
)

// awsFIS writes the input of aws fis create-experiment-template.
func awsFIS(j *job) any {
	if !alarmARN.MatchString(j.AlarmARN) {
		j.refuse("only a CloudWatch alarm can stop it; give the --alarm-arn (arn:aws:cloudwatch:REGION:ACCOUNT:alarm:NAME) of one that fires on %s", j.Abort)
	}
	if !roleARN.MatchString(j.RoleARN) {
		j.refuse("give the --role-arn (arn:aws:iam::ACCOUNT:role/NAME) that it is to act as")
	}
	id, parameters := fisFault(j)
	target, kind := object{"resourceType": "aws:ec2:instance"}, "Instances"
	if selector := j.selector(); j.Fault.Kind == chaos.Instance {
		target["resourceTags"] = object{j.label: j.labelValue}
		target["filters"] = []object{{"path": "State.Name", "values": []string{"running"}}}
	} else {
		if j.Cluster == "" && id != "" {
			j.refuse("give the EKS --cluster that the pods are in")
		}
		parameters["kubernetesServiceAccount"] = cmp.Or(j.ServiceAccount, "aws-fis")
		target["resourceType"], kind = "aws:eks:pod", "Pods"
		target["parameters"] = object{"clusterIdentifier": j.Cluster, "namespace": j.Namespace, "selectorType": "labelSelector", "selectorValue": selector}
		j.note("It needs the service account %s in the namespace %s. Network faults do not work on Fargate.", parameters["kubernetesServiceAccount"], j.Namespace)
	}
	if count, percent := j.scope(); count > 0 {
		target["selectionMode"] = fmt.Sprintf("COUNT(%d)", count)
	} else {
		target["selectionMode"] = fmt.Sprintf("PERCENT(%d)", percent)
	}
	actions := object{"fault": object{"actionId": id, "parameters": parameters, "targets": object{kind: "target"}}}
	if j.Fault.Kind == chaos.Pod {
		// A deletion is over at once. The wait keeps the alarm watched for the duration.
		wait := fisDuration(j)
		if j.Duration < time.Minute {
			wait = "PT1M"
			j.note("It cannot wait for less than a minute, so the alarm is watched for that long after the deletion.")
		}
		actions["watch"] = object{"actionId": "aws:fis:wait", "parameters": object{"duration": wait}}
	}
	j.note("dtplan cannot see the alarm. It must fire on %s, and treat missing data as breaching.", j.Abort)
	j.note("Kill switch: aws fis stop-experiment --id ID")
	template := object{
		"description": fmt.Sprintf("%.512s", j.abortRule()+". Hypothesis: "+j.Hypothesis), "roleArn": j.RoleARN, "tags": object{"Name": j.Name},
		"stopConditions": []object{{"source": "aws:cloudwatch:alarm", "value": j.AlarmARN}}, "targets": object{"target": target}, "actions": actions,
	}
	template["clientToken"] = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, template)))
	return template
}

func fisDuration(j *job) string {
	if j.Duration > 12*time.Hour {
		j.refuse("its actions last 12 hours at most, and the experiment lasts %s", j.Duration)
	}
	seconds := j.seconds()
	if seconds%60 == 0 {
		return fmt.Sprintf("PT%dM", seconds/60)
	}
	return fmt.Sprintf("PT%dS", seconds)
}

func fisFault(j *job) (id string, parameters object) {
	f := j.Fault
	percent := func(what string) string { return strconv.Itoa(j.wholePercent(what, f.Rate)) }
	switch {
	case f.Attack == chaos.Latency:
		return "aws:eks:pod-network-latency", object{"duration": fisDuration(j), "sources": cmp.Or(j.dependency(), "0.0.0.0/0"),
			"delayMilliseconds": fmt.Sprint(f.Delay.Milliseconds()), "jitterMilliseconds": fmt.Sprint(f.Jitter.Milliseconds())}
	case j.dropsPackets():
		return "aws:eks:pod-network-packet-loss", object{"duration": fisDuration(j), "sources": cmp.Or(j.dependency(), "0.0.0.0/0"), "lossPercent": percent("loss")}
	case f.Kind == chaos.CPU, f.Kind == chaos.Memory && f.Rate > 0:
		return "aws:eks:pod-" + f.Kind + "-stress", object{"duration": fisDuration(j), "percent": percent("load")}
	case f.Kind == chaos.Pod:
		return "aws:eks:pod-delete", object{}
	case f.Kind == chaos.Instance:
		if j.Duration < time.Minute {
			j.refuse("it starts an instance again after a minute at the earliest, and the experiment lasts %s", j.Duration)
		}
		return "aws:ec2:stop-instances", object{"startInstancesAfterDuration": fisDuration(j)}
	}
	j.cannot(fmt.Sprintf("there is no export of %s (%s) for it", f.Attack, f))
	return "", object{}
}
