description: Can a peer stall a channel with valid empty pages, with fixed and with rotating peer order?
protocol: specmsg
duration: 2m
drain: 1m

network:
  latency: 50ms

nodes:
  senders: {count: 3, chains: 1}
  staller:                   # a fourth collator of the senders' chain
    count: 1
    joins: senders
    behaviour: empty
  fixed:                     # the node written for the reference (M32)
    count: 4
    chains: 1
    params: {peer_order: fixed}
  rotating:                  # its later revision
    count: 4
    chains: 1
    params: {peer_order: rotate}
  wary:                      # the proof of concept
    count: 4
    chains: 1
    params: {empty_page: drop_peer}

params:
  peer_list: worst_first     # the staller tops every list

workload:
  to-fixed: {from: senders, to: fixed, rate: 5/s, arrivals: even, size: 512B}
  to-rotating: {from: senders, to: rotating, rate: 5/s, arrivals: even, size: 512B}
  to-wary: {from: senders, to: wary, rate: 5/s, arrivals: even, size: 512B}

expect:
  - delivery.ratio[fixed] == 0%
  - specmsg.rounds_failed[fixed] == 0   # and nothing looks wrong to it
  # With rotation, one round in four is lost. Were it the round under the sender's
  # last root, its items would strand as in specmsg/idle-backlog.
  - delivery.ratio[rotating] > 90%
  - specmsg.empty_pages[rotating] >= 20
  - delivery.ratio[wary] == 100%
  - specmsg.empty_pages[wary] == 4
