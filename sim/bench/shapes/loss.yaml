description: 1,000 nodes with 5% loss.
extends: ../scenarios/statement-1k.yaml
duration: 10s
network: {loss: 5%}
