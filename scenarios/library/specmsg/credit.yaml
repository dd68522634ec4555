description: What grant sustains 20 messages a second on one channel?
protocol: specmsg
duration: 5m
drain: 1m

network:
  latency: 50ms

nodes:
  sender: {count: 4, chains: 1}
  receiver: {count: 4, chains: 1}

params:
  tier: inclusion
  grant_messages: 1024       # a send without credit fails; nothing queues (M37)
  register_share: 0%         # republish in every consuming block; the design suggests 25% (M38)

workload:
  steady: {from: sender, to: receiver, rate: 20/s, arrivals: even, size: 256B}

expect:
  - specmsg.sends_failed == 0
  # Credit comes back after 30 to 42 s: a root's inclusion and a slot, each way.
  - budget.credit.peak >= 600
  - budget.credit.peak <= 960
