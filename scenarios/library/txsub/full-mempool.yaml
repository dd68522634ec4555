# ouroboros-network thread 3311. Derived: V1 fetches a blocked transaction from
# every announcer, and V2 does not.
description: Demand is twice what blocks can take, so mempools fill and make their callers wait.
protocol: txsub
duration: 300s
drain: 400s

network: {latency: 10ms}

nodes:
  sender: {count: 20, dial: {v1: all, v2: all}, params: {mempool_capacity: unlimited}}
  v1: {count: 1, params: {logic: v1}}
  v2: {count: 1, role: producer}

params: {block_arrivals: even}

workload:
  # The spread is so wide that, while there is room, a transaction is in the
  # mempool before most senders have announced it.
  payments: {from: sender, to_all: true, spread: 2s, rate: 5/s, size: cardano}

expect:
  - budget.mempool.full_time[v1] > 200s
  - budget.mempool.full_time[v2] > 200s
  - budget.block_space.share == 100%
  - copies.per_delivery[v1, 0s..10s] < 1.5
  - copies.per_delivery[v1] > 2
  - copies.per_delivery[v2] < 1.1
