//go:build !unix

package live

// descriptorLimit stands for Windows' 16,384 ephemeral ports, which run out long
// before its handles do.
func descriptorLimit() uint64 { return 16_384 }
