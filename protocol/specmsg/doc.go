// Package specmsg is the off-chain exchange of Polkadot's speculative
// messaging, byte for byte (M1 to M26). It needs no network and no simulator.
//
// A parachain appends its outgoing messages to streams, each a Merkle mountain
// range, and commits all of them to one hash, the StreamsRoot. A sender keeps
// them in a [Ledger], whose every commit is an immutable [Snapshot]. A [Server]
// answers a [Request] under any root that it retains, and the receiver checks
// the [Response] against that root with [VerifyExchange].
//
// Package chain adds channels and credit on top, and package collator the node
// that fetches and serves over a network.
package specmsg

// The inclusive limits of M3.
const (
	// MaxPayloadLen is MAX_SPECULATIVE_MESSAGE_LEN.
	MaxPayloadLen = 102_400
	// MaxPayloads is MAX_MESSAGES_PER_RESPONSE.
	MaxPayloads = 1024
	// MaxLeafCount is MAX_MMR_LEAF_COUNT.
	MaxLeafCount = 1 << 48
	// MaxProofLen bounds start peaks, extension nodes and trie steps.
	MaxProofLen = 64
	// MaxInclusionItems bounds an inclusion proof.
	MaxInclusionItems = 128
)

// LeafVersion is the version with which leaves are hashed today (M3).
const LeafVersion = 0
