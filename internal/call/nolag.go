package call

import "context"

type noLagKey struct{}

// WithoutLag makes reads under ctx take the first answer as current. It is for
// tests against a server that does not lag, where each wait would run to its end.
func WithoutLag(ctx context.Context) context.Context {
	return context.WithValue(ctx, noLagKey{}, true)
}
