description: Three thousand Cardano relays under mainnet's constants, at a third of block capacity.
protocol: txsub
duration: 30s
drain: 30s

network:
  latency: geo
  loss: 0.1%

nodes:
  relay:
    count: 3000
    regions: {europe: 55%, north-america: 30%, asia: 12%, oceania: 3%} # an assumption, not a census
    dial: {relay: 25} # 20 hot peers and 5 of large stake; transactions travel towards them
    inbound: 512

# The defaults are mainnet's: a block of 90,112 bytes every 20 s on average, a
# mempool of two blocks, and 0.43 ms to validate a transaction. Blocks can take
# about 2.6 transactions a second.
params:
  logic: v2

workload:
  payments: {from: relay, rate: 0.9/s, size: cardano}

expect:
  - delivery.ratio >= 99.9%
  - latency.p99 < 2s
  - copies.per_delivery < 1.2
  - txsub.disconnects.timeout == 0
  - txsub.disconnects.protocol_error == 0
