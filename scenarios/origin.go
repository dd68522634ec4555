package scenarios

// origin is where a scenario came from.
type origin struct{}
