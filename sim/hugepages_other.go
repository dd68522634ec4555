//go:build !linux

package sim

import "github.com/hearsay-sim/hearsay/protocol/param"

func preferHugePages(param.Bytes) {}
