# paritytech/polkadot-sdk 11892 and 12887. A burst examines 4,096 journal entries
# however few match, and a node has only 100 bursts a second for all its peers.
description: 500 light clients wait twenty minutes for a node that holds a million statements.
protocol: statement
duration: 2s
drain: 1300s
network: {latency: 20ms}
nodes:
  full: {count: 1}
  light: {count: 500, role: light, subscribe: 1, start: 1s, dial: {full: 1}}
workload:
  history: {from: full, count: 1000000, preload: true, size: 512B, topics: 1000}
expect:
  - delivery.ratio == 100%
  - statement.initial_sync_bursts == 123000   # 246 each
  - statement.initial_sync_duration_seconds.completed.max >= 1225s
  - statement.initial_sync_duration_seconds.completed.max <= 1235s
