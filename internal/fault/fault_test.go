package fault_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/fault"
)

func TestFaultIsFoundThroughWrappingAndCopied(t *testing.T) {
	original := &fault.Error{Kind: fault.NotFound, Code: "Gone", Cause: "It is gone."}
	wrapped := fmt.Errorf("outer: %w", original)
	fault.From(wrapped).Cause = "changed"
	if !fault.Is(wrapped, fault.NotFound) || !fault.HasCode(wrapped, "Gone") || fault.From(wrapped).Cause != "It is gone." {
		t.Errorf("got %+v", fault.From(wrapped))
	}
	if fault.Is(nil, fault.Other) || fault.Is(errors.New("plain"), fault.Other) {
		t.Error("something that is no fault has a kind")
	}
}

func TestMissingStepDoesNotPassForAMissingObject(t *testing.T) {
	got := fault.Beneath(&fault.Error{Kind: fault.NotFound, Code: "Gone", Task: "find it", Place: "there", Cause: "No.", Fix: "Look."})
	if want := (fault.Error{Cause: "Cannot find it in there: No.", Fix: "Look."}); *got != want {
		t.Errorf("got %+v", *got)
	}
}

func TestNetworkNamesTheCauseAndQuotesNoServer(t *testing.T) {
	for _, c := range []struct {
		err                        error
		want                       string
		unreachable, misconfigured bool
	}{
		{&net.OpError{Op: "dial", Err: errors.New("connection refused")}, "connection refused", true, false},
		{&net.OpError{Op: "read", Err: errors.New("reset")}, "reset", false, false},
		{&net.OpError{Op: "proxyconnect", Err: fault.ProxyRefusal(407)}, "user name and password", true, true},
		{&net.OpError{Op: "proxyconnect", Err: fault.ProxyRefusal(502)}, "the proxy answered 502", true, false},
		{&tls.CertificateVerificationError{Err: errors.New("unknown authority")}, "not trusted: unknown authority", false, true},
		{tls.RecordHeaderError{Msg: "swordfish"}, "does not speak TLS", false, true},
		{&http.MaxBytesError{Limit: 2 << 20}, "larger than 2 MiB", false, true},
		{errors.New(`malformed HTTP response "swordfish"`), "The connection broke", false, false},
	} {
		err := fmt.Errorf("swordfish: %w", c.err)
		detail := fault.Network(err).Detail()
		if !strings.Contains(detail, c.want) || strings.Contains(detail, "swordfish") ||
			fault.Unreachable(err) != c.unreachable || fault.Misconfigured(err) != c.misconfigured {
			t.Errorf("%v: got %q, unreachable %t, misconfigured %t", c.err, detail, fault.Unreachable(err), fault.Misconfigured(err))
		}
	}
}
