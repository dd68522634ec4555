description: Filters, skewed topics, reputation and BBR.
extends: statement/mainnet
duration: 10s
network: {transport: bbr, loss: 1%}
nodes:
  full: {count: 60}
  light: {count: 200, start: 0s..5s}
  forger: {count: 1, behaviour: forge, dial: {full: 2}}
workload:
  chat: {topics: 100, topic_skew: 1.1}
expect: null
