package statement_test

import (
	"bytes"
	"testing"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/scale"
	"github.com/hearsay-sim/hearsay/protocol/statement/record"
	"github.com/hearsay-sim/hearsay/protocol/statement/store"
	"github.com/hearsay-sim/hearsay/protocol/statement/wire"
)

func (s *stage) expectHeld(keys, bodies int) {
	s.Helper()
	filed := 0
	for k := range protocol.Key(s.store.Catalog().Len()) {
		if s.store.Catalog().Statement(k) != nil {
			filed++
		}
	}
	if s.keys.Len() != keys || filed != bodies {
		s.Fatalf("at %v, the node has %d keys and %d bodies, want %d and %d", s.now, s.keys.Len(), filed, keys, bodies)
	}
}

func TestRefusedStatementsLeaveNoKey(t *testing.T) {
	s := newStage(t, "allowance_size=10B")
	s.open(ann)
	s.submitGives(s.draft(forged), store.BadProof)
	s.receive(bob, s.draft()) // traced, but never read
	s.receive(ann, s.draft(forged), s.draft(data(11)), s.draft(expiring(0)))
	s.expectHeld(3, 0)
	s.tick()
	s.expectHeld(0, 0)
}

func TestExpiredAndEvictedStatementsLeaveNoKeyOrBody(t *testing.T) {
	s := newStage(t, "purge_after=40s", "allowance_count=5")
	s.open(ann, bob)
	s.receive(ann, s.draft(channel(1)), s.draft(expiring(5)), s.draft(expiring(5), byAnother))
	s.wait(ms)
	s.submit(s.draft(channel(2), expiring(100)), s.draft(channel(1), priority(1<<31)))
	s.tick()
	s.expectHeld(5, 4)
	s.wait(31 * sec)
	s.expectHeld(3, 2) // the tombstone needs its key
	s.wait(31 * sec)
	s.expectHeld(2, 2)
	s.node.Configure(configOf(t, "purge_after=40s", "allowance_count=0"))
	s.wait(120 * sec)
	s.expectHeld(0, 0)
}

func TestAKeyIsNotReusedWhileAnOutboxOrTheLedgerHasIt(t *testing.T) {
	s := newStage(t, "send_queue_len=1", "send_timeout=1h", "validation_time=40s")
	s.open(ann, bob)
	s.stallAnn()
	for range 3 { // her queue, and then her slot
		s.submit(s.draft())
		s.tick()
	}
	s.submit(s.draft(expiring(10)))
	s.tick()
	pending := s.draft(expiring(20))
	s.receive(bob, pending)
	s.submit(pending)
	s.node.SetMajorSync(true) // so that it enters no outbox
	s.wait(30 * sec)
	s.expectHeld(5, 3)
	s.node.SetMajorSync(false)
	s.wait(20 * sec)
	s.expectHeld(4, 3)
	s.drainAnn()
	s.submit(s.draft())
	s.tick()
	s.expectHeld(4, 4)
}

func TestFiltersStillSelectAfterDeadClassesAreDropped(t *testing.T) {
	s := newStage(t)
	s.openAs(ann, wire.Light, wire.V2)
	s.receiveFilter(ann, 3, 200)
	s.tick()
	for i := range byte(20) {
		one := s.submit(s.draft(topic(i), expiring(uint64(s.now/sec)+5)))
		if s.wait(62 * sec); i == 3 {
			s.expectSent(ann, one)
		}
		s.expectSent(ann)
	}
	s.check(len(s.store.Catalog().Classes()) <= 3, "classes do not pile up")
	all := s.submit(s.draft(topic(100)), s.draft(topic(200)))
	s.tick()
	s.expectSent(ann, all[1:])
}

func TestADecodedStatementKeepsNoneOfItsBatch(t *testing.T) {
	want := newStage(t).draft(data(40), topic(1)).Encoded()
	payload := bytes.Clone(want)
	decoded := record.Read(scale.NewReader(payload))
	clear(payload)
	if fields := decoded.Fields(); !bytes.Equal(fields.Encode(), want) || !decoded.Verify() {
		t.Fatal("overwriting the payload changed the statement")
	}
}
