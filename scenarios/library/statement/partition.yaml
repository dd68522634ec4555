# paritytech/polkadot-sdk 11536, a test that upstream postponed. The streams across
# the cut time out, and initial sync repairs both sides when they reopen.
description: A hundred nodes are split in two for five minutes under load, and converge.
protocol: statement
duration: 330s
drain: 30s
network: {latency: 10ms..80ms}
nodes:
  east: {count: 50, dial: {east: 6, west: 2}}
  west: {count: 50, dial: {west: 6, east: 2}}
workload:
  chat: {from: all, rate: 20/s, size: 512B}
events:
  - {at: 10s, for: 5m, partition: east}
expect:
  - delivery.ratio == 100%
  # What was published just after the cut waits until it heals, and little longer.
  - latency.max >= 300s
  - latency.max <= 330s
  - statement.honest_bans == 0
