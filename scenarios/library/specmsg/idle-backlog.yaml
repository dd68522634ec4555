description: Does a backlog strand when the sender goes idle and the receiver takes one page per root?
protocol: specmsg
duration: 10s
drain: 10m

network:
  latency: 50ms

nodes:
  sender: {count: 4, chains: 1}
  one-page:                  # the node written for the reference (M31)
    count: 4
    chains: 1
    params: {pages_per_round: 1}
  paging:                    # the proof of concept
    count: 4
    chains: 1
    params: {pages_per_round: 4096, page_bytes: 512KiB}
  repeating:                 # one page, but again at each relay block until none is left
    count: 4
    chains: 1
    params: {pages_per_round: 1, repeat_unfinished: true}

workload:                    # one block sends each receiver 3 MB, and then the sender is idle
  to-one-page: {from: sender, to: one-page, count: 3000, at: 1s, size: 1000B}
  to-paging: {from: sender, to: paging, count: 3000, at: 1s, size: 1000B}
  to-repeating: {from: sender, to: repeating, count: 3000, at: 1s, size: 1000B}

expect:
  - specmsg.consumed[one-page] == 1024  # one page; the rest waits for a root that never comes
  - specmsg.unconsumed[one-page] == 1976
  - specmsg.consumed[paging] == 3000
  - specmsg.consumed[repeating] == 3000
