package sim

import (
	"fmt"
	"runtime/debug"
	"time"
)

// Failure is a run that a node brought to an end. Of several, it is the earliest.
type Failure struct {
	Node  NodeID
	Group string
	At    time.Duration
	Seed  uint64
	// Invariant says that Err is a broken invariant. Otherwise the node's code
	// panicked, with the given Stack, or could not go on.
	Invariant bool
	Err       error
	Stack     []byte
}

func (f *Failure) Error() string {
	what := "failed"
	if f.Invariant {
		what = "broke an invariant"
	}
	return fmt.Sprintf("node %d (%s) %s at %v with seed %d: %v", f.Node, f.Group, what, f.At, f.Seed, f.Err)
}

func (f *Failure) Unwrap() error { return f.Err }

// Violated implements [Env].
func (m *Member) Violated(err error) { m.fail(&Failure{Invariant: true, Err: err}) }

// Panicked records what a deferred call recovered from the node's code.
func (m *Member) Panicked(recovered any) {
	m.fail(&Failure{Err: fmt.Errorf("panic: %v", recovered), Stack: debug.Stack()})
}

func (m *Member) fail(f *Failure) {
	if m.failed {
		return
	}
	s := m.stage
	m.failed = true
	s.failed.Store(true)
	f.Node, f.Group, f.At, f.Seed = m.id, s.World.Group(m.id).Name, m.Now(), s.World.Scenario.Seed
	s.failureLock.Lock()
	defer s.failureLock.Unlock()
	if first := s.failure; first == nil || f.At < first.At || f.At == first.At && f.Node < first.Node {
		s.failure = f
	}
}

// Failure returns the earliest failure so far, or nil.
func (s *Stage) Failure() error {
	s.failureLock.Lock()
	defer s.failureLock.Unlock()
	if s.failure == nil {
		return nil
	}
	return s.failure
}
