description: How do the inclusion, optimistic and speculative tiers compare with HRMP's 12 to 18 s?
protocol: specmsg
duration: 2m
drain: 1m

network:
  latency: 20ms..100ms
  loss: 0%                   # try 2% and 10%

nodes:                       # the same senders, read at each of the three tiers (M28)
  senders: {count: 64, chains: 16}
  inclusion: {count: 64, chains: 16, params: {tier: inclusion}}
  optimistic: {count: 64, chains: 16, params: {tier: optimistic}}
  speculative: {count: 64, chains: 16, params: {tier: speculative}}

params:
  block_time: 6s

workload:
  included: {from: senders, to: inclusion, channels: 32, rate: 20/s, size: 512B}
  backed: {from: senders, to: optimistic, channels: 32, rate: 20/s, size: 512B}
  authored: {from: senders, to: speculative, channels: 32, rate: 20/s, size: 512B}

expect:
  - delivery.ratio == 100%
