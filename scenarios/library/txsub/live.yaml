description: Thirty relays, few enough to run on real sockets with "hearsay live".
protocol: txsub
duration: 15s
drain: 6s

network:
  latency: 20ms..80ms # a live run cannot lose packets, so there is no loss

nodes:
  relay:
    count: 30
    dial: {relay: 6}

# A block that catches a transaction on its way excuses the relays yet to get it.
# Without blocks, the deliveries do not depend on a few milliseconds.
params:
  block_interval: never

workload:
  payments: {from: relay, rate: 8/s, size: 300B..1KiB}

expect:
  - delivery.ratio == 100%
