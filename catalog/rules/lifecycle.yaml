# Rules about waits, resources and state that sticks. internal/catalog/rule.go describes the names in braces.
- name: endless-wait
  surface: concurrency
  level: medium
  summary: A wait has no way out for cancellation or shutdown, where its siblings have one, or in a callback or a loop on a condition.
  pitfall: stuck-waiter
  family: stop-during-work
  variant: waits
  categories: [liveness]
  promise: No caller waits for ever.
  title: "{func} can block for good on {channel}"
  detail:
    - &no-arm "It {wait.does} with no arm for shutdown, cancellation or a time-out."
    - "{other.func} ({other.at}) has such an arm on the same channel."
  trial: "stop the other side while {func} waits there; it must return"
  forms:
    callback:
      detail: [*no-arm, "The channel has no buffer, and the send is in a callback, so whichever goroutine runs that is the one that blocks."]
    condition:
      detail:
        - "It waits ({wait.at}) for as long as {loop}."
        - Nothing in the loop looks at shutdown, cancellation or a deadline, so it hangs if whoever must change that is waiting for this caller.
- name: resource-leak
  surface: lifecycle
  level: medium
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
    # A failure at start-up mostly ends the process.
    start-up: {level: low}
- name: frozen-state
  surface: lifecycle
  level: medium
  summary: A variable is tested but can never change, or a flag for a passing state is set and never reset.
  pitfall: stuck-state
  family: stop-during-work
  variant: outline
  categories: [liveness, safety]
  promise: No state is entered that nothing leaves.
  title: "Once {func} sets {flag}, it stays set"
  detail: ["It raises the flag ({raised.at}), and nothing in the package lowers it again. {read.func} reads it ({read.at})."]
  trial: "go through {func} and back to normal; work must go on as before"
  forms:
    unset: &frozen
      level: high
      title: "{func} decides on {use}, which can never change"
      detail: ["It is declared ({declared.at}) and never assigned, so the test at {use.at} always sees its zero value."]
      trial: "run {func} where the test on {use} should hold and where it should not; the outcomes must differ"
    constant:
      <<: *frozen
      detail: ["Every store gives it the value that it starts with ({declared.at}), so the use at {use.at} never sees another."]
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
