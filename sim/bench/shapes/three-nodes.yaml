description: Three nodes.
extends: ../scenarios/statement-1k.yaml
duration: 10s
nodes: {full: {count: 3, dial: {full: all}}}
workload: {chat: {rate: 10/s}}
