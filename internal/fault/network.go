package fault

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"
)

// Network describes a request that got no usable reply. It quotes only errors
// that the operating system or the certificate check wrote: net/http's own can
// quote what the server sent.
func Network(err error) *Error {
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Error{
			Cause: "The server's certificate is not trusted: " + untrusted.Err.Error() + ".",
			Fix:   "Check the address, and the CA certificate or bundle in the provider block.",
		}
	}
	cause := "The connection broke before a whole reply arrived."
	if op, ok := errors.AsType[*net.OpError](err); ok {
		cause = "The connection failed: " + op.Error() + "."
	} else if notTLS(err) {
		cause = "The server does not speak TLS."
	}
	return &Error{Cause: cause, Fix: "Check the address and the network path to it, then try again."}
}

// Ended describes an operation whose context is done. last is the failure of
// its latest finished attempt, if there was one.
func Ended(ctx context.Context, timeout time.Duration, last *Error) *Error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return &Error{Cause: "The operation was interrupted.", Fix: "Run it again."}
	}
	if last != nil {
		return &Error{
			Cause: fmt.Sprintf("Still failing at the timeout of %s. %s", timeout, last.Cause),
			Fix:   last.Fix,
		}
	}
	return &Error{
		Cause: fmt.Sprintf("No answer came within the timeout of %s.", timeout),
		Fix:   "Check the address and the network path to it, or raise `timeout`.",
	}
}

// Unreachable reports whether err shows that no request was sent.
func Unreachable(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && (op.Op == "dial" || op.Op == "proxyconnect")
}

// Misconfigured reports whether err is a failure of TLS that no retry can mend.
func Misconfigured(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	op, ok := errors.AsType[*net.OpError](err)
	return untrusted || notTLS(err) || (ok && op.Op == "remote error")
}

func notTLS(err error) bool {
	return errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, &tls.RecordHeaderError{})
}
