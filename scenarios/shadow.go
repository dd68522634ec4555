package scenarios

import (
	"cmp"
	"time"

	"github.com/hearsay-sim/hearsay/protocol/param"
)

var (
	hostBandwidth = param.NewConstant("", param.UnitBitRate, defaultBandwidth.String(), anyBandwidth, "")
	packetLoss    = param.NewConstant("", param.UnitNumber, "0", "0..1", "")
)

// shadow reads the network graph of the Shadow simulator: its vertices are places
// with a bandwidth for each host, and its edges are the paths between them.
type shadow struct {
	*Places
	numbers map[string]int
}

func parseShadow(text string, file position) (*dataset, error) {
	root, err := parseGML(text, file)
	if err != nil {
		return nil, err
	}
	graph := root.child("graph")
	if graph.child("node") == nil {
		return nil, root.at.errorf("expected a Shadow graph, which starts \"graph [\" and has at least one node")
	}
	s := shadow{&Places{}, map[string]int{}}
	if err := eachNamed(graph, "node", s.readVertex); err != nil {
		return nil, err
	}
	paths := newPlaces(s.Names)
	s.Latency, s.Loss = paths.Latency, paths.Loss
	if err := eachNamed(graph, "edge", s.readEdge); err != nil {
		return nil, err
	}
	if _, err := s.complete(); err != nil {
		return nil, graph.at.errorf("%v", err)
	}
	return &dataset{places: s.Places}, nil
}

// eachNamed reads the graph's entries of one kind.
func eachNamed(graph *node, name string, read func(*node) error) error {
	for _, n := range graph.children {
		if n.name != name {
			continue
		}
		if err := read(n); err != nil {
			return err
		}
	}
	return nil
}

func (s *shadow) readVertex(n *node) error {
	id := n.child("id")
	if id == nil {
		return n.at.errorf("this node has no id")
	}
	if _, twice := s.numbers[id.text]; twice {
		return id.at.errorf("two nodes have the id %s", abridge(id.text))
	}
	if len(s.Names) == MaxPlaces {
		return n.at.errorf("there are more than %d nodes, which is the limit", MaxPlaces)
	}
	up, errUp := attribute(n, "host_bandwidth_up", hostBandwidth)
	down, errDown := attribute(n, "host_bandwidth_down", hostBandwidth)
	s.numbers[id.text], s.Names = len(s.Names), append(s.Names, id.text)
	s.Up, s.Down = append(s.Up, param.BitRate(up.Int)), append(s.Down, param.BitRate(down.Int))
	return cmp.Or(errUp, errDown)
}

// readEdge notes one direction. Places.complete supplies the other.
func (s *shadow) readEdge(n *node) error {
	from, errFrom := s.end(n, "source")
	to, errTo := s.end(n, "target")
	latency, errLatency := attribute(n, "latency", pathLatency)
	loss, errLoss := attribute(n, "packet_loss", packetLoss)
	if err := cmp.Or(errFrom, errTo, errLatency, errLoss); err != nil {
		return err
	}
	i := from*len(s.Names) + to
	if s.Latency[i] != 0 {
		return n.at.errorf("there is an edge from %s to %s already; keep one", s.Names[from], s.Names[to])
	}
	s.Latency[i], s.Loss[i] = time.Duration(latency.Int), param.Ratio(float64(loss.Float*float64(param.Whole))+0.5)
	return nil
}

func (s *shadow) end(edge *node, name string) (int, error) {
	id := edge.child(name)
	if id == nil {
		return 0, edge.at.errorf("this edge has no %s", name)
	}
	place, known := s.numbers[id.text]
	if !known {
		return 0, id.at.errorf("%s: no node has the id %q", name, abridge(id.text))
	}
	return place, nil
}

// attribute reads a quantity, which is required if it has no default.
func attribute(n *node, name string, c param.Constant) (param.Value, error) {
	given := n.child(fold(name))
	if given == nil {
		if c.Default.Unit == "" {
			return param.Value{}, n.at.errorf("this %s has no %s", n.name, name)
		}
		return c.Default, nil
	}
	v, err := c.Parse(given.text)
	if err != nil {
		return v, given.at.errorf("%s: %v", name, err)
	}
	return v, nil
}
