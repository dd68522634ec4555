package scenarios

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

// parseLeios reads a topology of github.com/input-output-hk/ouroboros-leios: under
// nodes, each node's producers, with the latency from each.
func parseLeios(text string, file position) (*dataset, error) {
	root, err := parseYAML(text, file)
	if err != nil {
		return nil, err
	}
	nodes := root.child("nodes")
	if nodes == nil || nodes.kind != mapNode || len(nodes.children) == 0 {
		return nil, root.at.errorf("expected a Leios topology, which has a map of nodes under the key nodes")
	}
	l := leios{nodes: nodes, numbers: make(map[string]uint32, len(nodes.children))}
	for i, n := range nodes.children {
		l.numbers[n.name] = uint32(i)
	}
	for _, n := range nodes.children {
		if err := l.readNode(n); err != nil {
			return nil, err
		}
	}
	set := &dataset{nodes: len(nodes.children), edges: l.edges}
	if l.hasBandwidth {
		set.warnings = []string{"the file's bandwidth per link is not used; a node's connections share its group's up and down"}
	}
	return set, nil
}

type leios struct {
	edgeSet
	nodes        *node
	numbers      map[string]uint32
	hasBandwidth bool
}

func (l *leios) readNode(n *node) error {
	producers := n.child("producers")
	if producers == nil {
		return n.at.errorf("node %q has no producers; write \"producers: {}\" if that is meant", abridge(n.name))
	}
	if producers.kind != mapNode && producers.kind != nullNode {
		return producers.at.errorf("expected a map from each producer to its latency-ms")
	}
	for _, p := range producers.children {
		from, known := l.numbers[p.name]
		if !known {
			return p.at.errorf("%s", unknown("node", p.name, l.nodes.names()))
		}
		latency, err := leiosLatency(p)
		if err != nil {
			return err
		}
		if err := l.add(from, l.numbers[n.name], latency, 0); err != nil {
			return p.at.errorf("%v", err)
		}
		l.hasBandwidth = l.hasBandwidth || p.child("bandwidth-bytes-per-second") != nil
	}
	return nil
}

func leiosLatency(producer *node) (time.Duration, error) {
	n := producer.child("latency-ms")
	if n == nil || n.kind != scalarNode {
		return 0, producer.at.errorf("producer %q has no latency-ms", abridge(producer.name))
	}
	v, err := param.Parse(param.UnitDuration, n.text+"ms")
	if err != nil || v.Int < 0 || v.Int > int64(MaxLatency) {
		return 0, n.at.errorf("latency-ms: %q is not a number of milliseconds from 0 to %d", abridge(n.text), MaxLatency.Milliseconds())
	}
	return max(time.Duration(v.Int), MinLatency), nil // generated files put some nodes at one spot
}
