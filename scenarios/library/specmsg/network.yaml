description: Two thousand collators on two hundred chains exchange messages over 600 channels.
protocol: specmsg
duration: 2m
drain: 1m                    # long enough for the last receiver's block to be included

network:
  latency: geo
  loss: 0.1%

nodes:
  collators:
    count: 2000
    chains: 200              # ten collators each; chains that share a channel are fully linked
    regions: {europe: 63%, north-america: 29%, asia: 8%}

params:
  tier: inclusion            # or optimistic, or speculative
  block_time: 6s

workload:
  transfers: {from: collators, channels: 600, rate: 300/s, size: 100B..1KiB}

expect:
  - delivery.ratio == 100%
  - specmsg.unconsumed == 0
  - latency.p99 < 26s        # a slot, then two to three relay blocks, then the fetch
  - specmsg.settlement.p99 < 43s
  - specmsg.resubmissions == 0
