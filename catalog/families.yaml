# The kinds of scenario. {function} stands for the code under test, {peer} for the other half of the pair, and {store} for
# the project's store or broker. What is in brackets is left out where there is no such name.
# "trigger" is what a test must do to meet the risk at all: concurrency, fault, or input.
# "attack" is the kind of chaos experiment that brings about the fault.
- name: concurrent-callers
  summary: Many callers at once, one of them stalled.
  trigger: concurrency
  attack: latency
  workload: Eight callers use {function}[ and {peer}] at once on a few shared keys, in an order drawn from the seed.
  faults: A receiver or callback stalls, and callers yield at random points.
  landed: The count of stalls that began while another call was in flight.
  oracle: Every call returns within the tier's time, the race detector stays silent, and some serial order explains the results.
  oracles: [linearizability, property]
  observe: Each call's start, end and caller, and every thread's stack when a call overruns.
  model: register
  checker: --checker linearizable --model register
  techniques: [race-detection, history-checking, deterministic-simulation]
  needs: [At least two cores, "A race detector, where the language has one"]
- name: crash-recovery
  summary: A crash between two steps of a write, then recovery.
  trigger: fault
  attack: infrastructure
  workload: Numbered writes go through {function}, and each one that is acknowledged is noted.
  faults: The process is killed between two steps of a write, at a point drawn from the seed; then it restarts on the same data.
  landed: The count of crashes, each followed by a new instance reading the old data.
  oracle: After recovery every acknowledged write is there, whole, and nothing is there that was never written.
  oracles: [no-lost-ack, replay-equivalence]
  observe: The order of writes and acknowledgements, and what recovery read.
  model: log
  checker: --checker no-lost-ack
  techniques: [crash-recovery-test, fault-injection, history-checking]
  needs: [A way to kill the process at a chosen write and restart it on the same data]
- name: duplicate-delivery
  summary: Messages that arrive twice, late or after a failure.
  trigger: fault
  attack: error
  workload: Numbered messages go through {function} from several senders.
  faults: Some messages are delivered again, out of turn, or after a failure halfway.
  landed: The count of repeats and failures that reached the code under test.
  oracle: Each acknowledged message takes effect exactly once, in its sender's order.
  oracles: [exactly-once, prefix-order]
  observe: Each delivery and each effect, with the message's id and attempt.
  model: queue
  checker: --checker exactly-once
  techniques: [fault-injection, history-checking, property-test]
  needs: [A broker or stand-in that can deliver a message again]
- name: lost-reply
  summary: A call that succeeds while its caller is told that it failed.
  trigger: fault
  attack: dependency-failure
  workload: Requests with distinct ids go through {function} to a server that counts what it applies.
  faults: The server fails before the work, or does it and drops the reply; once, and then always.
  landed: The server's count of refused calls and dropped replies.
  oracle: No request takes effect twice, a passing fault is survived, and a lasting one ends within the retry budget.
  oracles: [exactly-once, property]
  observe: Each attempt's request id, time and outcome, as the server saw it.
  model: counter
  checker: --checker exactly-once
  techniques: [fault-injection, history-checking]
  needs: [A stand-in for the remote side that can drop a reply]
- name: lease-expiry
  summary: A holder that pauses past its lease while others compete.
  trigger: fault
  attack: time-skew
  workload: Several contenders take, renew and use one lease through {function}.
  faults: The holder pauses for longer than the lease, or the clock jumps ahead.
  landed: The count of leases that expired and went to another contender.
  oracle: No two contenders act as the holder at once, and one that renews in time keeps the lease.
  oracles: [linearizability, property]
  observe: Each grant, renewal and use, with its holder and expiry.
  model: lease
  checker: --checker lease
  techniques: [deterministic-simulation, fault-injection, history-checking]
  needs: [A clock that the test can move]
- name: stale-cache
  summary: Reads around a write, with the cache warm.
  trigger: input
  attack: latency
  workload: Clients read a key, change it through {function}, and read it again[ through {peer}].
  faults: Another reader refills the cache in the middle of the write.
  landed: The count of writes that found the key cached.
  oracle: A read that starts after a write has returned sees that write or a later one.
  oracles: [session-consistency, monotonic-reads]
  observe: Hits, misses and invalidations, with key and version.
  model: session
  checker: --checker read-your-writes
  techniques: [property-test, history-checking]
  needs: [A cache whose entries outlive the test]
- name: two-tenants
  summary: Two tenants with look-alike ids.
  trigger: input
  attack: none
  workload: Two tenants store marked values under the same ids, then each calls {function}.
  faults: Ids that collide or differ only in case, prefix or separator, with the other tenant's data cached first.
  landed: The count of calls made while the other tenant held the same id.
  oracle: Each tenant sees all of its own values, and none of the other's.
  oracles: [property, differential]
  observe: The tenant of every query, key and log line.
  model: map
  checker: --checker tenant-isolation
  techniques: [property-test, history-checking]
  needs: [Two tenants on one instance and one store]
- name: noisy-neighbour
  summary: One caller floods while another asks for little.
  trigger: concurrency
  attack: resource
  workload: One caller floods {function} while a second makes a call now and then.
  faults: The heavy caller's requests are slow and come in bursts.
  landed: The count of light calls made while the heavy caller had work waiting.
  oracle: Every light call is served, within a set ratio of its latency when alone.
  oracles: [statistical-baseline, slo-threshold]
  observe: Queue depth, waiting time and refusals for each caller.
  model: queue
  checker: --checker fairness
  techniques: [performance-test, history-checking]
  needs: [At least two cores, A limit low enough for one caller to reach]
- name: mixed-formats
  summary: Old and new versions on the same data.
  trigger: input
  attack: none
  workload: Records drawn from the seed are written by one version and read by the other, both ways, through {function}.
  faults: The writer's version changes between records, as in a roll-out and a roll-back.
  landed: The count of records that crossed from one version to the other.
  oracle: Each version reads what the other wrote, with no error and no field lost.
  oracles: [differential, replay-equivalence]
  observe: The stored bytes and writer's version of each record that differs.
  model: map
  checker: --checker linearizable --model map
  techniques: [upgrade-test, property-test, fuzzing]
  needs: ["The previous version's code, or samples of what it writes"]
- name: stop-during-work
  summary: A stop or cancellation while calls are in flight.
  trigger: concurrency
  attack: infrastructure
  workload: Callers keep {function} busy, and the system is started and stopped around them.
  faults: A stop, a cancellation or a failed start, at a moment drawn from the seed.
  landed: The count of stops that came while a call was in flight.
  oracle: The stop and every call return within the tier's time, and nothing is left running or held.
  oracles: [final-state-invariant, property]
  observe: Threads and open handles before and after, and every stack when a call overruns.
  model: queue
  checker: --checker no-lost-ack
  techniques: [fault-injection, race-detection, deterministic-simulation]
  needs: [A way to start and stop it many times in one process]
- name: leader-change
  summary: A partition that moves the leadership, under writes.
  trigger: fault
  attack: network-partition
  workload: Clients read and write a few keys on three or more nodes, which run {function}.
  faults: The leader or another member is cut off, then let back in.
  landed: The count of dropped messages, and a change of leader or of members after each cut.
  oracle: One order explains all results, no acknowledged write is lost, and the nodes agree after healing.
  oracles: [linearizability, replica-reconciliation]
  observe: Each node's role, term, members and applied position over time.
  model: register
  checker: --checker linearizable --model register
  techniques: [fault-injection, history-checking, deterministic-simulation, formal-model]
  needs: [Three or more nodes on a network that the test can cut]
