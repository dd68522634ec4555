package specmsg

import "cmp"

// DefaultBudget is the most payload bytes that a response carries (M25).
const DefaultBudget = 4 << 20

// Server answers requests under any root that it retains, however far the
// streams have grown since (M24). A proof takes time logarithmic in the length
// of the stream and in the number of streams. The zero value knows no root. It
// is for one goroutine, but any number of servers may share their snapshots.
type Server struct {
	// Budget replaces [DefaultBudget] unless it is 0.
	Budget int

	roots  map[Hash]*Snapshot
	newest *Snapshot
	// recent was the last asked for. Requests come in crowds, under one root.
	recent *Snapshot
}

// Retain makes a snapshot's root known. Give snapshots in the order of their
// commits: the last one says what has been pruned, under every root.
func (s *Server) Retain(snapshot *Snapshot) {
	if s.roots == nil {
		s.roots = map[Hash]*Snapshot{}
	}
	s.roots[snapshot.Root()], s.newest = snapshot, snapshot
}

// Forget makes a root unknown again.
func (s *Server) Forget(root Hash) {
	delete(s.roots, root)
	s.recent = nil
}

// Serve answers a request, or returns a [Refusal]. The response shares its
// payloads with the ledger, so it must not be changed.
func (s *Server) Serve(request Request) (Response, error) {
	if r, ok := request.(*EventRequest); ok {
		return s.serveEvent(r)
	}
	return s.serveMessages(request.(*MessagesRequest))
}

func (s *Server) serveMessages(r *MessagesRequest) (Response, error) {
	view, proof, err := s.open(r.Stream, r.Under)
	switch {
	case err != nil:
		return nil, err
	case r.Start > view.count():
		return nil, ErrBeyondHead
	case s.pruned(r.Stream, view, r.Start):
		return nil, ErrPruned
	}
	payloads, version := view.page(r.Start, int(min(int64(r.MaxBytes), int64(cmp.Or(s.Budget, DefaultBudget)))))
	return &MessagesResponse{
		Base: r.Start, LeafVersion: version, Payloads: payloads, StartPeaks: view.frontier(r.Start).Peaks,
		Lift: Lift{view.extension(r.Start + uint64(len(payloads))), proof},
	}, nil
}

func (s *Server) serveEvent(r *EventRequest) (Response, error) {
	view, proof, err := s.open(r.Stream, r.Under)
	if err != nil {
		return nil, err
	}
	position := r.position(view.count())
	switch {
	case position >= view.count():
		return nil, ErrBeyondHead
	case s.pruned(r.Stream, view, position):
		return nil, ErrPruned
	}
	i := position - view.cut.Count
	return &EventResponse{view.payloads[i], view.versions[i], view.inclusion(position), proof}, nil
}

// open returns a stream as it was under a root, and the proof of its entry.
func (s *Server) open(id StreamID, under Hash) (*stream, TrieProof, error) {
	if s.recent == nil || s.recent.Root() != under {
		s.recent = s.roots[under]
	}
	snapshot := s.recent
	if snapshot == nil {
		return nil, nil, ErrUnknownRoot
	}
	leaf, depth := snapshot.trie.find(id)
	if leaf == nil {
		return nil, nil, ErrUnknownStream
	}
	return leaf.view, snapshot.trie.prove(id, depth), nil
}

func (s *Server) pruned(id StreamID, view *stream, position uint64) bool {
	now, _ := s.newest.trie.find(id)
	return position < view.cut.Count || now != nil && position < now.view.cut.Count
}
