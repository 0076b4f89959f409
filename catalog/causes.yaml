# What dtplan trace can name. Where two fit, the earlier one is the cause.
- name: order-polluter
  summary: The test fails after certain other tests, which leave shared state changed.
  remedy: Restore the state in the test that changes it.
- name: order-brittle
  summary: The test passes only after certain other tests, which set up what it needs.
  remedy: Do that set-up in the test itself.
- name: non-idempotent
  summary: The test fails on its own second run in one process.
  remedy: Undo what it registers or creates, or use fresh names on each run.
- name: iteration-order
  summary: The result depends on the order of a map or set, or on Python's hash seed.
  remedy: Sort before using the order, or compare without regard to it.
- name: random-seed
  summary: The test fails for some values of a random generator.
  remedy: Mend the case that those values expose, and seed the generator.
- name: clock
  summary: The test fails at certain times or dates.
  remedy: Read the time once, or pass in a clock.
- name: timezone
  summary: The test fails in certain time zones.
  remedy: Name the zone wherever a time is built or formatted.
- name: async-wait
  summary: A sleep stands in for waiting, and the work sometimes takes longer.
  remedy: Wait for the condition itself.
- name: tight-timeout
  summary: A slow runner misses a deadline that a fast one meets.
  remedy: Use a fake clock, or a deadline that only a hang can reach.
- name: data-race
  summary: Two threads use the same memory with no order between them.
  remedy: Guard both accesses with one lock, or stop sharing the value.
- name: parallel-interference
  summary: Tests that run at the same time share a file, variable or table.
  remedy: Give each test its own.
- name: interleaving
  summary: Two threads of one test can take their steps in an order that fails it.
  remedy: Wait for the state that is asserted, or make the code rule that order out.
- name: port
  summary: The test listens on a fixed port that may be taken.
  remedy: Listen on port 0, and read back the address.
- name: leak
  summary: An earlier test leaves a thread, timer or connection running.
  remedy: Stop it, and wait for it, in the test that started it.
- name: network
  summary: The test calls a host outside the machine.
  remedy: Serve the answer from a local stand-in.
- name: other
  summary: A condition switches the failure on and off, and is none of the kinds above.
  remedy: Start from the condition that the trace shows.
