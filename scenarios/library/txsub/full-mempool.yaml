# ouroboros-network thread 3311. Derived: V1 fetches a blocked transaction from
# every announcer, and V2 does not.
description: Demand is twice what blocks can take, so mempools fill and make their callers wait.
protocol: txsub
duration: 120s
drain: 140s

network: {latency: 10ms}

nodes:
  sender: {count: 20, dial: {v1: all, v2: all}, params: {mempool_capacity: unlimited}}
  v1: {count: 1, params: {logic: v1}}
  v2: {count: 1, role: producer}

params: {block_arrivals: even}

workload:
  # A block holds five of these and a mempool eleven. The one published at 33 s is
  # the first to be blocked, and is alone until 35 s.
  payments: {from: sender, to_all: true, spread: 1s, rate: 0.5/s, arrivals: even, start: 1s, size: 16000B}

expect:
  - budget.mempool.full_time[v2] > 120s
  - budget.block_space.share == 100%
  - copies.per_delivery[v1, 0s..33s] < 2.5
  - copies.received[v1, 33s..35s] >= 19 # one sender may be blocked already, on a duplicate
  - copies.received[v2, 33s..35s] == 1
  # V2 does fetch again what waits behind the blocked one, as each holder raises the cap (T30).
  - copies.per_delivery[v2] > 5
