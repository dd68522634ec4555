# Rule T30: two silent claimants shut out all other peers. An independent model:
# every transaction waits 9 s, and nobody is disconnected.
description: Two slow peers announce a lease ahead of the rest, and so take both attempts.
extends: txsub/slow-body

nodes:
  slow: {count: 2}
  # 280 ms in all: the 30 ms of slow-body, and the 250 ms by which they are behind.
  honest: {latency: 275ms}

expect:
  - delivery.ratio[node] == 100%
  - latency.mean[node] >= 9s
  - latency.max[node] < 9.1s
  - txsub.disconnects.timeout == 0
  - txsub.disconnects.protocol_error == 0
