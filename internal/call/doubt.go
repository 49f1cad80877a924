package call

import (
	"context"
	"net/http"

	"terraform-provider-mayfly/internal/fault"
)

// InDoubt reports whether a server may have acted on an attempt that failed.
// status is that of the reply, or zero if none came, and err then says why.
func InDoubt(status int, err error) bool {
	if status == 0 {
		return !fault.Unreachable(err) && !fault.Misconfigured(err)
	}
	refused := status >= http.StatusBadRequest && status < http.StatusInternalServerError
	return !refused
}

type atMostOnceKey struct{}

// AtMostOnce marks AWS writes that have no idempotency token. Such a write is
// sent again only while every attempt is known to have changed nothing.
func AtMostOnce(ctx context.Context) context.Context {
	return context.WithValue(ctx, atMostOnceKey{}, true)
}

// IsAtMostOnce reports whether AtMostOnce marked ctx.
func IsAtMostOnce(ctx context.Context) bool {
	return ctx.Value(atMostOnceKey{}) != nil
}
