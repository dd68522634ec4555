# paritytech/polkadot-sdk 12838. A peer that never reads absorbs ten chunks, and its
# eleventh holds 1 MiB of the sender's budget until it times out and is tried again.
description: Peers that never read exhaust a node's send budget, and starve the healthy.
protocol: statement
duration: 60s
drain: 30s
network: {latency: 1ms}
nodes:
  # Seventeen fill the whole 16 MiB, so the joiner's sync moves only at timeouts.
  server: {count: 1, up: 1Gbit/s}
  seventeen: {count: 17, behaviour: stall, start: 1s, dial: {server: 1}}
  joiner: {count: 1, start: 5s, dial: {server: 1}}
  # Thirteen fill the 12 MiB that propagation may use during a sync, so what the
  # relay publishes is parked until a timeout.
  relay: {count: 1, up: 1Gbit/s, down: 1Gbit/s, dial: {server: 1}}
  thirteen: {count: 13, behaviour: stall, start: 10s, dial: {relay: 1}}
  listener: {count: 1, dial: {relay: 1}}
workload:
  history: {from: server, count: 40000, preload: true, size: 512B}
  chat: {from: relay, rate: 10/s, start: 13s, size: 512B}
expect:
  - budget.in_flight.share[server] >= 100%
  # Unhindered, the joiner would have the store in 2.3 s. Here it has not a byte of
  # it until the first timeouts, and needs several rounds of them.
  - copies.received[joiner, 5s..11s] == 0
  - catchup.p90[joiner] > 25s
  - budget.in_flight.peak[relay] >= 12MiB
  - latency.max[listener, 13s..20s] > 7s
  # After that, small propagation chunks take the stalled peers' slots (G43), which
  # frees the budget again.
  - latency.max[listener, 35s..60s] < 1.1s
