description: Scores, Cardano's sizes and blocks at random.
extends: txsub/mainnet
duration: 40s
nodes:
  relay: {count: 60, dial: {relay: 6}}
  lazy: {count: 5, behaviour: omit, dial: {relay: 10}}
workload:
  payments: {rate: 3/s}
  early: {from: lazy, rate: 1/s, size: cardano}
expect: null
