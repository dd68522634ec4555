description: Statements of 1 MB that fill the links of 200 nodes.
extends: ../scenarios/statement-1k.yaml
duration: 20s
drain: 60s
nodes: {full: {count: 200}}
workload: {chat: {rate: 2/s, size: 1MB}}
expect: null
