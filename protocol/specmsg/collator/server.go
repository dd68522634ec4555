package collator

import (
	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/fifo"
	"github.com/hearsay-sim/hearsay/protocol/specmsg"
)

// server answers requests in the order of their arrival (M24). It is a
// [protocol.Job] whose every item is the oldest request.
type server struct {
	node  *Node
	queue fifo.Queue[queuedAsk]
}

type queuedAsk struct {
	*Ask
	peer   protocol.Peer
	stream uint32 // an answer must not reach the peer's next connection
}

func (s *server) enqueue(p protocol.Peer, ask *Ask) {
	n := s.node
	if s.queue.Len() >= n.config.MaxQueuedRequests {
		n.host.Dropped(requestBudget, 1)
		s.send(p, &Refusal{ask.ID})
		return
	}
	s.queue.Push(queuedAsk{ask, p, n.peer(p).streams})
	s.reportLevel()
	n.host.Work(s, 1, n.config.ServeTime)
}

func (s *server) reportLevel() {
	s.node.host.Level(requestBudget, 0, int64(s.queue.Len()), int64(s.node.config.MaxQueuedRequests))
}

// Do leaves the work to Done, because a block may change the store meanwhile.
func (*server) Do(int) {}

// Done answers the oldest request.
func (s *server) Done(int) {
	n, ask := s.node, s.queue.Pop()
	s.reportLevel()
	if n.peer(ask.peer).streams != ask.stream {
		return
	}
	response, err := n.store.Server.Serve(ask.Request)
	if err != nil {
		s.refuse(ask.peer, ask.ID, err)
		return
	}
	if r, ok := ask.Request.(*specmsg.MessagesRequest); ok && r.MaxBytes > 0 {
		_, bytes := response.Carried()
		touch(n.host, responseBudget, bytes, int(min(int64(r.MaxBytes), int64(n.config.MaxResponseBytes))))
	}
	if n.host.Count(served, 1); n.host.Tracing() {
		n.owner.Serving(ask.peer, ask.Request, response)
	}
	s.send(ask.peer, &Answer{ask.ID, response})
}

func (s *server) refuse(p protocol.Peer, id CallID, why error) {
	s.node.host.Count(refused[why], 1)
	s.send(p, &Refusal{id})
}

// send drops m if p has left a whole response unread, so that a peer which asks
// and never reads cannot fill the node's memory. The peer sees a timeout.
func (s *server) send(p protocol.Peer, m protocol.Message) {
	if host := s.node.host; host.Unsent(p) > MaxResponseLen {
		host.Dropped(responseBudget, int64(m.Size()))
	} else {
		host.Send(p, m)
	}
}
