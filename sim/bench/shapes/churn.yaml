description: 1,000 nodes that each restart every 12 s.
extends: ../scenarios/statement-1k.yaml
duration: 20s
workload: {chat: {rate: 50/s}}
events: [{at: 0s, for: 20s, churn: full, uptime: 10s, downtime: 2s}]
expect: null
