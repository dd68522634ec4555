# paritytech/polkadot-sdk 13188. Every statement crosses every link about once, and
# a newcomer is sent the whole store by each of its neighbours.
description: What duplicates cost a hundred nodes, and one that joins late.
protocol: statement
duration: 30s
drain: 20s
# Neighbours whose ticks cross in flight each send the other its own copy. This LAN
# is fast enough for that to be rare: at 1 Gbit/s it adds 1% to 3%, by the seed.
network: {latency: 100us}
nodes:
  full: {count: 100, up: 10Gbit/s, down: 10Gbit/s, dial: {full: 8}}
  joiner: {count: 1, up: 10Gbit/s, down: 10Gbit/s, dial: {full: 8}, start: 40s}
workload:
  chat: {from: full, rate: 200/s, arrivals: even, size: 512B}
expect:
  - delivery.ratio == 100%
  # 1.05 MB/s into each of 100 nodes for 20 s is 2.1 GB, seven eighths of it duplicates.
  - traffic.bytes[full, 10s..30s] >= 2.05GB
  - traffic.bytes[full, 10s..30s] <= 2.15GB
  - copies.per_delivery[full] >= 7.8
  - copies.per_delivery[full] <= 8.3
  # The joiner gets all 6,000 from all eight.
  - copies.received[joiner] == 48000
