description: One hub with 5,000 peers.
extends: ../scenarios/statement-1k.yaml
duration: 10s
nodes:
  hub: {count: 1, up: 10Gbit/s, down: 10Gbit/s}
  full: {count: 5000, dial: {full: null, hub: 1}}
workload: {chat: {rate: 100/s}}
