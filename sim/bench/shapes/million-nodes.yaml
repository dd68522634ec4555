description: An ideal flood over 1,000,000 nodes.
extends: ../scenarios/flood.yaml
duration: 300ms
nodes: {peer: {count: 1000000}}
expect: [delivery.ratio == 100%]
