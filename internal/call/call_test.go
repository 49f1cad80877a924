package call_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

func TestFailNamesTheTaskAndLeavesItsArgumentAlone(t *testing.T) {
	shared := &fault.Error{Kind: fault.Denied, Cause: "No.", Fix: "Ask."}
	err := call.Fail(call.For(t.Context(), "read secret", "db"), "eu-west-1", shared)
	if err.Error() != "Cannot read secret \"db\" in eu-west-1: No.\n\nAsk." || !fault.Is(err, fault.Denied) || shared.Task != "" {
		t.Errorf("got %q from %+v", err, shared)
	}
}

func TestImpossibleNameIsInNeitherTheTaskNorTheError(t *testing.T) {
	const name = `{"password":"swordfish"}`
	ctx := call.For(t.Context(), "create parameter", name)
	err := call.Fail(ctx, "", &fault.Error{Cause: "No " + name, Fix: `Import "{\"password\":\"swordfish\"}".`})
	second := call.For(t.Context(), fmt.Sprintf("read client %q of pool", name), "p")
	for _, text := range []string{call.Task(ctx), call.Task(second), err.Error(), redact.Clean(ctx, "bad name swordfish")} {
		if strings.Contains(text, "swordfish") {
			t.Errorf("got %q", text)
		}
	}
}

func TestRetryEnds(t *testing.T) {
	failure := &fault.Error{Cause: "It broke."}
	for name, c := range map[string]struct {
		setback      call.Setback
		failures     int
		interrupt    bool
		wantAttempts int
		want         string
	}{
		"at a success":         {call.Setback{Failure: failure, Retry: true}, 3, false, 4, ""},
		"at a lasting failure": {call.Setback{Failure: failure}, 99, false, 1, "It broke."},
		"after ten attempts":   {call.Setback{Failure: failure, Retry: true}, 99, false, 10, "It broke."},
		"at the timeout":       {call.Setback{Failure: failure, Retry: true, After: 25 * time.Second}, 99, false, 3, "Still failing at the timeout of 1m0s. It broke."},
		"when interrupted":     {call.Setback{Failure: failure, Retry: true}, 99, true, 1, "The operation was interrupted."},
	} {
		synctest.Test(t, func(t *testing.T) {
			process, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			attempts, got := 0, ""
			if ended := (call.Policy{Timeout: time.Minute, Interrupt: process}).Retry(t.Context(), func(_ context.Context, number int) *call.Setback {
				if c.interrupt {
					interrupt()
				}
				if attempts = number; number > c.failures {
					return nil
				}
				return &c.setback
			}); ended != nil {
				got = ended.Cause
			}
			if attempts != c.wantAttempts || got != c.want {
				t.Errorf("%s: got %q after %d attempts", name, got, attempts)
			}
		})
	}
}

func TestUntilWaitsOutNotFoundOnlyForItsLimit(t *testing.T) {
	for _, c := range []struct {
		kind        fault.Kind
		limit, want time.Duration
	}{{fault.NotFound, call.Lag, call.Lag}, {fault.NotFound, 0, 0}, {fault.Denied, call.Lag, 0}} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, err := call.Until(t.Context(), c.limit, func() (int, error) { return 0, &fault.Error{Kind: c.kind} }, call.Found)
			if !fault.Is(err, c.kind) || time.Since(start) != c.want {
				t.Errorf("%+v: got %v after %s", c, err, time.Since(start))
			}
		})
	}
}

func TestBackoffGrowsToFiveSecondsAndNoFurther(t *testing.T) {
	for attempt, ceiling := range map[int]time.Duration{1: 100 * time.Millisecond, 4: 800 * time.Millisecond, 1000: 5 * time.Second} {
		if got := call.Backoff(attempt); got < ceiling/2 || got > ceiling {
			t.Errorf("attempt %d: got %s", attempt, got)
		}
	}
}

func TestWorthResending(t *testing.T) {
	proxy := func(status int) error { return &net.OpError{Op: "proxyconnect", Err: fault.ProxyRefusal(status)} }
	refused := &net.OpError{Op: "dial", Err: errors.New("refused")}
	for _, c := range []struct {
		err     error
		attempt int
		want    bool
	}{
		{refused, 3, true}, {refused, 4, false}, {io.ErrUnexpectedEOF, 9, true}, {http.ErrSchemeMismatch, 1, false},
		{proxy(503), 1, true}, {proxy(407), 1, false}, {&http.MaxBytesError{}, 1, false},
	} {
		if call.WorthResending(c.err, c.attempt) != c.want {
			t.Errorf("%v on attempt %d: want %t", c.err, c.attempt, c.want)
		}
	}
}

func TestBufferKeepsAReplyUpToTheLimitAndReadsNoFurther(t *testing.T) {
	response := &http.Response{Body: io.NopCloser(strings.NewReader("12345"))}
	body, err := call.Buffer(response, 5)
	if again, _ := io.ReadAll(response.Body); err != nil || string(body) != "12345" || string(again) != "12345" {
		t.Errorf("got %q, %q, %v", body, again, err)
	}
	long := strings.NewReader(strings.Repeat("x", 1000))
	if _, err := call.Buffer(&http.Response{Body: io.NopCloser(long)}, 5); err == nil || long.Len() < 990 {
		t.Errorf("got %v with %d bytes unread", err, long.Len())
	}
}

func TestUntilAsksOnceMoreAfterASlowAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tries := 0
		_, _ = call.Until(t.Context(), call.Lag, func() (int, error) {
			time.Sleep(2 * call.Lag)
			tries++
			return tries, nil
		}, func(int, error) bool { return false })
		if tries != 2 {
			t.Errorf("it tried %d times", tries)
		}
	})
}
