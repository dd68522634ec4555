package specmsg

// Ledger is a sender's streams. The zero value has none. It is for one
// goroutine, but the snapshots that it commits may go anywhere.
type Ledger struct {
	streams map[StreamID]*draft
	changed []*draft
	trie    *trie
}

// draft is a stream as it stands, which may be ahead of the trie.
type draft struct {
	stream
	id      StreamID
	changed bool
}

// Append adds a leaf to a stream and returns its position. The payload must not
// change afterwards. Its size is the caller's to check: receivers refuse one
// over [MaxPayloadLen].
func (l *Ledger) Append(id StreamID, version uint8, payload []byte) uint64 {
	s := l.change(id)
	s.append(version, payload)
	return s.count() - 1
}

// Restore starts a new stream from a well-formed frontier of at least one leaf,
// as if all that came before had been pruned.
func (l *Ledger) Restore(id StreamID, f Frontier) {
	if l.Count(id) != 0 || f.Count == 0 || !f.WellFormed() {
		panic("specmsg: Restore needs a new stream and a well-formed frontier with leaves")
	}
	l.change(id).cut = f.Clone()
}

// Count returns the number of leaves that a stream has ever had.
func (l *Ledger) Count(id StreamID) uint64 {
	if s := l.streams[id]; s != nil {
		return s.count()
	}
	return 0
}

// Prune drops a stream's leaves below a position and keeps the peaks at the cut
// (M26). Later snapshots refuse to serve them; the root stays the same.
func (l *Ledger) Prune(id StreamID, below uint64) {
	if s := l.streams[id]; s != nil && below > s.cut.Count {
		l.change(id).prune(min(below, s.count()))
	}
}

func (l *Ledger) change(id StreamID) *draft {
	s := l.streams[id]
	if s == nil {
		if l.streams == nil {
			l.streams = map[StreamID]*draft{}
		}
		s = &draft{id: id}
		l.streams[id] = s
	}
	if !s.changed {
		s.changed, l.changed = true, append(l.changed, s)
	}
	return s
}

// Commit returns the streams as they stand, or nil if nothing was ever appended:
// without entries there is no StreamsRoot (M14). It takes time only for the
// streams that changed.
func (l *Ledger) Commit() *Snapshot {
	for _, s := range l.changed {
		view := s.stream
		l.trie, s.changed = l.trie.with(trieLeaf(s.id, view.root(), &view)), false
	}
	l.changed = l.changed[:0]
	if l.trie == nil {
		return nil
	}
	return &Snapshot{l.trie}
}

// Snapshot is a sender's streams under one StreamsRoot. It is immutable and
// safe for concurrent use.
type Snapshot struct{ trie *trie }

// Root returns the StreamsRoot (M14).
func (s *Snapshot) Root() Hash { return s.trie.hash }
