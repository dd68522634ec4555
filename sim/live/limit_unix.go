//go:build unix

package live

import (
	"math"
	"syscall"
)

// descriptorLimit is how many files the process may have open. The runtime has
// already raised it as far as it can.
func descriptorLimit() uint64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxUint64
	}
	return uint64(limit.Cur) //nolint:unconvert // it is signed on the BSDs
}
