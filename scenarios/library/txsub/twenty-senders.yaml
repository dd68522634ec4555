# ouroboros-network thread 5337. Published: under V2 the busiest sender carries
# about 20%. An independent model: 20 copies under V1, and 1.0 under V2.
description: Twenty senders offer the same 500 transactions to a V1 node and a V2 node.
protocol: txsub
duration: 10s
drain: 110s # V1 validates every copy

network: {latency: 10ms}

x-link: &link {up: 10Mbit/s, down: 10Mbit/s}

nodes:
  sender: {<<: *link, count: 20, dial: {v1: all, v2: all}}
  v1: {<<: *link, count: 1, params: {logic: v1}}
  v2: {<<: *link, count: 1}

params:
  max_num_tx_ids_to_request: 3
  validation_time: 10ms
  mempool_capacity: unlimited
  block_interval: never

workload:
  backlog: {from: sender, count: 500, preload: true, size: cardano}

expect:
  - delivery.ratio == 100%
  - copies.per_delivery[v1] >= 19
  - copies.per_delivery[v2] < 1.05
  # About 20%, to within a quarter.
  - txsub.busiest_sender.max[v2] >= 15%
  - txsub.busiest_sender.max[v2] <= 25%
