# What dtplan explain says of chaos experiments. Details are printed in their order.
- kind: attack
  name: latency
  summary: Calls get slower. It finds time-outs that are missing or too long, and retries and queues that multiply a delay.
  details: [Magnitudes, "`+200ms`, `200ms ± 50ms`", Watch, "p99, pool and queue use, and whether callers give up before the target does."]
- kind: attack
  name: error
  summary: A share of calls fails. It finds retries without back-off, breakers that never open or close, and calls that take effect twice.
  details: [Magnitudes, "`5%`, `10% HTTP 503`", Watch, "The error rate that users see against the injected one, the rate of calls, and duplicates."]
- kind: attack
  name: resource
  summary: CPU, memory, disk or bandwidth runs short. It finds missing limits and load shedding, and scaling that comes too late.
  details: [Magnitudes, "`cpu 80%`, `memory 512Mi`, `disk 90%`, `1 Mbps`", Watch, "Latency, restarts, evictions, and the neighbours on the same hosts."]
- kind: attack
  name: network-partition
  summary: Packets between parts of the system are lost while both sides run. It finds two leaders, lost writes and stale reads.
  details: [Magnitudes, "`full`, `30% loss`", Watch, "Who accepts writes on each side, and whether every acknowledged write is there afterwards."]
- kind: attack
  name: dependency-failure
  summary: A service that the target calls refuses or hangs. It finds dependencies that were thought optional, and clients that never reconnect.
  details: [Magnitudes, "`down`, `hang`, `down 50%`", Watch, "Which features survive, the use of fallbacks, and the surge of retries at the end."]
- kind: attack
  name: time-skew
  summary: A wall clock is wrong. It finds leases, expiry, ordering and ids that trust two machines to agree on the time.
  details: [Magnitudes, "`+30s`, `5 minutes behind`", Watch, "Holders of a lease, rejected tokens, and records stamped out of order."]
- kind: attack
  name: infrastructure
  summary: Pods, machines or a zone go away. It finds state that lives in one place, work lost in flight, and failover that needs a person.
  details: [Magnitudes, "`1 pod`, `2 nodes`, `5% of pods`, `1 zone`", Watch, "The time to fail over, errors meanwhile, and the load on what remains."]

- kind: tool
  name: toxiproxy
  summary: A TCP proxy that delays, throttles, resets or stalls connections. dtplan has it built in, and drives a shared server too.
  details: [Choose it, "For a first experiment, or one in CI: it needs no cluster and no agent.", It cannot, "Touch CPU, memory, clocks or machines, or answer with an HTTP status.", Command, "`dtplan chaos run PLAN`"]
- kind: tool
  name: chaos-mesh
  summary: A Kubernetes operator for network, pod, stress, HTTP and clock faults. A status check aborts its workflow.
  details: [Choose it, "On Kubernetes, for the widest choice of faults with no change to the service.", It cannot, "Fail only a share of one pod's calls.", Command, "`dtplan chaos export PLAN --to chaos-mesh`"]
- kind: tool
  name: litmus
  summary: A Kubernetes operator whose faults are installed one by one from a library. A probe stops them.
  details: [Choose it, "With OpenShift or Argo pipelines, or to fail a share of a pod's HTTP calls.", It cannot, "Skew a clock.", Command, "`dtplan chaos export PLAN --to litmus`"]
- kind: tool
  name: chaos-toolkit
  summary: A Python program that runs an experiment file through drivers for other systems. A safeguard stops it.
  details: [Choose it, "To run from a pipeline, tied to no platform.", It cannot, "Make a fault by itself; the export has it drive Toxiproxy.", Command, "`dtplan chaos export PLAN --to chaos-toolkit`"]
- kind: tool
  name: aws-fis
  summary: AWS's Fault Injection Service, which acts on EC2 instances, EKS pods and other resources of an account. A CloudWatch alarm stops it.
  details: [Choose it, "On AWS, above all to stop instances or cut off a zone.", It cannot, "Stop on anything but an alarm, which is yours to write.", Command, "`dtplan chaos export PLAN --to aws-fis`"]
- kind: tool
  name: gremlin
  summary: A paid service with an agent on each host or container. A health check halts its scenario.
  details: [Choose it, "For virtual machines, bare metal or a mixed fleet.", It cannot, "Undo a shutdown when it is halted.", Command, "`dtplan chaos export PLAN --to gremlin`"]

- kind: principle
  name: steady-state
  summary: Say in numbers what healthy means to users, and predict that it stays so under the fault. An experiment without a measure can show nothing.
  details: [In dtplan, "`--hypothesis` and `--steady-state`. A run starts only from a steady state, and holds only on readings of its own measure."]
- kind: principle
  name: real-events
  summary: Inject what really happens to the system, starting with the faults that are likeliest or cost most. Past incidents are the best list.
  details: [In dtplan, "The seven attacks. `--from` takes the fault from a scenario of a test plan."]
- kind: principle
  name: production
  summary: Traffic, data and configuration differ from every copy, so confidence in production comes from experiments there. Get there by way of staging.
  details: [In dtplan, "The plan's checklist asks for the abort and the rollback to be tried outside production first."]
- kind: principle
  name: automation
  summary: A result ages with every deployment. Repeat experiments without a person having to remember them.
  details: [In dtplan, "A run's exit status can fail a job. `examples/chaos/scheduled.yml` is a workflow that runs one each week."]
- kind: principle
  name: blast-radius
  summary: Expose as few users for as short a time as can answer the question, and stop at once when it goes wrong.
  details: [In dtplan, "`dtplan chaos blast` prices a radius. A RED plan is not run, nor is one without abort criteria."]

- kind: stage
  name: unprepared
  summary: "The first stage of maturity: faults are met only as incidents, and health is not measured as users feel it."
  details: [To move on, "Measure latency and errors, set an error budget, and mend the weaknesses that are already known."]
- kind: stage
  name: first-experiments
  summary: "The second stage of maturity: one team tries single faults outside production, and watches them."
  details: [To move on, "Write each one up, ship a follow-up from it, and see an abort work."]
- kind: stage
  name: game-days
  summary: "The third stage of maturity: planned experiments reach a small share of production, with roles and with those on call."
  details: [To move on, "Keep the plans and postmortems in one folder, until `dtplan chaos review FOLDER` finds all five measures met."]
- kind: stage
  name: continuous
  summary: "The fourth stage of maturity: experiments run on a schedule or with each release, abort by themselves, and a refuted one is handled like a failed test."
  details: [To stay there, "Turn each incident into an experiment, and raise the magnitude of those that always hold."]
