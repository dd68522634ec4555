package txsub

import (
	"time"

	"github.com/hearsay-sim/hearsay/protocol"
)

// score is a connection's record of wasted effort. Lower is better.
//
// Each product is converted, which stops the compiler fusing it with a sum and
// so rounding differently on some processors.
type score struct {
	stored float64
	stamp  protocol.Time
}

// current is the score after decay (T40).
func (s score) current(now protocol.Time, c *Config) float64 {
	if now <= s.stamp {
		return s.stored
	}
	return max(0, s.stored-float64((now-s.stamp).Seconds()*c.Decay))
}

// decay stores the current score, as each decision does (T40).
func (s *score) decay(now protocol.Time, c *Config) {
	if s.stored != 0 {
		*s = score{s.current(now, c), now}
	}
}

// update is T42.
func (s *score) update(now protocol.Time, c *Config, accepted, penalties int) {
	if penalties == 0 && s.stored == 0 {
		return
	}
	sum := s.current(now, c) + float64(penalties) - float64(float64(accepted)*c.Credit)
	*s = score{min(max(sum, 0), c.ScoreMax), now}
}

// claimDelay is a score's only effect (T41). The score must be freshly stored.
func (s score) claimDelay(c *Config) time.Duration {
	if s.stored == 0 {
		return 0
	}
	return max(claimDelayFloor, time.Duration(s.stored/c.ScoreMax*float64(c.MaxDelay)))
}
