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
  # From the sender's block to the receiver's: the wait for the root, and then half
  # a slot on average.
  - specmsg.transit.mean[inclusion] > 16s
  - specmsg.transit.mean[inclusion] < 21s
  - specmsg.transit.mean[optimistic] > 10s
  - specmsg.transit.mean[optimistic] < 15s
  - specmsg.transit.max[speculative] < 7s
  # On to the inclusion of the receiver's block. With backing in 9 s on average and
  # inclusion in 6 s more, M40 gives 30, 24 and 15 s, before that half slot.
  - specmsg.settlement.mean[inclusion] > 30s
  - specmsg.settlement.mean[inclusion] < 36s
  - specmsg.settlement.mean[optimistic] > 24s
  - specmsg.settlement.mean[optimistic] < 30s
  - specmsg.settlement.mean[speculative] > 15s
  - specmsg.settlement.mean[speculative] < 21s
