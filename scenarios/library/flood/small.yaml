description: Two hundred peers forward each message on first sight.
protocol: flood
duration: 10s                # messages are published for this long
drain: 10s                   # then the network settles

network:
  latency: 10ms..150ms       # one way, drawn for each link
  loss: 0.1%                 # of packets, in each direction

nodes:
  peer:
    count: 200
    dial: {peer: 4}          # each dials four others, so has eight on average

workload:
  messages: {from: peer, rate: 10/s, size: 1KiB}

expect:
  - delivery.ratio == 100%
  - latency.p99 < 1s
