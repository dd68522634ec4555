package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hearsay-sim/hearsay/scenarios"
	"github.com/hearsay-sim/hearsay/sim/study"
)

// status is an exit status. Scripts are written against these numbers.
type status int

const (
	statusSuccess     status = 0
	statusFailed      status = 1 // an expectation, invariant, regression check or verification
	statusBadInput    status = 2
	statusIncomplete  status = 3
	statusInterrupted status = 130
)

type statusError struct {
	error
	status status
}

func (e statusError) Unwrap() error { return e.error }

// withStatus makes err, unless it is nil, end the program with a given status.
// Without one, a scenario's mistake is bad input and anything else incomplete.
func withStatus(s status, err error) error {
	if err == nil {
		return nil
	}
	return statusError{err, s}
}

func badInput(format string, args ...any) error {
	return withStatus(statusBadInput, fmt.Errorf(format, args...))
}

// classifyErrors gives a status to every error of the commands' own, so that an
// error without one is known to be cobra's, about usage.
func classifyErrors(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		classifyErrors(child)
	}
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
			// Left alone, a panic would exit with the status of bad input.
			defer func() {
				if cause := recover(); cause != nil {
					err = withStatus(statusIncomplete, fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack()))
				}
			}()
			return classify(run(cmd, args))
		}
	}
}

func classify(err error) error {
	if _, ok := errors.AsType[statusError](err); ok {
		return err
	}
	if _, ok := errors.AsType[*scenarios.Error](err); ok {
		return withStatus(statusBadInput, err)
	}
	if _, ok := errors.AsType[study.InputError](err); ok {
		return withStatus(statusBadInput, err)
	}
	return withStatus(statusIncomplete, err)
}

// conclude tells the user how a command ended, and returns the status for it.
func conclude(ctx context.Context, cmd *cobra.Command, err error) status {
	if err == nil {
		return statusSuccess
	}
	program, message := cmd.Root().Name(), strings.TrimSpace(err.Error())
	own, isOwn := errors.AsType[statusError](err)
	_, isLocated := errors.AsType[*scenarios.Error](err)
	switch {
	case ctx.Err() != nil:
		cmd.PrintErrf("%s: interrupted\n", program)
		return statusInterrupted
	case !isOwn:
		cmd.PrintErrf("%s: %s\nUsage: %s\nSee \"%s --help\".\n", program, message, cmd.UseLine(), cmd.CommandPath())
		return statusBadInput
	case isLocated: // each line starts with its file, for editors to jump to
		cmd.PrintErrln(message)
	default:
		cmd.PrintErrf("%s: %s\n", program, message)
	}
	return own.status
}
