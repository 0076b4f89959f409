// Package export writes an experiment for another tool, with its duration, scope and abort rule, or refuses to.
package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/org/dtplan-action/internal/chaos"
	"github.com/org/dtplan-action/internal/suggest"
)

// Options says where the experiment is to run. Each field is the flag of that name.
type Options struct {
	To                                  string
	Prometheus, AbortURL                string
	Metrics                             []string
	Namespace, Selector, ServiceAccount string
	Port, Replicas                      int
	Toxiproxy, Proxy                    string
	RoleARN, AlarmARN, Cluster          string
}

// Result is an export, and what its user must know.
type Result struct {
	Text  []byte
	Notes []string
}

type exporter struct {
	name, title string
	aliases     []string
	// build returns the document. It records a refusal in the job.
	build  func(*job) any
	encode func(*job, any) ([]byte, error)
}

var exporters = []exporter{
	{"chaos-mesh", "Chaos Mesh", []string{"mesh"}, chaosMesh, asYAML},
	{"litmus", "Litmus", []string{"litmuschaos"}, litmus, asYAML},
	{"chaos-toolkit", "Chaos Toolkit", []string{"toolkit", "ctk"}, chaosToolkit, asJSON},
	{"aws-fis", "AWS FIS", []string{"fis", "aws"}, awsFIS, asJSON},
	{"gremlin", "Gremlin", nil, gremlin, asJSON},
}

// Names lists the tools.
func Names() []string {
	var names []string
	for _, e := range exporters {
		names = append(names, e.name)
	}
	return names
}

type object = map[string]any

// Export writes the experiment for the tool. A chaos.Refusal gives every reason why it cannot.
func Export(spec *chaos.Spec, o Options) (*Result, error) {
	e, err := find(o.To)
	if err != nil {
		return nil, err
	}
	j := &job{Spec: spec, Options: o}
	if err := j.readOptions(); err != nil {
		return nil, err
	}
	document := e.build(j)
	if len(j.refusals) > 0 {
		return nil, chaos.Refuse("not exported to %s:\n  %s", e.title, strings.Join(j.refusals, "\n  "))
	}
	text, err := e.encode(j, document)
	return &Result{text, j.notes}, err
}

func find(name string) (exporter, error) {
	bare := strings.NewReplacer(" ", "", "-", "", "_", "")
	for _, e := range exporters {
		for _, known := range append([]string{e.name}, e.aliases...) {
			if strings.EqualFold(bare.Replace(name), bare.Replace(known)) {
				return e, nil
			}
		}
	}
	return exporter{}, fmt.Errorf("--to: unknown tool %q; %s", name, suggest.Hint(name, Names()))
}

var (
	labelPair  = regexp.MustCompile(`^([\w./-]+)=(\w(?:[\w.-]{0,61}\w)?)$`)
	objectName = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9.-]{0,61}[a-z0-9])?$`)
	hostName   = regexp.MustCompile(`^[\w.-]+$`)
)

func (j *job) readOptions() (err error) {
	for _, address := range []struct {
		flag  string
		value *string
	}{{"prometheus", &j.Prometheus}, {"abort-url", &j.AbortURL}, {"toxiproxy", &j.Toxiproxy}} {
		if *address.value == "" {
			continue
		}
		u, err := chaos.WebAddress(address.flag, *address.value)
		if err != nil {
			return err
		}
		*address.value = u.String()
	}
	if pair := labelPair.FindStringSubmatch(cmp.Or(j.Selector, "app="+j.Target)); pair != nil {
		j.label, j.labelValue = pair[1], pair[2]
	}
	j.Namespace = cmp.Or(j.Namespace, "default")
	switch {
	case j.Selector != "" && j.label == "":
		return fmt.Errorf("--selector %q is not one label, such as app=checkout", j.Selector)
	case !objectName.MatchString(j.Namespace), j.ServiceAccount != "" && !objectName.MatchString(j.ServiceAccount):
		return errors.New("--namespace and --service-account take Kubernetes names: lower-case letters, digits and hyphens")
	case j.Port < 0 || j.Port > 65535, j.Replicas < 0:
		return errors.New("--port is from 1 to 65535, and --replicas is above 0")
	case j.Prometheus != "" && j.AbortURL != "":
		return errors.New("give --prometheus or --abort-url, not both")
	}
	j.queries, err = chaos.Sources("metric", j.Options.Metrics, j.Spec.Metrics())
	return err
}

func asJSON(_ *job, document any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(document)
	return out.Bytes(), err
}

func asYAML(j *job, document any) ([]byte, error) {
	var out bytes.Buffer
	for _, note := range append([]string{j.abortRule() + "."}, j.notes...) {
		fmt.Fprintf(&out, "# %s\n", strings.Join(strings.Fields(note), " "))
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(document), encoder.Close())
	return out.Bytes(), err
}

// metadata names a Kubernetes object.
func (j *job) metadata() object {
	return object{"name": j.Name, "namespace": j.Namespace,
		"annotations": object{"dtplan/hypothesis": j.Hypothesis, "dtplan/abort-if": j.Abort.String()}}
}
