- name: linearizability
  summary: Each operation seems to take effect at one instant between its call and its return.
  checker: linearizable
- name: serializability
  summary: Transactions seem to run one after another, in some order.
  checker: transactions
- name: property
  summary: A stated condition holds after every operation, whatever the input.
- name: replay-equivalence
  summary: Replaying the log from the start gives the state that the live system has.
- name: slo-threshold
  summary: Latency and error rate stay within stated bounds.
  checker: slo
- name: statistical-baseline
  summary: A measure stays within a set ratio of a control taken in the same run.
  checker: fairness
- name: differential
  summary: Two versions or implementations give the same answer for the same input.
- name: session-consistency
  summary: A client always sees its own earlier writes.
  checker: read-your-writes
- name: monotonic-reads
  summary: A client never sees an older value than one that it has already seen.
  checker: monotonic-reads
- name: prefix-order
  summary: Of any two views of a sequence, one is the start of the other.
  checker: prefix-order
- name: no-lost-ack
  summary: Everything that was acknowledged is there in the end.
  checker: no-lost-ack
- name: exactly-once
  summary: Each acknowledged request took effect once, and no request twice.
  checker: exactly-once
- name: at-least-once
  summary: Each acknowledged message was delivered, perhaps more than once.
  checker: at-least-once
- name: final-state-invariant
  summary: Once all is quiet, the state meets a condition, such as balances that still add up.
  checker: ledger
- name: replica-reconciliation
  summary: Once writes stop, all replicas hold the same data.
  checker: convergence
