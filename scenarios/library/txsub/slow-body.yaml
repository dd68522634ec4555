# ouroboros-network commit aa953f7f. An independent model: about 0.33 s to the
# mempool, and the slow peer's score climbs.
description: The nearest peer announces first and then sits on each body for 9 s.
protocol: txsub
duration: 200s
drain: 10s

network: {latency: 5ms}

nodes:
  node: {count: 1}
  slow: {count: 1, behaviour: {delay: 9s}, regions: {peers: 100%}, dial: {node: 1}}
  honest: {count: 5, latency: 25ms, regions: {peers: 100%}, dial: {node: 1}} # 30 ms in all

params: {block_interval: never}

workload:
  # One every 10 s, so that the slow peer is free to announce each in turn.
  payments: {from: peers, to_all: true, rate: 0.1/s, arrivals: even, start: 1s, size: 1000B}

expect:
  - delivery.ratio[node] == 100%
  - latency.p50[node] >= 0.31s
  - latency.max[node] <= 0.35s
  - txsub.score.delay.max[node] > 15
  - txsub.score.honest.max[node] == 0
