description: 1,000 nodes on a LAN.
extends: ../scenarios/statement-1k.yaml
duration: 10s
network: {latency: 100us..300us, loss: 0%}
