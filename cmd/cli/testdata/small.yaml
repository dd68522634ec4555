protocol: flood
duration: 4s
drain: 4s
network: {latency: 10ms..50ms, loss: 0.5%}
nodes:
  peers: {count: 20, up: 10Mbit/s, dial: {peers: 3}}
workload:
  news: {from: peers, rate: 10/s, size: 2KiB}
expect:
  - latency.p99 < 2s
