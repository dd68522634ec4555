description: Every sampler and all of the link's arithmetic, in one small run.
protocol: flood
duration: 20s
drain: 20s
network: {latency: geo, loss: 1%, loss_burst: 2.5, jitter: 3ms, queue: 100ms, timeout: 5s}
nodes:
  core: {count: 60, dial: {core: 3}, up: 20Mbit/s}
  home: {count: 60, dial: {core: 2}, start: 0s..10s, down: 5Mbit/s, latency: 5ms..20ms, replace_peers: true}
workload:
  ramp: {from: core, rate: 0.5/s..7/s, size: 100B..200KiB}
events:
  - {at: 2s, for: 8s, partition: asia}
  - {at: 3s, for: 6s, degrade: 20% of home, loss: 5%, up: 1Mbit/s}
  - {at: 4s, for: 7s, crash: 3 of core}
  - {at: 0s, churn: home, uptime: 30s, downtime: 3s}
