package tcphost_test

import (
	"context"
	"fmt"
	"log"
	"sync"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/flood"
	"github.com/hearsay-sim/hearsay/protocol/tcphost"
)

// chat is an application on top of the flood.
type chat struct {
	*flood.Node
	greeting string
	heard    chan<- string
}

func (c chat) Opened(protocol.Peer, protocol.Conn) {
	c.Publish(flood.NewMessage(0, []byte(c.greeting)))
}

func (c chat) Received(from protocol.Peer, m protocol.Message) {
	c.Node.Received(from, m)
	c.heard <- string(m.(*flood.Message).Data())
}

// Two hosts on loopback run the same flood that the simulator does.
func Example() {
	listen := func(name string) *tcphost.Host {
		host, err := tcphost.Listen(tcphost.Config{Name: name, Codec: flood.Codec{}})
		if err != nil {
			log.Fatal(err)
		}
		return host
	}
	east, west := listen("east"), listen("west")
	east.Choose(east.Add("west", west.Addr()))

	ctx, stop := context.WithCancel(context.Background())
	atEast, atWest := make(chan string, 1), make(chan string, 1)
	var hosts sync.WaitGroup
	hosts.Go(func() { east.Run(ctx, chat{flood.New(east), "good morning", atEast}) })
	hosts.Go(func() { west.Run(ctx, chat{flood.New(west), "good evening", atWest}) })

	fmt.Println("west heard:", <-atWest)
	fmt.Println("east heard:", <-atEast)
	stop()
	hosts.Wait()
	// Output:
	// west heard: good morning
	// east heard: good evening
}
