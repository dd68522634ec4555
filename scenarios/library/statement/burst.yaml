# paritytech/polkadot-sdk 10850. Upstream took 13 to 14 s at worst, and that is
# where the default validation_time of 50us comes from.
description: Ten nodes on a fast LAN take 250,000 statements in eight seconds.
protocol: statement
duration: 8s
drain: 12s
network: {latency: 100us}
nodes:
  full: {count: 10, up: 10Gbit/s, down: 10Gbit/s, dial: {full: all}}
workload:
  burst: {from: full, count: 250000, start: 0s, stop: 8s, size: 512B}
expect:
  - delivery.ratio == 100%
  # Validation is the limit. A node's own tenth takes no time, which leaves 11.25 s.
  - delivery.last >= 11.25s
  - delivery.last <= 14s
