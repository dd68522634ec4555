# paritytech/polkadot-sdk 10889 and 11051. Initial sync sends 159,800 statements a
# second, and the receiver's limiter allows 50,000 after the first 250,000.
description: An honest node is banned for syncing a joiner too fast, unless it paces itself.
protocol: statement
duration: 90s
drain: 10s
network: {latency: 100us}
nodes:
  holders: {count: 3, up: 1Gbit/s, down: 1Gbit/s, dial: {holders: all}}
  joiner: {count: 1, up: 1Gbit/s, down: 1Gbit/s, start: 1s}
  slow: {count: 1, up: 250Mbit/s, down: 250Mbit/s, start: 1s}
  paced: {count: 1, up: 1Gbit/s, down: 1Gbit/s, start: 1s}
links:
  - {from: joiner, to: holders.0, one_way: true}
  - {from: slow, to: holders.1, one_way: true}
  - {from: paced, to: holders.2, one_way: true}
workload:
  history: {from: holders, count: 500000, preload: true, size: 512B}
events:
  # The third holder has upstream's later remedy.
  - {at: 0s, change: holders.2, params: {initial_sync_pacing: true}}
expect:
  # About chunk 228 is refused, 2.27 s into the sync: 227 chunks are 362,746 statements.
  - statement.honest_bans[joiner, 3s..4s] == 1
  - delivery.count[joiner] >= 361000
  - delivery.count[joiner] <= 365000
  # A ban lasts 69 s from the lowest reputation. This one is 10 s shorter, because
  # the statements that still await validation go on earning their sender 256 each.
  - statement.ban_duration.max[joiner] >= 58s
  - statement.ban_duration.max[joiner] <= 61s
  # The retry fails in the same way, and gets no further.
  - statement.honest_bans[joiner] == 2
  # Below 262 Mbit/s, or with pacing, all is well.
  - statement.flooding_detected[slow] == 0
  - delivery.ratio[slow] == 100%
  - statement.flooding_detected[paced] == 0
  - delivery.ratio[paced] == 100%
