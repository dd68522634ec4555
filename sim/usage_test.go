package sim_test

import "testing"

// saturated keeps one link of 1 Mbit/s full for the first eight seconds.
const saturated = `
duration: 1s
drain: 19s
network: {transport: ideal, latency: 1ms}
workload:
  bulk: {from: a, count: 100, at: 0s, size: 10kB}
nodes:
  b: {count: 1}
`

func TestLoadIsAShareOfTheDegradedRate(t *testing.T) {
	runFlood(t, saturated+`
  a: {count: 1, dial: {b: 1}, up: 100Mbit/s}
events:
  - {at: 0s, for: 2500ms, degrade: a, up: 1Mbit/s}
expect:
  - traffic.up_load[a, 0s..2s] > 99%
  - traffic.up_load[a, 0s..2s] <= 100%
  # The other 5.5 Mbit go in a second that had room for 50.5.
  - traffic.up_load[a, 2s..3s] > 11%
  - traffic.up_load[a, 2s..3s] < 13%
`)
}

func TestAWindowInsideASecondSeesItsTraffic(t *testing.T) {
	runFlood(t, saturated+`
  a: {count: 1, dial: {b: 1}, up: 1Mbit/s}
expect:
  - traffic.up_load[a, 1200ms..1700ms] > 99%
  - traffic.up_mean[a, 1200ms..1700ms] > 990kbit/s
  - traffic.up_mean[a, 3s..3100ms] < 1010kbit/s
  # The faster downlink takes whole messages, 12 or 13 in a second.
  - traffic.down_mean[b, 4500ms..6s] > 960kbit/s
`)
}
