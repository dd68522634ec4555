# ouroboros-network commit b7600826. Derived: progress resumes 600 ms after the claims.
#
# Three peers alone cannot jam, because whoever claims first claims the head of
# its own queue. So a fourth claims transaction 1 and omits it, by when a holds
# the claim on 2 and b on 3. Then c takes 1, and each waits for the next.
description: Three peers announce in rotated orders, and each comes to hold a body that another waits for.
protocol: txsub
duration: 1s
drain: 3s

network: {latency: 100ms, transport: ideal}

x-peer: &peer {count: 1, regions: {peers: 100%}, dial: {node: 1}}

nodes:
  node: {count: 1}
  a: {<<: *peer, latency: 10ms} # announces 1 2 3, and claims at 330 ms
  b: {<<: *peer, latency: 15ms} # 2 3 1
  c: {<<: *peer, latency: 20ms} # 3 1 2
  omitter: {<<: *peer, behaviour: omit}

params:
  tx_inflight_multiplicity: 1
  max_unacknowledged_tx_ids: 3
  txs_size_inflight_per_peer: 1B # one body at a time
  block_interval: never

workload:
  three: {from: peers, count: 3, preload: true, order: rotated, size: 100B}

expect:
  - delivery.ratio[node] == 100%
  - txsub.cap_raises[node, 0s..929ms] == 0
  - txsub.txs_accepted[node, 0s..929ms] == 0
  - txsub.cap_raises[node, 929ms..940ms] == 1
  - catchup.max[node] < 2s
