package explain

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hearsay-sim/hearsay/sim"
	"github.com/hearsay-sim/hearsay/sim/stats"
)

// line is a record as a trace file holds it. Times are in seconds.
type line struct {
	Time  stats.Figure  `json:"time"`
	Node  sim.NodeID    `json:"node"`
	Event sim.Happening `json:"event"`
	Peer  *sim.NodeID   `json:"peer,omitempty"`
	Item  *sim.ItemID   `json:"item,omitempty"`
	Why   string        `json:"why,omitempty"`
	Took  stats.Figure  `json:"took,omitempty"`

	Message  string       `json:"message,omitempty"`
	Bytes    int          `json:"bytes,omitempty"`
	Sent     stats.Figure `json:"sent,omitempty"`
	Outage   stats.Figure `json:"outage,omitempty"`
	Stall    stats.Figure `json:"stall,omitempty"`
	Uplink   stats.Figure `json:"uplink,omitempty"`
	Recovery stats.Figure `json:"recovery,omitempty"`
	Flight   stats.Figure `json:"flight,omitempty"`
	Downlink stats.Figure `json:"downlink,omitempty"`
}

// JSONLines returns a function for [sim.Trace] that writes each record to w.
func JSONLines(w io.Writer) func(sim.Record) error {
	encoder := json.NewEncoder(w)
	return func(r sim.Record) error {
		l := line{Time: stats.Seconds(r.At), Node: r.Node, Event: r.What, Why: r.Why, Took: stats.Seconds(r.Took)}
		if r.Peer != sim.NoNode {
			l.Peer = &r.Peer
		}
		if r.Item != sim.NoItem {
			l.Item = &r.Item
		}
		if j := r.Journey; j != nil {
			l.Message, l.Bytes = strings.TrimPrefix(fmt.Sprintf("%T", j.Message), "*"), j.Message.Size()
			l.Outage, l.Stall, l.Uplink = stats.Seconds(j.Outage), stats.Seconds(j.Stall), stats.Seconds(j.Uplink)
			l.Recovery, l.Flight, l.Downlink = stats.Seconds(j.Recovery), stats.Seconds(j.Flight), stats.Seconds(j.Downlink)
			if r.What != sim.Sent {
				l.Sent = stats.Seconds(j.Sent)
			}
		}
		return encoder.Encode(l)
	}
}

// Divergence is where two traces part.
type Divergence struct {
	// Agreed counts the records that they share, the last of which is Before.
	Agreed int
	Before string
	// A and B are the first records that differ. One is empty if its trace ended.
	A, B string
}

// Diverge reads two traces as far as they agree. It returns nil if that is to the end.
func Diverge(a, b io.Reader) (*Divergence, error) {
	var d Divergence
	readers := [2]*bufio.Scanner{bufio.NewScanner(a), bufio.NewScanner(b)}
	for ; ; d.Agreed++ {
		var records [2][]byte
		for i, r := range readers {
			for len(records[i]) == 0 && r.Scan() {
				records[i] = bytes.TrimSpace(r.Bytes())
			}
			if err := r.Err(); err != nil {
				return nil, err
			}
		}
		same := bytes.Equal(records[0], records[1])
		if !same || d.Agreed == 0 {
			if err := errors.Join(checkRecord(records[0], "first", d.Agreed), checkRecord(records[1], "second", d.Agreed)); err != nil {
				return nil, err
			}
		}
		switch {
		case !same:
			d.A, d.B = string(records[0]), string(records[1])
			return &d, nil
		case len(records[0]) == 0:
			return nil, nil
		}
		d.Before = string(records[0])
	}
}

func checkRecord(text []byte, which string, index int) error {
	var l line
	if len(text) > 0 && (json.Unmarshal(text, &l) != nil || l.Event == "") {
		return fmt.Errorf("record %d of the %s file is not from a trace", index+1, which)
	}
	return nil
}
