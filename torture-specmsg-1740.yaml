protocol: specmsg
seed: 1740
duration: 11.2s
drain: 60s
nodes:
  a:
    count: 3
    up: 93kbit/s
    chains: 3
  b:
    count: 2
    behaviour: {withhold: {refuse: true}}
workload:
  w0: {from: a, count: 10, size: 89kB}
