package call

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"

	"terraform-provider-mayfly/internal/fault"
)

const (
	// A closed port rarely opens, and the user should hear of it in seconds.
	maxDialAttempts = 4
	maxAttempts     = 10
	firstBackoff    = 100 * time.Millisecond
	maxBackoff      = 5 * time.Second
)

// Lag is how long a read waits for an earlier write to show: AWS's reads are
// eventually consistent.
const Lag = 5 * time.Second

// Backoff returns the pause after a failed attempt, counted from 1.
func Backoff(attempt int) time.Duration {
	ceiling := min(firstBackoff<<min(attempt-1, 10), maxBackoff)
	return ceiling/2 + rand.N(ceiling/2) //nolint:gosec // Jitter needs no secrecy.
}

// Sleep pauses, and returns false if ctx ended first.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// WorthResending reports whether a request that got no reply might get one on
// another attempt.
func WorthResending(err error, attempt int) bool {
	return !fault.Misconfigured(err) && (!fault.Unreachable(err) || attempt < maxDialAttempts)
}

// IsTransient reports whether an HTTP status is that of a failure which a retry may mend.
func IsTransient(status int) bool {
	return status == http.StatusTooManyRequests || (status >= http.StatusInternalServerError && status != http.StatusNotImplemented)
}

// Setback is a failed attempt.
type Setback struct {
	Failure *fault.Error
	Retry   bool
	After   time.Duration // the pause that the server asked for
}

// Retry makes attempts, counted from 1, under one deadline until one returns
// nil. AWS calls use the SDK's loop instead.
func (p Policy) Retry(ctx context.Context, attempt func(ctx context.Context, number int) *Setback) *fault.Error {
	ctx, timeout, cancel := p.Bound(ctx)
	defer cancel()

	var last *fault.Error
	for number := 1; ; number++ {
		setback := attempt(ctx, number)
		switch {
		case setback == nil:
			return nil
		case ctx.Err() != nil:
			return fault.Ended(ctx, timeout, last)
		case !setback.Retry || number == maxAttempts:
			return setback.Failure
		}
		last = setback.Failure
		if !Sleep(ctx, max(Backoff(number), setback.After)) {
			return fault.Ended(ctx, timeout, last)
		}
	}
}

// Until repeats try, with pauses, until its answer is final or the time is up. It returns
// the last answer either way. That one was asked for after the limit, however slow the others were.
func Until[T any](ctx context.Context, limit time.Duration, try func() (T, error), final func(T, error) bool) (T, error) {
	giveUp := time.Now().Add(limit)
	for attempt := 1; ; attempt++ {
		isLast := !time.Now().Before(giveUp)
		answer, err := try()
		if final(answer, err) || isLast || ctx.Err() != nil || !Sleep(ctx, min(Backoff(attempt), time.Until(giveUp))) {
			return answer, err
		}
	}
}

// Found is the test for Until that waits out "not found".
func Found[T any](_ T, err error) bool {
	return !fault.Is(err, fault.NotFound)
}
