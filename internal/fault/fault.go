// Package fault is the one shape of error that reaches a user: what failed,
// where, why, and what to do about it.
package fault

import (
	"errors"
	"strings"
)

// Kind separates the failures that callers act on.
type Kind int

// The kinds of failure.
const (
	Other           Kind = iota
	NotFound             // the object itself is absent
	Denied               // the caller is signed in and lacks a right
	PendingDeletion      // the object is scheduled for deletion
	Undecryptable        // the value's key is disabled or has gone
	Unconfigured         // a provider argument is not known yet
)

// Error holds only text that is safe to print. It wraps nothing, because the
// errors that it replaces can quote a request or a reply.
type Error struct {
	Kind  Kind
	Code  string // the service's own name for the failure, if it gave one
	Task  string // a verb and its object: `read secret "db"`
	Place string // a region or a cluster; empty for local work
	Cause string
	Fix   string

	unconfirmed bool // see MayHaveLanded
}

// Summary names the object and the place.
func (e *Error) Summary() string {
	if e.Place == "" {
		return "Cannot " + e.Task
	}
	return "Cannot " + e.Task + " in " + e.Place
}

// Detail gives the cause and the fix.
func (e *Error) Detail() string {
	cause := e.Cause
	if e.unconfirmed {
		cause += " The write may have landed all the same."
	}
	return strings.TrimSpace(cause + "\n\n" + e.Fix)
}

func (e *Error) Error() string {
	return e.Summary() + ": " + e.Detail()
}

// From returns a copy of the fault in err, or a new fault with err's text.
func From(err error) *Error {
	if found, ok := errors.AsType[*Error](err); ok {
		return new(*found)
	}
	return &Error{Cause: err.Error()}
}

// Beneath turns the failure of a preliminary step into the cause of another
// task's. A missing role or cluster must not pass for a missing secret.
func Beneath(err error) *Error {
	step := From(err)
	if step.Task != "" {
		step.Cause = step.Summary() + ": " + step.Cause
	}
	return &Error{Cause: step.Cause, Fix: step.Fix}
}

// Is reports whether err is a fault of the given kind.
func Is(err error, kind Kind) bool {
	found, ok := errors.AsType[*Error](err)
	return ok && found.Kind == kind
}

// HasCode reports whether the service answered with the given error code.
func HasCode(err error, code string) bool {
	found, ok := errors.AsType[*Error](err)
	return ok && found.Code == code
}

// MayHaveLanded reports whether err is the failure of a write that may have
// taken effect. The AWS and Kubernetes transports decide that, over all of a
// request's attempts. Any other failed request is known to have changed nothing.
func MayHaveLanded(err error) bool {
	found, ok := errors.AsType[*Error](err)
	return ok && found.unconfirmed
}

// Unconfirmed returns err as the failure of a write that may have taken effect.
func Unconfirmed(err error) *Error {
	failure := From(err)
	failure.unconfirmed = true
	return failure
}

// Settled undoes Unconfirmed, for a caller that has found out what became of the write.
func Settled(err error) *Error {
	failure := From(err)
	failure.unconfirmed = false
	return failure
}

// Malformed describes a reply that cannot be used. It quotes none of the
// reply, which may hold the secret.
func Malformed() *Error {
	return &Error{
		Cause: "The reply was malformed or incomplete.",
		Fix:   "Check the endpoint and any proxy in front of it, then try again.",
	}
}
