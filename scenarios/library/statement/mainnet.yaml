description: A thousand full nodes on a lossy worldwide network serve light clients.
protocol: statement
duration: 30s                      # statements are published for this long
drain: 15s                         # and then the network settles

network:
  latency: geo                     # from the distance between hosting cities
  jitter: 2ms
  loss: 0.1%                       # of packets, in each direction

nodes:
  full:
    count: 1000
    up: 100Mbit/s
    down: 100Mbit/s
    regions: {europe: 63%, north-america: 29%, asia: 8%}
    dial: {full: 8}                # upstream's outbound slots
  light:
    count: 2000
    role: light
    up: 5Mbit/s
    down: 20Mbit/s
    subscribe: 3                   # topics each
    dial: {full: 2}
    start: 0s..15s

# The constants are upstream's. "hearsay params statement" lists them all.
params:
  propagate_timeout: 1s

workload:
  chat: {from: full, rate: 100/s, size: 512B, topics: 1000}

expect:
  - delivery.ratio == 100%
  - latency.p99[full] < 4s
  - latency.p99[light] < 5s
  - statement.honest_bans == 0
