# paritytech/polkadot-sdk 12794. Each peer has a send slot of its own, so one that
# stops reading holds nobody else up. What times out on its way there is never resent.
description: One leaf of a star stops reading for a minute under heavy load.
protocol: statement
duration: 80s
drain: 20s
network: {latency: 5ms}
nodes:
  hub: {count: 1, up: 1Gbit/s}
  leaves: {count: 4, dial: {hub: 1}}
  slow: {count: 1, dial: {hub: 1}}
workload:
  chat: {from: hub, rate: 1000/s, arrivals: even, start: 10s, size: 512B}
events:
  # The stall ends midway between two timeouts, so the tick's phase does not decide
  # how many there are.
  - {at: 5s, for: 60s, stall: slow}
expect:
  - delivery.ratio[leaves] == 100%
  - latency.max[leaves, 10s..65s] < 1.2s
  - latency.max[leaves, 70s..80s] < 1.2s
  # Its queue is full after 10 s of load, and from then on a chunk is lost every 10 s.
  - statement.send_failures.timeout == 4
  - statement.undelivered.timeout == 5794
  - delivery.missing[slow] == 5794
