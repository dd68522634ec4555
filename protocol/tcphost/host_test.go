package tcphost

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
	"github.com/hearsay-sim/hearsay/protocol/flood"
)

var eager = Config{RedialMin: time.Millisecond, RedialMax: 20 * time.Millisecond}

func TestListensOnLoopbackUnlessTold(t *testing.T) {
	watchDescriptors(t)
	for _, address := range []string{"", ":0"} {
		h, err := Listen(Config{Name: "a", Codec: flood.Codec{}, Address: address})
		if err != nil {
			t.Fatal(err)
		}
		if h.Close(); !strings.HasPrefix(h.Addr(), "127.0.0.1:") {
			t.Errorf("address %q listens on %s", address, h.Addr())
		}
	}
}

func TestBadConfigIsRefused(t *testing.T) {
	for want, c := range map[string]Config{
		"name":     {Codec: flood.Codec{}},
		"codec":    {Name: "a"},
		"negative": {Name: "a", Codec: flood.Codec{}, Timeout: -1},
		"port":     {Name: "a", Codec: flood.Codec{}, Address: "3000"},
	} {
		if _, err := Listen(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a word about the %s", err, want)
		}
	}
}

func TestPeerKeepsItsNumberAcrossConnections(t *testing.T) {
	watchDescriptors(t)
	a, b := connected(t, eager, Config{})
	b.do(func() { b.Disconnect(0) })
	b.expect("closed a", "opened a as 0 in")
	a.expect("closed b", "opened b as 0 out")
	a.send(7, 100_000)
	b.expect("a sent 7")
}

func TestCrossingDialsGiveOneStream(t *testing.T) {
	watchDescriptors(t)
	for range 30 {
		a := startSpy(t, Config{Name: "a", RedialMin: protocol.Never})
		b := startSpy(t, Config{Name: "b", RedialMin: protocol.Never})
		var chosen, dialled sync.WaitGroup
		chosen.Add(2)
		for _, pair := range [][2]*spy{{a, b}, {b, a}} {
			from, to := pair[0], pair[1]
			dialled.Go(func() {
				from.do(func() {
					from.Choose(from.Add(to.config.Name, to.Addr()))
					chosen.Done()
					chosen.Wait()
				})
			})
		}
		dialled.Wait()
		a.expect("opened b as 0 both")
		b.expect("opened a as 0 both")
		a.send(1, 1)
		b.expect("a sent 1")
		a.stop()
		b.stop()
	}
}

func TestBackoffDoublesToItsLimit(t *testing.T) {
	a := startSpy(t, Config{Name: "a", RedialMin: time.Hour, RedialMax: 5 * time.Hour})
	var waits []time.Duration
	a.do(func() {
		p := a.peers[a.Add("b", "")]
		p.chosen = true
		for range 5 {
			a.dialLater(p)
			waits = append(waits, (p.redial.due-a.Now())/time.Hour)
		}
	})
	if got := fmt.Sprintf("%d", waits); got != "[1 2 4 5 5]" {
		t.Errorf("waited %s hours", got)
	}
}

func TestPeerIsDialledUntilAdmitted(t *testing.T) {
	c := eager
	c.Name = "a"
	a, b := startSpy(t, c), startSpy(t, Config{Name: "b"})
	b.do(func() { b.shunned = "a" })
	a.choose(b)
	if err := await(t, a.errors); !errors.Is(err, ErrRefused) {
		t.Fatal(err)
	}
	b.do(func() { b.shunned = "" })
	a.expect("opened b as 0 out")
}

func TestDiallerChecksTheName(t *testing.T) {
	a, b := startSpy(t, Config{Name: "a"}), startSpy(t, Config{Name: "b"})
	a.do(func() { a.Choose(a.Add("c", b.Addr())) })
	if err := await(t, a.errors); !strings.Contains(err.Error(), `called "b"`) {
		t.Error(err)
	}
}

func TestTimersFireOnceInOrderAtTheirLastSetting(t *testing.T) {
	a := startSpy(t, Config{Name: "a"})
	a.do(func() {
		for _, id := range []protocol.Timer{3, 1, 4, 5, 0, 2} {
			a.SetTimer(id, 0)
		}
		a.SetTimer(1, a.Now()+20*time.Millisecond)
		a.SetTimer(4, protocol.Never)
	})
	a.expect("fired 0", "fired 2", "fired 3", "fired 5", "fired 1")
}

func TestWritableFollowsTheReader(t *testing.T) {
	a, b := connected(t, Config{}, Config{})
	b.do(func() { b.Stall(true) })
	a.send(1, 1) // a stalled reader still takes one message
	a.send(2, 32<<20)
	a.do(func() {
		if a.AwaitRoom(0, 1); a.Unsent(0) == 0 {
			t.Error("a peer that does not read took everything")
		}
		a.SetTimer(1, 0)
	})
	a.expect("fired 1")
	b.do(func() { b.Stall(false) })
	b.expect("a sent 1", "a sent 2")
	a.expect("writable b")
}

// job's items each wait for the others of their round.
type job struct {
	*spy
	together *sync.WaitGroup
}

func (j job) Do(int) {
	if j.together != nil {
		j.together.Done()
		j.together.Wait()
	}
}

func (j job) Done(item int) { j.note("done %d", item) }

func TestWorkTakesAtLeastItsTimeInOrder(t *testing.T) {
	a, began := startSpy(t, Config{Name: "a"}), time.Now()
	a.do(func() {
		a.Work(job{spy: a}, 2, 10*time.Millisecond)
		a.Work(job{spy: a}, 1, 20*time.Millisecond)
	})
	a.expect("done 0", "done 1", "done 0")
	if took := time.Since(began); took < 40*time.Millisecond {
		t.Errorf("40ms of work took %v", took)
	}
}

func TestWorkersRunSideBySide(t *testing.T) {
	a, together := startSpy(t, Config{Name: "a"}), new(sync.WaitGroup)
	together.Add(3)
	a.do(func() {
		a.Work(job{a, together}, 3, 0)
		a.SetWorkers(3)
	})
	for range 3 {
		await(t, a.log)
	}
}

func TestRestartForgetsEverythingButPeers(t *testing.T) {
	a, b := connected(t, eager, Config{})
	a.do(func() {
		a.SetTimer(1, 0)
		a.Work(job{spy: a}, 1, 0)
		a.Restart()
	})
	b.expect("closed a", "opened a as 0 in")
	a.expect("opened b as 0 out")
}

func TestShutdownSendsWhatWasWritten(t *testing.T) {
	watchDescriptors(t)
	a, b := connected(t, Config{}, Config{})
	a.do(func() { a.Work(job{spy: a}, 1, time.Hour) })
	a.connect("") // a handshake under way holds nothing up
	a.send(1, 50_000)
	a.stop()
	b.expect("a sent 1", "closed a")
	if err := a.Do(func() {}); !errors.Is(err, ErrStopped) {
		t.Errorf("Do after shutdown: %v", err)
	}
}
