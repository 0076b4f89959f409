# Rules about the time when two versions run side by side, and about settings.
- name: migration-removes-name
  surface: schema
  level: low
  summary: A migration drops or renames a table or column while the previous version may still use it.
  family: mixed-formats
  variant: outline
  promise: The previous version keeps working on the migrated database.
  title: "Any running version that uses {name} fails once it is migrated away"
  detail: ["{step.at} drops {name}."]
  trial: &old-version "run the previous version's reads and writes of {table} during and after the migration; none may fail"
  forms:
    renamed:
      level: medium
      detail: [&renames "{step.at} renames {name} to {to} in one step, so the two names never exist together."]
    in-use:
      level: high
      title: &not-upgraded "Instances that are not yet upgraded fail once {name} is gone"
      detail: ["{step.at} drops {name}.", &still-used "The previous version still uses it ({use.at}); only this change stops that."]
    renamed-in-use:
      level: high
      title: *not-upgraded
      detail: [*renames, *still-used]
- name: migration-rejects-writes
  surface: schema
  level: high
  summary: A migration adds a constraint to an existing table that the previous version's writes may not meet.
  family: mixed-formats
  variant: outline
  promise: The previous version keeps working on the migrated database.
  title: "The previous version's inserts into {table} fail for want of {column}"
  detail:
    - "After {step.at}, the new column {name} is NOT NULL and has no default in the database."
    - Instances that are not yet upgraded do not know it, and leave it out.
  trial: *old-version
  forms:
    existing:
      level: medium
      title: "A write that leaves {name} empty now fails"
      detail: ["{step.at} makes the existing column NOT NULL and sets no default, while the previous version is still writing."]
    unique:
      level: low
      title: "Duplicates in {table} now fail the migration or the write"
      detail: ["{step.at} adds a unique constraint to an existing table, which the previous version wrote without it."]
- name: migration-locks-table
  surface: schema
  level: low
  summary: A migration builds an index or changes a column's type while it holds up writes to an existing table.
  family: mixed-formats
  variant: outline
  categories: [operational, performance, liveness]
  promise: The service keeps taking writes while it is migrated.
  title: "Writes to {table} can wait until its new index is built"
  detail: ["{step.at} indexes an existing table without `CONCURRENTLY`, which in PostgreSQL blocks writes.", "{other.at} uses it."]
  trial: "migrate a large {table} while it is being written; no write may wait longer than its time limit"
  forms:
    unlike-others: {level: medium}
    type:
      level: medium
      title: "Changing the type of {name} can stall every query on {table}"
      detail: ["{step.at} takes an exclusive lock, and holds it while it rewrites the table unless the two types are stored alike."]
- name: proto-number-changed
  surface: schema
  level: high
  summary: A protobuf field or enum value gets another number, or takes one that meant something else.
  family: mixed-formats
  title: &misread "{name} is lost or misread between the two versions"
  detail:
    - "Its number was {oldNumber.text} and is now {number.text} ({new.at}); only numbers go over the wire."
    - "The previous version reads {number.text} as {displaced}."
  trial: &both-ways "encode a full {type} with each version and decode it with the other; every value must keep its meaning"
  forms:
    reserved:
      title: "Old data can be read as {name}"
      detail: ["{new.at} gives it number {number.text}, which the base reserves because it once meant something else."]
    reused:
      detail: ["{new.at} gives it number {number.text}, which belonged to {displaced} ({old.at}), a field of another shape."]
- name: proto-type-changed
  surface: schema
  level: high
  summary: A protobuf field changes to a type, label or oneof that the other version cannot read.
  family: mixed-formats
  title: *misread
  detail: ["It was {was} and is now {is} ({new.at}), which is encoded differently."]
  trial: *both-ways
  forms:
    repeated:
      level: medium
      detail: ["It is repeated in only one of them ({new.at}). The version that expects one value does not keep several."]
    required:
      title: "A {type} without {member} is now refused"
      detail: ["{new.at} requires the field, and the previous version can leave it out."]
    oneof:
      level: medium
      detail: ["It now shares the oneof {oneof} with {other} ({new.at}). The previous version can set both, and only one survives."]
- name: proto-removed
  surface: schema
  level: low
  summary: A protobuf method goes away or changes how it streams, or a field goes away without its number being reserved.
  family: mixed-formats
  title: "The number of {name} is free to be reused by mistake"
  detail: ["It is gone ({old.at}), and {oldNumber.text} is not reserved."]
  trial: *both-ways
  forms:
    required:
      level: high
      title: "The previous version refuses every new {type} for want of {member}"
      detail: ["The field is gone, and the previous version requires it ({old.at})."]
    method:
      level: medium
      variant: outline
      title: "Callers that are not yet upgraded get UNIMPLEMENTED from {name}"
      detail: ["The method ({old.at}) is gone, and was not marked deprecated first.", "The service loses {count.text} in all."]
      trial: &old-client "call every method of {type} from the previous version's client; each must be answered"
    streaming:
      level: high
      variant: outline
      title: "The two versions disagree on how many messages {name} carries"
      detail: ["It was {was.text} and is now {is.text} ({new.at}), under the same name."]
      trial: *old-client
