description: A store of 1,000,000 statements.
protocol: statement
duration: 1s
drain: 0s
nodes: {full: {count: 1}}
workload: {history: {from: full, count: 1000000, preload: true, size: 512B, topics: 1000}}
