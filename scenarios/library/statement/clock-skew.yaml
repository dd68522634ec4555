# paritytech/polkadot-sdk 13003. A statement that has expired by the receiver's clock
# is invalid, and the sender pays: 16 on arrival and 4,096 after validation.
description: A receiver whose clock runs ahead punishes an honest sender.
protocol: statement
duration: 20s
drain: 5s
network: {latency: 20ms}
nodes:
  sender: {count: 1}
  punctual: {count: 1, dial: {sender: 1}}
  ahead: {count: 1, skew: 6s, dial: {sender: 1}}
workload:
  chat: {from: sender, rate: 5/s, arrivals: even, size: 512B, lifetime: 5s}
expect:
  - delivery.count[punctual] == 100
  - statement.invalid_statement_cost[punctual] == 0
  - statement.store.validations_invalid[ahead] == 100
  - statement.invalid_statement_cost[ahead] == 411200
