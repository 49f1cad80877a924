package awsclient

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

const (
	invoke = "lambda:Invoke"
	// About 20 seconds of backoff, for IAM to learn of a new role.
	newRoleAttempts = 11
	// How many failures the SDK may retry for reasons of its own. Without a limit,
	// a web identity token that is simply wrong would be sent until the timeout.
	sdkJudgedAttempts = 4
)

// verdict carries a fault through the SDK's retry loop, and tells it whether to retry.
// The SDK also retries two errors by their code, whatever the verdict says. One is a rejected
// web identity token. The other is a signature made with a wrong clock, which the SDK then corrects.
type verdict struct {
	error
	retry bool
	code  string
}

func (v verdict) RetryableError() bool { return v.retry }
func (v verdict) ErrorCode() string    { return v.code }
func (v verdict) Unwrap() error        { return v.error }

func judge(ctx context.Context, op *operation, err error) verdict {
	if op.inDoubt && call.IsAtMostOnce(ctx) {
		return verdict{error: op.last}
	}
	v := verdict{error: op.last, retry: worthRetrying(ctx, op, err)}
	if op.attempts <= sdkJudgedAttempts {
		v.code = codeOf(err)
	}
	return v
}

// functionNotReady reports whether Lambda refused an invocation only because the
// function cannot start yet.
func functionNotReady(code, message string) bool {
	switch code {
	case "ResourceNotReadyException", "SnapStartNotReadyException", "ENINotReadyException",
		"CodeArtifactUserPendingException", "EC2ThrottledException":
		return true
	}
	return code == "ResourceConflictException" && strings.Contains(strings.ToLower(message), "state: pending")
}

func worthRetrying(ctx context.Context, op *operation, err error) bool {
	_, noReply := errors.AsType[*smithyhttp.RequestSendError](err)
	code := codeOf(err)
	if op.action == invoke {
		// A function has no idempotency token: resend only what cannot have run.
		if answer, ok := errors.AsType[smithy.APIError](err); ok {
			return code == "TooManyRequestsException" || functionNotReady(code, answer.ErrorMessage())
		}
		return fault.Unreachable(err) && call.WorthResending(err, op.attempts)
	}
	if noReply {
		return call.WorthResending(err, op.attempts)
	}
	if op.action == "sts:AssumeRole" && op.last.Kind == fault.Denied {
		return call.IsAfterWrites(ctx) && op.attempts < newRoleAttempts
	}
	_, slow := retry.DefaultRetryableErrorCodes[code]
	busy := code == "TooManyUpdates" || code == "ConcurrentModificationException" // with another change of the parameter or the pool
	return call.IsTransient(op.reply.status) || slow || busy || IsThrottle(code) || code == "IDPCommunicationError"
}

// IsThrottle reports whether an error code asks the caller to slow down.
func IsThrottle(code string) bool {
	_, throttle := retry.DefaultThrottleErrorCodes[code]
	// The SDK counts this one as a throttle, but here it is a full quota.
	return throttle && code != "LimitExceededException"
}

func codeOf(err error) string {
	if answer, ok := errors.AsType[smithy.APIError](err); ok {
		return answer.ErrorCode()
	}
	return ""
}
