description: 1,000 nodes in real cities.
extends: ../scenarios/statement-1k.yaml
duration: 10s
network: {latency: geo}
