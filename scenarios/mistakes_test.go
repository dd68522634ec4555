package scenarios

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestAllMistakesAreReportedTogetherEachOnce(t *testing.T) {
	_, err := load(`protocol: toy
duraton: 60s
network:
  transport: ideal
  latency: 50
  loss: 1%
params:
  budget: 1KiB
nodes:
  full:
    count: 5
    dial: {ful: 2, full: 8}
workload:
  chat: {from: full, rate: 2/s, size: 1M}
expect:
  - latency.p98 < 1s
`)
	wantMistakes(t, err,
		`test.yaml:2: duraton: unknown key "duraton"; did you mean "duration"?`,
		`test.yaml:5: network.latency: "50" needs a unit: write 50ms or 50s`,
		`test.yaml:6: network.loss: does nothing on the ideal transport`,
		`test.yaml:8: params.budget: reserve is above budget`,
		`test.yaml:12: nodes.full.dial.ful: unknown group "ful"; did you mean "full"?`,
		`test.yaml:12: nodes.full.dial.full: cannot dial 8 distinct peers: full has only 4`,
		`test.yaml:14: workload.chat.size: "1M" is ambiguous`,
		`test.yaml:16: expect.0: unknown metric "latency.p98"; did you mean "latency.p99"?`,
	)
}

func TestEachMistakeNamesItsFix(t *testing.T) {
	for assignments, want := range map[string]string{
		"protocol=tyo":                               `unknown protocol "tyo"`,
		"protocol=null":                              "protocol: missing",
		"duration=null":                              "duration: missing",
		"duration=400d":                              "out of range",
		"nodes=null":                                 "nodes: missing",
		"nodes=3":                                    "expected a map",
		"nodes.ful.count=1":                          `did you mean "full"`,
		"nodes.full=20":                              "expected a map of keys, such as {count: …}",
		"nodes.other=null":                           "nothing of this name",
		"nodes.a b={}":                               "a name has",
		"nodes.banned={}":                            "nodes.banned.role: the model refuses this",
		"nodes.full.count=1.9":                       "not a whole number",
		"nodes.full.count=[1]":                       "expected a single value",
		"nodes.full.count":                           "write PATH=VALUE",
		"nodes.full.role=ligth":                      `did you mean "light"`,
		"nodes.full.bandwidth=1Mbps":                 "write up and down",
		"nodes.full.start=5s..1s":                    "write 1s..5s",
		"nodes.full.start=90s":                       "too late",
		"nodes.full.regions={asia: 50%}":             "add up to 50%",
		"nodes.full.regions=eurpe":                   `did you mean "europe"`,
		"nodes.full.behaviour={stall: 1s}":           "takes no settings",
		"nodes.full.behaviour={stall: , delay: }":    "write one name",
		"nodes.full.behaviour={delay: {evry: 1}}":    `did you mean "every"`,
		"nodes.full.shape={scale-free: 10}":          "at least 21 nodes",
		"nodes.full.params.reserve=1GiB":             "nodes.full.params.reserve: reserve is above budget",
		"nodes.full.count=1e6;nodes.full.shape=mesh": "499999500000 connections",
		"nodes.full.count=3e6;nodes.b={count: 3e6}":  "the limit is 4000000",
		"tick=1s":                 "did you mean params.tick or nodes.NAME.params.tick?",
		"params.tick=0s":          "allowed: 1ms..never",
		"network.los=null":        `did you mean "loss"`,
		"network.loss=0.01":       "1% if it is a fraction",
		"network.latency=0":       "allowed: 1us..1h",
		"network.latency=goe":     "or geo",
		"network.loss_burst=3":    "no packets are lost",
		"network.topology=ring":   "shape: ring",
		"network.topology=no.csv": "cannot read no.csv",
		"network={transport: bbr, idle_restart: false}":                  "does nothing on the bbr transport",
		"workload.chat.count=5":                                          "one of rate, count and replay",
		"workload.chat.rate=null":                                        "how much to publish",
		"workload.chat.rate=1e7/s":                                       "about 600000000 items",
		"workload.chat.rate={70s: 1/s}":                                  "outside the time",
		"workload.chat.at=1s":                                            "does nothing beside a rate",
		"workload.chat.stop=61s":                                         "after the duration",
		"workload.chat.start=60s":                                        "nothing would be published",
		"workload.chat.spread=1s":                                        "without to_all",
		"workload.chat.preload=true":                                     "takes a count",
		"workload.chat.from=full.20":                                     "no node 20",
		"links=[{from: full.1, to: full.1}]":                             "to itself",
		"links=[{from: asia, to: full.1}]":                               "the end of a link",
		"links=[{from: full.0, to: full.1}, {from: full.1, to: full.0}]": "linked already",
		"events.0.at=1s":                                                 "expected a list",
		"events=[{at: 1s, crsh: full}]":                                  `did you mean "crash"`,
		"events=[{at: 1s}]":                                              "what happens",
		"events=[{crash: full}]":                                         "events.0.at: missing",
		"events=[{at: 1s, crash: full, stall: full}]":                    "both crash and stall",
		"events=[{at: 1s, crash: 21 of full}]":                           "cannot take 21 of only 20",
		"events=[{at: 1s, crash: 200% of full}]":                         "out of range",
		"events=[{at: 1s, crash: full, wipe: true}]":                     "never restart",
		"events=[{at: 1s, for: 1s, leave: full}]":                        `unknown key "for"`,
		"events=[{at: 1s, partition: full}]":                             "no nodes on the other side",
		"events=[{at: 1s, degrade: full}]":                               "degrades nothing",
		"events=[{at: 2m, stall: full}]":                                 "too late",
		"events=[{at: 1s, change: full, params: {budget: 1B}}]":          "reserve is above budget",
		"events=[{at: 0s, churn: full, uptime: 1us, downtime: 1us}]":     "restarts",
		"nodes.full.regions=europe;events=[{at: 1s, partition: asia}]":   "selects no nodes",
		"expect=latency.p99":                                             "write METRIC OP VALUE",
		"expect=latency.p99 < 4":                                         "needs a unit",
		"expect=latency.p99[fll] < 4s":                                   `did you mean "full"`,
		"expect=latency.p99[2m..3m] < 4s":                                "the run ends at 90s",
		"expect=[latency.p99[full] < 4s]":                                "quote any value",
	} {
		t.Run(assignments, func(t *testing.T) {
			_, err := load(small, Set(strings.Split(assignments, ";")...))
			wantMistakes(t, err, want)
		})
	}
}

func TestBrokenYAMLNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "a scenario is a map",
		small + "duration: 1s\n":            `test.yaml:7: duplicate key "duration", first given on line 2`,
		small + "\tseed: 1\n":               "test.yaml:7: not valid YAML",
		small + "network: {loss: 1%\n":      "test.yaml:7: not valid YAML",
		small + "network: *net\n":           "test.yaml:7: not valid YAML: unknown anchor",
		small + "network: {loss:1%}\n":      "put a space after the colon",
		small + "network: {<<: 3}\n":        "test.yaml:7: << takes a map",
		small + "---\nseed: 2\n":            "test.yaml:8: a second document",
		small + "network: &a {queue: *a}\n": "nested more than 32 deep",
	} {
		_, err := load(text)
		wantMistakes(t, err, want)
	}
}

func TestInputPastALimitIsRefused(t *testing.T) {
	bomb := "x-0: &a0 [a, a, a, a, a, a, a, a, a, a]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	for text, want := range map[string]string{
		bomb + small + "expect: *a12":                                          "aliases expand to more than",
		small + strings.Repeat("#", MaxFileSize):                               "larger than the limit of 8MiB",
		small + "expect: " + strings.Repeat("[", 40) + strings.Repeat("]", 40): "nested more than",
		small + "expect: [" + strings.Repeat("a, ", MaxEntries+1) + "]":        "the limit is 4096",
	} {
		_, err := load(text)
		wantMistakes(t, err, want)
	}
	var chain []string
	for i := range MaxExtends + 1 {
		chain = append(chain, fmt.Sprint(i), fmt.Sprint("extends: ", i+1))
	}
	dir := folder(t, append(chain, fmt.Sprint(MaxExtends+1), small)...)
	if _, err := Load(filepath.Join(dir, "1"), toy); err != nil {
		t.Error(err)
	}
	_, err := Load(filepath.Join(dir, "0"), toy)
	wantMistakes(t, err, "extends is nested more than 16")
}
