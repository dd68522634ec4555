# ouroboros-network threads 1486 and 5429. An independent model: a window every two
# round trips, or 247, 49 and 20 a second at round trips of 20, 100 and 250 ms.
description: One peer with a backlog, where only the window limits how fast it drains.
protocol: txsub
duration: 10s
drain: 110s

network: {latency: 10ms}

nodes:
  sender: {count: 1, dial: {rtt-20: 1, rtt-100: 1, rtt-250: 1}}
  rtt-20: {count: 1}
  rtt-100: {count: 1, latency: 40ms}
  rtt-250: {count: 1, latency: 115ms}

params:
  validation_time: 0s
  mempool_capacity: unlimited
  block_interval: never

workload:
  backlog: {from: sender, count: 2000, preload: true, size: 300B}

expect: # each within 3%
  - delivery.ratio == 100%
  - delivery.rate[rtt-20] >= 240/s
  - delivery.rate[rtt-20] <= 254/s
  - delivery.rate[rtt-100] >= 47.5/s
  - delivery.rate[rtt-100] <= 50.5/s
  - delivery.rate[rtt-250] >= 19.4/s
  - delivery.rate[rtt-250] <= 20.6/s
  - budget.window.share == 100%
