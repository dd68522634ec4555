# paritytech/polkadot-sdk 11411 and 11487. A node in major sync discards gossip. Its
# only repair is to drop one random peer and take that peer's store a minute later.
description: A node misses 20 s of gossip, and recovers a minute later or never.
protocol: statement
duration: 40s
drain: 80s
network: {latency: 20ms}
nodes:
  full: {count: 20, dial: {full: 4}}
  lagging: {count: 1, dial: {full: 4}}
  # Nearly all this node's peers are light clients, which have no store to replay.
  unlucky: {count: 1, dial: {full: 1}}
  light: {count: 400, role: light, subscribe: 1, dial: {unlucky: 1}}
workload:
  chat: {from: full, rate: 50/s, size: 512B, topics: 100}
events:
  - {at: 10s, for: 20s, major_sync: lagging}
  - {at: 10s, for: 20s, major_sync: unlucky}
expect:
  - delivery.ratio[full] == 100%
  - delivery.ratio[lagging] == 100%
  - delivery.last[lagging] >= 90s
  - delivery.last[lagging] <= 93s
  # Twenty seconds at 50 a second stay missing.
  - delivery.missing[unlucky] >= 850
  - delivery.missing[unlucky] <= 1150
