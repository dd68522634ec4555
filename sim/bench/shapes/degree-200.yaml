description: 1,000 nodes with 200 peers each.
extends: ../scenarios/statement-1k.yaml
duration: 5s
nodes: {full: {dial: {full: 100}}}
workload: {chat: {rate: 50/s}}
