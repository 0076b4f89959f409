package runner

import "regexp"

// Acts matches the name of a function that seems to change something. A patch that waits never repeats a call of one,
// since that would be to retry.
var Acts = regexp.MustCompile(`^(?i:must)?(?i:acquire|add|apply|call|close|commit|connect|create|delete|dequeue|dial|do|enqueue|exec|execute|flush|inc|insert|` +
	`join|lock|new|next|open|pop|post|publish|push|put|receive|recv|remove|request|run|save|send|set|shift|start|stop|submit|take|try|update|write)(?:[A-Z_]|$)`)
