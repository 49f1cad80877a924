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

// ProxyRefusal is the HTTP status with which a proxy refused to connect.
type ProxyRefusal int

func (status ProxyRefusal) Error() string {
	return fmt.Sprintf("the proxy answered %d", int(status))
}

// ProxySignIn is the fix for a proxy's answer of 407.
const ProxySignIn = "A proxy wants credentials. Put its user name and password in its URL, " +
	"in `https_proxy`, `http_proxy`, HTTPS_PROXY, HTTP_PROXY or the cluster's `proxy_url`."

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
	if oversized, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &Error{
			Cause: fmt.Sprintf("The reply is larger than %d MiB, which is more than this service can send.", oversized.Limit>>20),
			Fix:   "Check the endpoint and any proxy in front of it.",
		}
	}
	if status, _ := errors.AsType[ProxyRefusal](err); status == http.StatusProxyAuthRequired {
		return &Error{Cause: "The connection failed: " + status.Error() + ".", Fix: ProxySignIn}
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

// Misconfigured reports whether err is a failure that no retry can mend: one of
// TLS, a proxy's firm refusal, or a reply that is too large.
func Misconfigured(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	op, ok := errors.AsType[*net.OpError](err)
	_, oversized := errors.AsType[*http.MaxBytesError](err)
	status, refused := errors.AsType[ProxyRefusal](err)
	firm := refused && status < http.StatusInternalServerError && status != http.StatusTooManyRequests
	return untrusted || oversized || firm || notTLS(err) || (ok && op.Op == "remote error")
}

func notTLS(err error) bool {
	return errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, &tls.RecordHeaderError{})
}
