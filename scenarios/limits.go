package scenarios

import "time"

// The limits of the format. Within them no time, count or size overflows.
const (
	// MaxFileSize bounds a scenario file, MaxLeiosSize a Leios topology, and
	// MaxDataSize any other file that a scenario names, in bytes.
	MaxFileSize  = 8 << 20
	MaxLeiosSize = 64 << 20
	MaxDataSize  = 128 << 20
	// MaxDepth bounds the nesting of YAML and GML, and MaxAliased the values that
	// the aliases of one file expand to.
	MaxDepth   = 32
	MaxAliased = 1_000_000
	// MaxExtends bounds a chain of files that extend one another.
	MaxExtends = 16

	MaxNodes = 4_000_000
	MaxLinks = 64_000_000
	MaxItems = 50_000_000
	// MaxRestarts bounds the restarts that one churn event is expected to cause.
	MaxRestarts = 20_000_000
	// MaxEntries bounds each of the groups, sources, regions, steps of a rate,
	// events and expectations.
	MaxEntries = 4096
	// MaxPlaces bounds the places of an RTT matrix or a Shadow graph.
	MaxPlaces = 2000

	// MaxDuration bounds every time in a scenario, apart from a protocol's own
	// constants.
	MaxDuration = 365 * 24 * time.Hour
	// MinLatency and MaxLatency bound the latency of a path.
	MinLatency = time.Microsecond
	MaxLatency = time.Hour

	// maxErrors is how many mistakes are listed.
	maxErrors = 50
)