- name: stored-key-renamed
  surface: schema
  level: low
  summary: A field or variant of a serialised type is written under another key, with no alias for the old one.
  family: mixed-formats
  title: "{name} does not survive between the two versions"
  detail:
    - "It was written as {oldKey} and is now {key} ({new.at}), and the type has no alias for the old key."
    - &decodes "{reader.func} ({reader.at}) decodes it."
  trial: *both-ways
  # One version meets the other's data only where a package reads back what it writes.
  forms: &read-back {read-back: {level: medium}}
- name: stored-type-changed
  surface: schema
  level: low
  summary: A field of a serialised type changes shape, such as from a number to a string.
  family: mixed-formats
  title: "A {type} written by the other version no longer decodes"
  detail: ["{name} was {was.text} and is now {is.text} ({new.at}), under the same key {key}.", *decodes]
  trial: *both-ways
  forms: *read-back
- name: stored-field-required
  surface: schema
  level: low
  summary: A serialised type gains a field with no default, so data from the previous version does not decode.
  family: mixed-formats
  title: "A {type} written by the previous version no longer decodes"
  detail: ["The new field {name} ({new.at}) has no default, and the previous version never writes it.", *decodes]
  trial: *both-ways
  forms: *read-back
- name: stored-enum-renumbered
  surface: schema
  level: low
  summary: Constants that are serialised by number get other numbers.
  family: mixed-formats
  title: "A stored or sent {type} means something else to the other version"
  detail: ["{constant} ({new.at}) has moved within its `iota` block, so its number changed, and the type is serialised by number.", *decodes]
  trial: *both-ways
  forms: *read-back
- name: timeout-changed
  surface: retries
  level: medium
  summary: A configuration file halves a time-out or sets it to zero, or lets one missed heartbeat expire a member.
  family: lost-reply
  variant: outline
  categories: [liveness, operational, performance]
  promise: Slow but healthy work is not cut off, and dead work is noticed in time.
  detail: &goes ["{name} goes from {was} to {is} ({new.at}).", "{other} is {otherValue} ({beside.at})."]
  trial: "delay the other side by a time between {was} and {is}; no work may be lost or done twice"
  forms:
    halved: {title: "Slower work is now cut off, with {name} at {is}"}
    zero: {title: "With {name} at {is}, a wait either never ends or ends at once"}
    heartbeat:
      level: high
      surface: leases
      family: lease-expiry
      variant: outline
      title: One missed heartbeat now expires a healthy member
      trial: drop one heartbeat of a healthy member; it must stay a member
- name: retry-count-changed
  surface: retries
  level: medium
  summary: A configuration file turns retries on or off, or takes their limit away.
  family: lost-reply
  detail: *goes
  trial: fail the dependency for a while, and lose some of its replies; each operation must end, and take effect at most once
  forms:
    endless: {variant: givesUp, title: "With {name} at {is.text}, work that always fails may be retried without end"}
    none: {title: "With {name} at {is.text}, one passing fault now fails the operation"}
    repeats:
      surface: idempotency
      family: lost-reply
      title: "With {name} at {is.text}, an operation whose reply is lost now runs again"
- name: replica-count-changed
  surface: replication
  level: medium
  summary: A configuration file sets a count of replicas that survives fewer failures, or runs several where one ran.
  family: leader-change
  variant: outline
  categories: [durability, liveness, safety]
  promise: The service survives the loss of one node.
  detail: *goes
  trial: stop one node under load; requests must go on succeeding, and no acknowledged write may be lost
  forms:
    fewer-copies: {title: "Acknowledged data now survives fewer failures, with {name} at {is.text}"}
    single: {title: "With {name} at 1, losing one instance is an outage"}
    no-spare: {level: high, title: One replica going down now stops every write that waits for all acknowledgements}
    even-quorum:
      surface: consensus
      family: leader-change
      title: "A quorum of {is.text} members survives no more failures than with one fewer, and an even split stops it"
    several:
      surface: concurrency
      pitfall: double-claim
      family: concurrent-callers
      variant: outline
      title: "Work and state that had one instance now have {is.text}"
      trial: run two instances against one store; each scheduled job must run once, and both must give the same answers
- name: acknowledgement-weakened
  surface: messaging
  level: high
  summary: A configuration file lets a write or a message count as done at an earlier point.
  family: crash-recovery
  categories: [durability, safety]
  promise: What was acknowledged is not lost.
  detail: *goes
  trial: kill the process or its leader under load; afterwards everything that was acknowledged must be there exactly once
  forms:
    handler: {title: "A message can now count as handled before it is, and be lost in a crash"}
    crash: {surface: persistence, family: crash-recovery, title: An acknowledged write can now be lost in a crash}
    commit: {surface: persistence, family: crash-recovery, title: "A commit can now return before it is safe, and be lost in a crash or failover"}
    failover: {surface: replication, family: leader-change, title: An acknowledged write can now be lost when its leader fails}
    stale-read: {surface: replication, family: leader-change, title: A read can now miss an acknowledged write}
    duplicates: {surface: idempotency, family: lost-reply, title: A retried send can now be stored twice}
    weakest:
      level: low
      title: "{name} makes the weakest promise that it can"
      detail: ["It is now set to {is} ({new.at})."]
