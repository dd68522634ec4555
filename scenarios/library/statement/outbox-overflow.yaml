# paritytech/polkadot-sdk 10738. A tick queues everything before it sends anything,
# so no link is fast enough: all but the last 65,536 are dropped.
description: 100,000 statements in one tick overflow the outbox, even on a perfect link.
protocol: statement
duration: 2s
drain: 10s
network: {latency: 100us, transport: ideal}
nodes:
  sender: {count: 1, up: 10Gbit/s, down: 10Gbit/s}
  receiver: {count: 1, up: 10Gbit/s, down: 10Gbit/s, dial: {sender: 1}}
workload:
  burst: {from: sender, count: 100000, at: 1s, size: 512B}
expect:
  - statement.undelivered.outbox_full == 34464
  - delivery.missing == 34464
  - delivery.count == 65536
