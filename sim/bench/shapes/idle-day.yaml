description: An idle day on 1,000 nodes.
extends: ../scenarios/statement-1k.yaml
duration: 24h
workload: null
expect: null
