package tcphost

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

const (
	magic      = "hearsay1"
	maxNameLen = math.MaxUint8
)

// introduction is what each end says before the protocol's handshake, the dialler
// first. A listener refuses by closing instead.
//
// On the wire it is the magic, a byte that is 1 if the speaker chose the other end
// and otherwise 0, a byte of length, and the name.
type introduction struct {
	name   string
	chosen bool
}

func (i introduction) write(w io.Writer) error {
	var chosen byte
	if i.chosen {
		chosen = 1
	}
	_, err := w.Write(append(append([]byte(magic), chosen, byte(len(i.name))), i.name...))
	return err
}

func readIntroduction(r io.Reader) (introduction, error) {
	var head [len(magic) + 2]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return introduction{}, err
	}
	chosen, name := head[len(magic)], make([]byte, head[len(magic)+1])
	if string(head[:len(magic)]) != magic || chosen > 1 || len(name) == 0 {
		return introduction{}, errors.New("the connection did not begin with an introduction")
	}
	_, err := io.ReadFull(r, name)
	return introduction{string(name), chosen == 1}, err
}

// handshake exchanges introductions and then hellos, and fills in s.conn.
func (s *stream) handshake() error {
	c := &s.host.config
	if err := s.socket.SetDeadline(s.began.Add(c.HandshakeTimeout)); err != nil {
		return err
	}
	introduce := s.answer
	if s.dialler {
		introduce = s.call
	}
	theirs, err := introduce()
	if err != nil {
		return err
	}
	remote, err := c.Codec.Handshake(s.socket, c.Hello, s.dialler)
	if err != nil {
		return err
	}
	s.conn = protocol.Conn{Local: c.Hello, Remote: remote, Dialled: s.chosen, Accepted: theirs.chosen}
	if !s.chosen && !theirs.chosen {
		s.conn.Dialled, s.conn.Accepted = s.dialler, !s.dialler
	}
	return s.socket.SetDeadline(time.Time{})
}

func (s *stream) call() (introduction, error) {
	if err := (introduction{s.host.config.Name, s.chosen}).write(s.socket); err != nil {
		return introduction{}, err
	}
	theirs, err := readIntroduction(s.socket)
	switch {
	case errors.Is(err, io.EOF):
		err = ErrRefused
	case err == nil && theirs.name != s.name:
		err = fmt.Errorf("the host at that address is called %q", theirs.name)
	}
	return theirs, err
}

func (s *stream) answer() (introduction, error) {
	theirs, err := readIntroduction(s.socket)
	if err != nil {
		return theirs, err
	}
	admitted := false
	if err := s.host.Do(func() { admitted = s.host.admit(s, theirs.name) }); err != nil || !admitted {
		return theirs, fmt.Errorf("%w %q", ErrRefused, theirs.name)
	}
	return theirs, introduction{s.host.config.Name, s.chosen}.write(s.socket)
}
