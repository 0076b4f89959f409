# Rules about the time when two versions run side by side, and about settings.
- name: migration-removes-name
  surface: schema
  summary: A migration drops or renames a table or column while the previous version may still use it.
  promise: The previous version keeps working on the migrated database.
- name: migration-rejects-writes
  surface: schema
  summary: A migration adds a constraint to an existing table that the previous version's writes may not meet.
  promise: The previous version keeps working on the migrated database.
- name: migration-locks-table
  surface: schema
  summary: A migration builds an index or changes a column's type while it holds up writes to an existing table.
  categories: [operational, performance, liveness]
  promise: The service keeps taking writes while it is migrated.
- name: migration-edited
  surface: schema
  summary: The statements of an existing migration change, so databases that ran it differ from new ones.
  promise: An upgraded database has the same schema as a new one.
- name: proto-number-changed
  surface: schema
  summary: A protobuf field or enum value gets another number, or takes one that meant something else.
- name: proto-type-changed
  surface: schema
  summary: A protobuf field changes to a type, label or oneof that the other version cannot read.
- name: proto-removed
  surface: schema
  summary: A protobuf method goes away or changes how it streams, or a field goes away without its number being reserved.
- name: stored-key-renamed
  surface: schema
  summary: A field or variant of a serialised type is written under another key, with no alias for the old one.
- name: stored-type-changed
  surface: schema
  summary: A field of a serialised type changes shape, such as from a number to a string.
- name: stored-field-required
  surface: schema
  summary: A serialised type gains a field with no default, so data from the previous version does not decode.
- name: stored-enum-renumbered
  surface: schema
  summary: Constants that are serialised by number get other numbers.
- name: timeout-changed
  surface: retries
  summary: A time-out, lease or heartbeat changes in a configuration file.
  categories: [liveness, operational, performance]
  promise: Slow but healthy work is not cut off, and dead work is noticed in time.
- name: retry-count-changed
  surface: retries
  summary: A retry count changes in a configuration file.
- name: replica-count-changed
  surface: replication
  summary: A count of replicas, or of the replicas that must confirm a write, changes in a configuration file.
  categories: [durability, liveness, safety]
  promise: The service survives the loss of one node.
- name: acknowledgement-weakened
  surface: messaging
  summary: A configuration file lets a write or a message count as done at an earlier point.
  categories: [durability, safety]
  promise: What was acknowledged is not lost.
