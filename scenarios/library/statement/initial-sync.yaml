# paritytech/polkadot-sdk 11861. Upstream's test counts exactly 120.
description: Three joiners each fetch the same 20 statements from two nodes.
protocol: statement
duration: 10s
drain: 5s
network: {latency: 250us}
nodes:
  holders: {count: 2}
  joiners: {count: 3, start: 5s, dial: {holders: all}}
workload:
  history: {from: holders, count: 20, preload: true, size: 512B}
expect:
  - statement.initial_sync_statements_sent[holders] == 120
  - delivery.count == 60
  - delivery.missing == 0
