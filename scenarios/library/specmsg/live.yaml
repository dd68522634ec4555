description: Thirty collators of six chains, few enough to run on real sockets with "hearsay live".
protocol: specmsg
duration: 15s
drain: 8s

network:
  latency: 20ms..80ms        # a live run cannot lose packets, so there is no loss

nodes:
  collator: {count: 30, chains: 6}

params:
  block_time: 1s             # so that a short run sees many blocks
  relay_block_time: 1s
  # A collator is excused what its chain consumes before it has fetched it. This
  # gives each the time to fetch, so deliveries do not hang on a few milliseconds.
  block_delay: 600ms

workload:
  transfers: {from: collator, channels: 12, rate: 30/s, size: 256B}

expect:
  - delivery.ratio == 100%
  - delivery.excused == 0%
