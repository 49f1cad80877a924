package awsclient

import (
	"context"
	"errors"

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
)

// verdict overrides the SDK's own judgement of whether to retry.
type verdict struct {
	error
	retry bool
}

func (v verdict) RetryableError() bool { return v.retry }
func (v verdict) Unwrap() error        { return v.error }

func worthRetrying(ctx context.Context, op *operation, err error) bool {
	_, noReply := errors.AsType[*smithyhttp.RequestSendError](err)
	code := codeOf(err)
	if op.action == invoke {
		// A function has no idempotency token: resend only what cannot have run.
		return code == "TooManyRequestsException" || code == "ResourceNotReadyException" ||
			(fault.Unreachable(err) && call.WorthResending(err, op.attempts))
	}
	if noReply {
		return call.WorthResending(err, op.attempts)
	}
	if op.action == "sts:AssumeRole" && op.last.Kind == fault.Denied {
		return call.IsAfterWrites(ctx) && op.attempts < newRoleAttempts
	}
	_, slow := retry.DefaultRetryableErrorCodes[code]
	return call.MayPass(op.reply.status) || slow || isThrottle(code) || code == "TooManyUpdates" || code == "IDPCommunicationError"
}

func isThrottle(code string) bool {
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
