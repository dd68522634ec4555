# paritytech/polkadot-sdk 12319. Upstream saw everything everywhere in 0.6 to 1.3 s.
description: Four nodes in a full mesh on a LAN, at 50 statements a second.
protocol: statement
duration: 60s
drain: 5s
network: {latency: 100us}
nodes:
  full: {count: 4, up: 10Gbit/s, down: 10Gbit/s, dial: {full: all}}
workload:
  chat: {from: full, rate: 50/s, size: 512B}
expect:
  - delivery.ratio == 100%
  - latency.max >= 600ms
  - latency.max <= 1.3s
  # Each statement crosses each of the six links once: 3 deliveries, 3 duplicates.
  # On a rare seed two nodes tick so close together that their chunks cross in flight,
  # every second. Half the statements then have a seventh copy, which makes 2.17.
  - copies.per_delivery >= 1.95
  - copies.per_delivery <= 2.2
