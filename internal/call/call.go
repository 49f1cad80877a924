// Package call holds what every remote call shares: its deadline, its log
// line, its retries and the name of the task that it serves.
package call

import (
	"context"
	"net"
	"regexp"
	"strconv"
	"time"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// DefaultTimeout is the deadline of one call, retries included.
const DefaultTimeout = 60 * time.Second

// Dialer opens network connections.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// Policy is how one configured provider makes its calls.
type Policy struct {
	Timeout   time.Duration
	Log       func(context.Context, Attempt)
	UserAgent string
	Dial      Dialer // nil for the system's
	// Interrupt, if set, ends every call once it is done, except those that are Uninterrupted.
	Interrupt context.Context //nolint:containedctx // It spans calls: it is the life of the process.
}

// Attempt is all that may be logged about a request. It has no field that
// could hold a body or a server's message.
type Attempt struct {
	Operation string
	Task      string
	Place     string
	Number    int
	Duration  time.Duration
	Status    int // zero if no reply came
	RequestID string
}

type (
	taskKey          struct{}
	timeoutKey       struct{}
	afterWritesKey   struct{}
	uninterruptedKey struct{}
)

// For names the task that calls under ctx serve, for errors and logs:
// For(ctx, "read secret", "db"). A name that no service could accept may be a
// secret passed by mistake, so it is described instead, and is also kept out of
// what Fail reports and what servers say.
func For(ctx context.Context, action, name string) context.Context {
	return withTask(redact.WithNames(ctx, name), action, name, redact.Name)
}

// ForLabel is For with a name that may hold spaces and punctuation, such as a path.
func ForLabel(ctx context.Context, action, label string) context.Context {
	return withTask(redact.WithLabels(ctx, label), action, label, redact.Label)
}

var quotation = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

func withTask(ctx context.Context, action, name string, show func(string) string) context.Context {
	// An action may itself quote a second name.
	for _, quoted := range quotation.FindAllString(action, -1) {
		other, _ := strconv.Unquote(quoted)
		ctx = redact.WithLabels(ctx, other)
	}
	task := redact.Describe(ctx, action)
	if name != "" {
		task += " " + show(name)
	}
	return context.WithValue(ctx, taskKey{}, task)
}

// Task returns the name that For gave.
func Task(ctx context.Context) string {
	task, _ := ctx.Value(taskKey{}).(string)
	return task
}

// Fail reports a failure as that of ctx's task, in the given place.
func Fail(ctx context.Context, place string, failure *fault.Error) error {
	located := *failure
	located.Task, located.Place = Task(ctx), place
	located.Cause, located.Fix = redact.Describe(ctx, located.Cause), redact.Describe(ctx, located.Fix)
	return &located
}

// AfterWrites marks calls that may use what the same apply has just made.
func AfterWrites(ctx context.Context) context.Context {
	return context.WithValue(ctx, afterWritesKey{}, true)
}

// IsAfterWrites reports whether AfterWrites marked ctx.
func IsAfterWrites(ctx context.Context) bool {
	return ctx.Value(afterWritesKey{}) != nil
}

// WithTimeout gives each call under ctx this deadline instead of the policy's.
func WithTimeout(ctx context.Context, timeout time.Duration) context.Context {
	return context.WithValue(ctx, timeoutKey{}, timeout)
}

// WithShortDeadline is for a read that a plan can do without.
func (p Policy) WithShortDeadline(ctx context.Context) context.Context {
	return WithTimeout(ctx, min(p.Timeout, 15*time.Second))
}

// Uninterrupted lets the calls under ctx outlast an interrupt and the end of ctx.
// It is for steps that must not stop half-way, such as issuing a credential and
// storing it. Each call still ends at its own timeout.
func Uninterrupted(ctx context.Context) context.Context {
	return context.WithValue(context.WithoutCancel(ctx), uninterruptedKey{}, true)
}

// Bound returns the context of one call, and the timeout that it has.
func (p Policy) Bound(ctx context.Context) (context.Context, time.Duration, context.CancelFunc) {
	timeout, overridden := ctx.Value(timeoutKey{}).(time.Duration)
	if !overridden {
		timeout = p.Timeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	if p.Interrupt == nil || ctx.Value(uninterruptedKey{}) != nil {
		return ctx, timeout, cancel
	}
	unwatch := context.AfterFunc(p.Interrupt, cancel)
	return ctx, timeout, func() {
		unwatch()
		cancel()
	}
}
