- name: history-checking
  title: History checking
  summary: Record every call with its start, end and result, then let a checker look for an order that explains them.
  why: It finds wrong results that no single assertion foresees.
  tools: dtplan check, Porcupine, Jepsen, Elle
- name: deterministic-simulation
  title: Deterministic simulation
  summary: Run the system with its clock, network and scheduler under the test's control, driven by one seed.
  why: A rare interleaving becomes a seed that fails every time.
  tools: testing/synctest, turmoil, madsim, loom
- name: fault-injection
  title: Fault injection
  summary: Make a chosen call fail, stall or lose its reply, and record that it did.
  why: The path at risk runs only when something goes wrong, which ordinary tests never arrange.
  tools: fakes and fail points, Toxiproxy, dtplan chaos
- name: fuzzing
  title: Fuzzing
  summary: Feed generated input to code that reads bytes from outside, guided by coverage.
  why: It reaches inputs that neither version's author thought of.
  tools: go test -fuzz, Atheris, cargo-fuzz, Jazzer
- name: formal-model
  title: Formal model
  summary: Write the protocol as a small state machine, and check every reachable state.
  why: It settles whether the design is right before tests ask whether the code follows it.
  tools: TLA+, Quint, P, Stateright
- name: property-test
  title: Property and metamorphic tests
  summary: Generate operations from a seed, and check what must hold for all of them, or between two related runs.
  why: One invariant stands in for the many cases that nobody would write out.
  tools: rapid, Hypothesis, fast-check, proptest, jqwik
- name: performance-test
  title: Performance test
  summary: Apply a steady load, and compare latency and throughput with a bound or with a baseline from the same run.
  why: Waiting shows in the slowest calls long before anything fails.
  tools: benchmarks, k6, wrk2
- name: crash-recovery-test
  title: Crash-recovery test
  summary: Stop the process without warning at chosen points, drop what was not synced, and start it again.
  why: A clean shutdown flushes everything, and so hides what a crash loses.
  tools: an in-memory file system that forgets unsynced writes, kill -9, LazyFS
- name: upgrade-test
  title: Upgrade test
  summary: Run the old and the new version against the same data and against each other.
  why: Every roll-out and roll-back has both versions running at once.
  tools: saved samples of the old format, the previous release's binary
- name: race-detection
  title: Stress under a race detector
  summary: Call the code from many threads at once, with a detector watching memory and a deadline on every call.
  why: It reports an unordered access even in a run that happens to give the right answer.
  tools: go test -race, ThreadSanitizer, jcstress
