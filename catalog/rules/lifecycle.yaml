# Rules about waits, resources and containers. internal/catalog/rule.go describes the names in braces.
- name: endless-wait
  surface: concurrency
  level: low
  summary: A wait has no way out for cancellation or shutdown, where its siblings have one, or in a loop on a condition.
  pitfall: stuck-waiter
  family: stop-during-work
  variant: waits
  categories: [liveness]
  promise: No caller waits for ever.
  title: "{func} can block for good on {channel}"
  detail:
    - "It {wait.does} with no arm for shutdown, cancellation or a time-out."
    - "{other.func} ({other.at}) has such an arm on the same channel."
  trial: "stop the other side while {func} waits there; it must return"
  forms:
    condition:
      detail:
        - "It waits ({wait.at}) for as long as {loop}."
        - Nothing in the loop looks at shutdown, cancellation or a deadline, so it hangs if whoever must change that is waiting for this caller.
- name: resource-leak
  surface: lifecycle
  level: low
  summary: A return lies between taking a connection, a file or a transaction and releasing or keeping it.
  family: stop-during-work
  variant: leaks
  title: "{func} leaks {name} on one of its ways out"
  detail:
    - "It gets {name} from {taken} ({taken.at}), and the return at {exit.at} neither releases it nor keeps it."
    - "Another failure path does release it ({other.at})."
  trial: "make {func} return there a hundred times; nothing that {taken} gave may stay open"
  forms:
    unlike-others: {level: high}
- name: container-mismatch
  surface: lifecycle
  level: high
  summary: A JavaScript Set or Map is walked as if it were a plain object.
  pitfall: stuck-state
  family: stop-during-work
  variant: outline
  categories: [liveness, safety]
  promise: Every item is handled.
  title: "{func} never sees what is in {items}"
  detail: ["{items} is a {kind}, and {how} ({items.at}) finds nothing in one."]
  trial: "put one item in {items} and run {func}; the item must be handled"
