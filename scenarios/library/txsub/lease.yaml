# ouroboros-network threads 5324 and 5375, where these leases were found by trial
# on a live relay. Copies in an independent model: 3.6 to 3.8 under V1; under V2,
# 1.2 to 1.3 at a lease of 50 ms, 1.01 at 125 ms and 1.00 at 250 ms.
description: Twenty peers, near and far, offer each transaction to nodes with different leases.
protocol: txsub
duration: 20000s # long enough for the figures to vary little between seeds
drain: 5s

network: {latency: 10ms}

x-peer: &peer
  count: 1
  regions: {peers: 100%} # a label, so that the workload can name all twenty
  dial: {v1: all, lease-50: all, lease-125: all, lease-250: all}

nodes:
  v1: {count: 1, params: {logic: v1}}
  lease-50: {count: 1, params: {inter_tx_space: 50ms}}
  lease-125: {count: 1, params: {inter_tx_space: 125ms}}
  lease-250: {count: 1, params: {inter_tx_space: 250ms}}
  # Each is named for its latency: the network's plus its own.
  at-10: {<<: *peer, latency: 0ms}
  at-16: {<<: *peer, latency: 6ms}
  at-22: {<<: *peer, latency: 12ms}
  at-28: {<<: *peer, latency: 18ms}
  at-34: {<<: *peer, latency: 24ms}
  at-40: {<<: *peer, latency: 30ms}
  at-46: {<<: *peer, latency: 36ms}
  at-52: {<<: *peer, latency: 42ms}
  at-58: {<<: *peer, latency: 48ms}
  at-64: {<<: *peer, latency: 54ms}
  at-70: {<<: *peer, latency: 60ms}
  at-76: {<<: *peer, latency: 66ms}
  at-82: {<<: *peer, latency: 72ms}
  at-88: {<<: *peer, latency: 78ms}
  at-94: {<<: *peer, latency: 84ms}
  at-100: {<<: *peer, latency: 90ms}
  at-106: {<<: *peer, latency: 96ms}
  at-112: {<<: *peer, latency: 102ms}
  at-118: {<<: *peer, latency: 108ms}
  at-124: {<<: *peer, latency: 114ms}

params:
  mempool_capacity: unlimited
  block_interval: never

workload:
  payments: {from: peers, to_all: true, spread: 100ms, rate: 1/s, size: 1000B}

expect:
  - delivery.ratio == 100%
  - copies.per_delivery[v1] >= 3.6
  - copies.per_delivery[v1] <= 3.8
  - copies.per_delivery[lease-50] >= 1.2
  - copies.per_delivery[lease-50] <= 1.3
  - copies.per_delivery[lease-125] < 1.015
  - copies.per_delivery[lease-250] < 1.005
