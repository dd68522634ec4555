description: Thirty nodes, few enough to run on real sockets with "hearsay live".
protocol: statement
duration: 15s
drain: 6s

network:
  latency: 20ms..80ms              # a live run cannot lose packets, so there is no loss

nodes:
  full:
    count: 24
    dial: {full: 3}
  light:
    count: 6
    role: light
    subscribe: 2
    dial: {full: 2}

workload:
  chat: {from: full, rate: 10/s, size: 512B, topics: 8}

expect:
  - delivery.ratio == 100%
