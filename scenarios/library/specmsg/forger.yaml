description: What does one forging server cost when RootMismatch is harmless, and when it drops the peer?
protocol: specmsg
duration: 2m
drain: 1m

network:
  latency: 50ms

nodes:
  senders: {count: 3, chains: 1}
  forger:                    # a fourth collator of the senders' chain
    count: 1
    joins: senders
    behaviour: {forge: payloads}
  tolerant:                  # the reference: RootMismatch carries no blame (M32)
    count: 16
    chains: 4
    params: {drop_peer_on: malformed}
  strict:                    # the design and the proof of concept
    count: 16
    chains: 4
    params: {drop_peer_on: any_failure}

params:
  peer_list: worst_first     # the forger tops every list

workload:
  to-tolerant: {from: senders, to: tolerant, channels: 4, rate: 40/s, arrivals: even, size: 2KiB}
  to-strict: {from: senders, to: strict, channels: 4, rate: 40/s, arrivals: even, size: 2KiB}

expect:
  - delivery.ratio == 100%
  # Tolerated, it has every page downloaded and hashed twice.
  - copies.per_delivery[tolerant] == 2
  - specmsg.peers_dropped[tolerant] == 0
  # Dropped, it costs each collator one response.
  - copies.per_delivery[strict] == 1
  - specmsg.verified.root_mismatch[strict] == 16
