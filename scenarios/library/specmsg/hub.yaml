description: What does polling cost a chain with a hundred channels?
protocol: specmsg
duration: 2m
drain: 90s

network:
  latency: geo

nodes:
  hub: {count: 8, chains: 1}
  spokes: {count: 400, chains: 100}

workload:
  inbound: {from: spokes, to: hub, channels: 100, rate: 1/s, size: 256B}
  # The spokes also talk among themselves. That moves their roots, and a root does
  # not say which stream moved, so the hub polls (M30).
  gossip: {from: spokes, to: spokes, channels: 100, rate: 50/s, size: 256B}

expect:
  - delivery.ratio == 100%
  - specmsg.polls_empty_share[hub] > 90%
  - specmsg.proof_per_payload[hub] > 5
  - traffic.down_mean[hub] < 100kbit/s
