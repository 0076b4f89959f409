package setup

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// mostNodes bounds a job whose aliases multiply, or refer to themselves.
const mostNodes = 20_000

var (
	// hostedRunner is thrown away after its job, and has no credentials of its own.
	hostedRunner = regexp.MustCompile(`^(?:ubuntu|macos)-(?:latest|\d+(?:\.\d+)?)(?:-arm|-\d+-cores)?$`)
	jobToken     = regexp.MustCompile(`(?i)\bsecrets\.GITHUB_TOKEN\b`)
	anySecret    = regexp.MustCompile(`(?s)\$\{\{(?:[^}]|\}[^}])*\bsecrets\b`)
	// signsIn matches actions that trade the job's identity for a secret.
	signsIn = regexp.MustCompile(`(?i)credentials|vault|[/-](?:auth|login)\b`)
	// noSetUp matches actions that tests do not depend on.
	noSetUp     = regexp.MustCompile(`(?i)upload-artifact|codecov|coveralls|lint|/dtplan-action@`)
	plainInput  = regexp.MustCompile(`\$\{\{\s*inputs\.[\w-]+\s*\}\}`)
	fromOutside = regexp.MustCompile(`(?s)\$\{\{(?:[^}]|\}[^}])*\b(?:needs|inputs)\.|^actions/download-artifact@`)
	matrixValue = regexp.MustCompile(`\bmatrix\.([\w-]+)`)
)

// carrier copies a test job's runner, services and set-up, without anything that holds or gets a secret.
type carrier struct {
	*workflow
	test testStep
	// left names what was left out for a secret's sake, and dropped holds the ids of the steps that were not copied.
	left, dropped []string
	nodes         int
	// outside means that something copied rests on another job, or on a caller.
	outside bool
	linux   bool
}

func (c *carrier) carry() (job *yaml.Node, obstacle string) {
	leg, obstacle := c.hostedLeg()
	if obstacle != "" {
		return nil, obstacle
	}
	job = mapping(word("runs-on"), c.kept(c.copy(child(c.test.job, "runs-on"))))
	set(job, "timeout-minutes", parsed("30"))
	set(job, "continue-on-error", parsed("true"))
	set(job, "strategy", mapping(word("matrix"), mapping(word("include"), &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{c.kept(leg)}})))
	defaults := mapping()
	for _, key := range []string{"shell", "working-directory"} {
		if value := c.setting(testStep{job: c.test.job, step: mapping()}, key); value != "" {
			set(defaults, key, c.kept(c.copy(word(value))))
		}
	}
	if len(defaults.Content) > 0 {
		set(job, "defaults", mapping(word("run"), defaults))
	}
	if env := c.variables(child(c.root, "env"), child(c.test.job, "env")); len(env.Content) > 0 {
		set(job, "env", env)
	}
	if original := child(c.test.job, "container"); !original.IsZero() {
		container := c.container(original)
		if container == nil {
			return nil, "its container needs a secret"
		}
		set(job, "container", container)
	}
	services := mapping()
	for _, name := range keys(child(c.test.job, "services")) {
		if service := c.container(child(c.test.job, "services", name)); service != nil {
			set(services, name, service)
		} else {
			c.leave("the service " + name)
		}
	}
	if len(services.Content) > 0 {
		set(job, "services", services)
	}
	set(job, "steps", c.steps())
	return job, ""
}

// finish completes the matrix, once all that uses it is known, and says why the job cannot stand alone.
func (c *carrier) finish(job *yaml.Node) (obstacle string) {
	if c.nodes > mostNodes {
		return "it is too large"
	}
	if c.outside {
		return "it takes files or values from another job"
	}
	if c.unavailable(job) {
		return "it cannot do without a secret"
	}
	leg := child(job, "strategy", "matrix", "include").Content[0]
	walk(job, func(node *yaml.Node) {
		for _, used := range matrixValue.FindAllStringSubmatch(node.Value, -1) {
			if len(leg.Content) > 0 && !slices.Contains(keys(leg), used[1]) {
				set(leg, used[1], word(""))
			}
		}
	})
	if len(leg.Content) == 0 {
		remove(job, "strategy")
	}
	return ""
}

// hostedLeg returns the values of the first leg of the matrix that runs on one of GitHub's own machines, Linux before macOS.
func (c *carrier) hostedLeg() (leg *yaml.Node, obstacle string) {
	matrix := c.copy(child(c.test.job, "strategy", "matrix"))
	if matrix.Value != "" || slices.ContainsFunc(keys(matrix), func(key string) bool { return child(matrix, key).Kind != yaml.SequenceNode }) {
		return nil, "its matrix is computed"
	}
	labels := strings.Join(words(child(c.test.job, "runs-on")), " ")
	for _, system := range []string{"ubuntu", "macos"} {
		for _, leg := range legs(matrix) {
			alone := mapping(word("strategy"), mapping(word("matrix"), mapping(word("include"), &yaml.Node{Content: []*yaml.Node{leg}})))
			if c.always(alone, labels, func(label string) bool { return hostedRunner.MatchString(label) && strings.HasPrefix(label, system) }) {
				c.linux = system == "ubuntu"
				return leg, ""
			}
		}
	}
	return nil, "it does not run on GitHub's own Linux or macOS runners, and a model's tests should run on no other unless you choose so"
}

