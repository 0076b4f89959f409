package catalog

// Topic is an attack, a tool, a principle or a stage of maturity of chaos experiments.
type Topic struct {
	Kind, Name, Summary string
	// Details holds labels and their texts in turn.
	Details []string
}

// Topics lists them kind by kind.
func Topics() []Topic { return load[Topic]("chaos.yaml") }
