description: Thirty collators on six fast chains, over in a few seconds.
protocol: specmsg
duration: 4s
drain: 3s

network:
  latency: 10ms..40ms

nodes:
  collators: {count: 30, chains: 6}

params:                      # the real timing, twelve times faster
  block_time: 500ms
  relay_block_time: 500ms
  block_delay: 20ms
  header_delay: 40ms
  relay_delay: 40ms

workload:
  transfers: {from: collators, channels: 6, rate: 50/s, size: 512B}

expect:
  - delivery.ratio == 100%
  - specmsg.unconsumed == 0
  - latency.p99 < 2.5s