// legs multiplies out a matrix as GitHub does. No matrix has one leg, with no values.
func legs(matrix *yaml.Node) []*yaml.Node {
	axes := slices.DeleteFunc(keys(matrix), func(key string) bool { return key == "include" || key == "exclude" })
	all := []*yaml.Node{mapping()}
	for _, axis := range axes {
		var longer []*yaml.Node
		for _, leg := range all {
			for _, value := range child(matrix, axis).Content {
				longer = append(longer, mapping(append(slices.Clone(leg.Content), word(axis), value)...))
			}
		}
		all = longer[:min(len(longer), mostValues)]
	}
	fits := func(entry, leg *yaml.Node) bool {
		return !slices.ContainsFunc(axes, func(axis string) bool {
			return !child(entry, axis).IsZero() && !sameValue(child(entry, axis), child(leg, axis))
		})
	}
	all = slices.DeleteFunc(all, func(leg *yaml.Node) bool {
		return slices.ContainsFunc(child(matrix, "exclude").Content, func(entry *yaml.Node) bool { return fits(entry, leg) })
	})
	var extra []*yaml.Node
	for _, entry := range child(matrix, "include").Content {
		placed := false
		for _, leg := range all {
			if len(axes) > 0 && fits(entry, leg) {
				placed = true
				for _, key := range keys(entry) {
					set(leg, key, child(entry, key))
				}
			}
		}
		if !placed {
			extra = append(extra, entry)
		}
	}
	if len(axes) == 0 && len(extra) > 0 {
		return extra
	}
	return append(all, extra...)
}

// steps returns those before the test step.
func (c *carrier) steps() *yaml.Node {
	steps, checkedOut := &yaml.Node{Kind: yaml.SequenceNode}, false
	for _, original := range child(c.test.job, "steps").Content {
		if original == c.test.step {
			break
		}
		step := c.copy(original)
		uses := child(step, "uses").Value
		if strings.HasPrefix(uses, "actions/checkout@") {
			checkedOut = c.checkout(step) || checkedOut
		}
		isTest := slices.ContainsFunc(c.tests, func(t testStep) bool { return t.step == original })
		switch {
		case isTest || noSetUp.MatchString(uses):
		case c.unavailable(step) || signsIn.MatchString(uses):
			c.leave(fmt.Sprint("the step at line ", original.Line))
		default:
			// A condition is an expression even without braces.
			c.kept(word("${{ " + child(step, "if").Value))
			steps.Content = append(steps.Content, c.kept(step))
			continue
		}
		if id := child(step, "id").Value; id != "" {
			c.dropped = append(c.dropped, id)
		}
	}
	if !checkedOut {
		step := mapping(word("uses"), word("actions/checkout@v7"))
		c.checkout(step)
		steps.Content = slices.Insert(steps.Content, 0, step)
	}
	return steps
}

// checkout amends a step of actions/checkout, and reports whether it is for this repository.
func (c *carrier) checkout(step *yaml.Node) bool {
	with := mapping(child(step, "with").Content...)
	set(step, "with", with)
	set(with, "persist-credentials", parsed("false"))
	if other := child(with, "repository").Value; other != "" && !strings.Contains(other, "github.") {
		return false
	}
	for _, key := range []string{"token", "ssh-key"} {
		if c.unavailable(child(with, key)) {
			remove(with, key)
			c.leave("the checkout's " + key)
		}
	}
	return true
}

// container returns a job's container or service, or nil if it cannot be had without a secret.
func (c *carrier) container(original *yaml.Node) *yaml.Node {
	container := c.copy(original)
	// A public image is often pulled with a login, for the rate limit's sake.
	if c.unavailable(child(container, "credentials")) {
		remove(container, "credentials")
		c.leave("the login for the image " + child(container, "image").Value)
	}
	if env := c.variables(child(original, "env")); len(env.Content) > 0 {
		set(container, "env", env)
	} else {
		remove(container, "env")
	}
	if c.unavailable(container) {
		return nil
	}
	return c.kept(container)
}

// variables merges "env" blocks, of which the last wins.
func (c *carrier) variables(blocks ...*yaml.Node) *yaml.Node {
	env := mapping()
	for _, block := range blocks {
		for _, name := range keys(block) {
			if value := c.copy(child(block, name)); c.unavailable(value) {
				remove(env, name)
				c.leave("the variable " + name)
			} else {
				set(env, name, c.kept(value))
			}
		}
	}
	return env
}

func (c *carrier) leave(what string) {
	if !slices.Contains(c.left, what) {
		c.left = append(c.left, what)
	}
}

// unavailable reports whether a copy needs a secret, or a step that was left out.
func (c *carrier) unavailable(node *yaml.Node) bool {
	return holds(node, anySecret) || slices.ContainsFunc(c.dropped, func(id string) bool {
		return holds(node, regexp.MustCompile(`\bsteps(?:\.`+regexp.QuoteMeta(id)+`(?:[^\w-]|$)|\['`+regexp.QuoteMeta(id)+`'\])`))
	})
}

// kept notes what a copy that goes into the job rests on.
func (c *carrier) kept(node *yaml.Node) *yaml.Node {
	c.outside = c.outside || holds(node, fromOutside)
	return node
}

// copy resolves aliases and the inputs of a workflow with one caller. The job's own token is no secret of the repository's.
func (c *carrier) copy(node *yaml.Node) *yaml.Node {
	node = cmp.Or(node.Alias, node)
	if c.nodes++; c.nodes > mostNodes {
		return word("")
	}
	clone := &yaml.Node{Kind: node.Kind, Style: node.Style &^ yaml.FlowStyle, Tag: node.Tag, LineComment: node.LineComment}
	clone.Value = plainInput.ReplaceAllStringFunc(jobToken.ReplaceAllString(node.Value, "github.token"), func(input string) string {
		if values, known := c.expand(c.test.job, input); known && len(values) == 1 && !strings.Contains(values[0], "${{") {
			return values[0]
		}
		return input
	})
	for _, item := range node.Content {
		clone.Content = append(clone.Content, c.copy(item))
	}
	return clone
}
