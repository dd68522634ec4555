package specmsg

// Error is a reason for which a response fails verification. Its text is its
// name in M23.
type Error string

// The errors of M23.
const (
	ErrVariantMismatch    Error = "VariantMismatch"
	ErrUnexpectedBase     Error = "UnexpectedBase"
	ErrExceedsBudget      Error = "ExceedsBudget"
	ErrMalformedResponse  Error = "MalformedResponse"
	ErrPayloadTooLarge    Error = "PayloadTooLarge"
	ErrTreeProof          Error = "TreeProof"
	ErrRootMismatch       Error = "RootMismatch"
	ErrInvalidProof       Error = "Proof(InvalidProof)"
	ErrPositionOutOfRange Error = "Proof(PositionOutOfRange)"
	ErrNotForward         Error = "Proof(NotForward)"
	ErrLeafCountTooLarge  Error = "Proof(LeafCountTooLarge)"
)

func (e Error) Error() string { return string(e) }

// Refusal is a reason for which a server does not answer. It stays with the
// server: on the wire a refusal has no reason (M24).
type Refusal string

// The refusals of M24.
const (
	ErrUnknownRoot   Refusal = "the root is unknown"
	ErrUnknownStream Refusal = "the stream is absent under the root"
	ErrBeyondHead    Refusal = "the position is past the end of the stream"
	ErrPruned        Refusal = "the position has been pruned"
)

func (r Refusal) Error() string { return string(r) }
