package catalog

import "sync"

// Library says which calls of some library are which effects.
//
// A pattern is one of:
//
//	os.Rename            a function, under its full import path; a bare name is a built-in
//	os.File.Write        a method, where the receiver is known to be of that type or built by that constructor
//	os.File.Write*       the same, with any ending; "math/rand.*" is everything in that package
//	sync/atomic.*.Add    a method on any type of that package
//	*.Sync               a method of that name on anything that the package does not declare itself
//
// Rust's :: is written as a dot. The first three forms outrank the last, and a library with When outranks one without.
type Library struct {
	// Languages lists the languages that it is for.
	Languages []string
	// When limits the library to packages with an import that starts with one of these.
	When []string
	// Effects maps an effect kind to patterns.
	Effects map[string][]string
}

// Libraries lists the known libraries.
var Libraries = sync.OnceValue(func() []Library { return load[Library]("effects/*.yaml") })

// EffectKinds lists what a call can be, in the catalog and in a repository's settings.
func EffectKinds() []string {
	return []string{
		"lock", "read-lock", "try-lock", "unlock",
		"send", "receive", // on an in-process channel or queue, and able to block
		"wait", "condition-wait", "signal", "sleep",
		"spawn", // runs its function argument later, or on another thread
		"clock", "timer", "random",
		"write", "flush", "sync", "rename", "remove", // on durable storage
		"begin", "commit", "rollback",
		"query", // takes SQL, which says whether it writes
		"ack", "publish",
		"remote",       // a call over the network that is safe to repeat
		"remote-write", // one that is not
		"request",      // builds or sends an HTTP request whose method is an argument
		"connect", "acquire", "release",
		"cache-read", "cache-write", "invalidate",
		"renew",          // extends an expiry
		"limit",          // waits for, or asks, a rate limiter or semaphore
		"sort", "mutate", // changes its receiver, or its first argument
		"atomic-load", "atomic-store",
		"encode", "decode",
		"log", "pure",
	}
}
