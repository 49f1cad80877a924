package awsclient

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// operation is one SDK call across its attempts.
type operation struct {
	action   string // "ssm:GetParameter"; empty for the SDK's own calls to SSO and metadata services
	region   string
	attempts int
	reply    reply        // of the attempt under way
	last     *fault.Error // of the latest finished attempt
}

type reply struct {
	status    int
	requestID string
}

type operationKey struct{}

func operationIn(ctx context.Context) *operation {
	op, _ := middleware.GetStackValue(ctx, operationKey{}).(*operation)
	return op
}

// supervise gives every SDK call a deadline, a retry policy, a log line for
// each attempt, and a fault in place of the SDK's error.
func (f *Factory) supervise(stack *middleware.Stack) error {
	return errors.Join(
		stack.Initialize.Add(middleware.InitializeMiddlewareFunc("mayfly.operation", f.runOperation), middleware.After),
		stack.Finalize.Add(middleware.FinalizeMiddlewareFunc("mayfly.attempt", f.runAttempt), middleware.After),
		stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("mayfly.reply", readWholeReply), middleware.After),
	)
}

func (f *Factory) runOperation(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	service, ours := services[middleware.GetServiceID(ctx)]
	if !ours {
		return next.HandleInitialize(middleware.WithStackValue(ctx, operationKey{}, &operation{}), in)
	}
	// The SDK makes these calls itself, while signing in for another task.
	switch input := in.Parameters.(type) {
	case *sts.AssumeRoleInput:
		ctx = call.For(ctx, "assume role", aws.ToString(input.RoleArn))
	case *sts.AssumeRoleWithWebIdentityInput:
		ctx = call.For(ctx, "assume role", aws.ToString(input.RoleArn))
		ctx = redact.With(ctx, aws.ToString(input.WebIdentityToken))
	}
	op := &operation{action: service.iamPrefix + ":" + middleware.GetOperationName(ctx), region: awsmiddleware.GetRegion(ctx)}
	ctx, timeout, cancel := f.policy.Bound(middleware.WithStackValue(ctx, operationKey{}, op))
	defer cancel()

	out, metadata, err := next.HandleInitialize(ctx, in)
	switch failure, explained := errors.AsType[*fault.Error](err); {
	case err == nil && !lacksCredentials(out):
		return out, metadata, nil
	case err == nil:
		err = call.Fail(ctx, op.region, fault.Malformed())
	case explained:
		err = call.Fail(ctx, op.region, failure)
	case ctx.Err() != nil:
		err = call.Fail(ctx, op.region, fault.Ended(ctx, timeout, op.last))
	default:
		err = call.Fail(ctx, op.region, unsendable(ctx, err))
	}
	return out, metadata, err
}

// lacksCredentials catches an STS reply that the SDK would dereference blindly.
func lacksCredentials(out middleware.InitializeOutput) bool {
	switch result := out.Result.(type) {
	case *sts.AssumeRoleOutput:
		return !complete(result.Credentials)
	case *sts.AssumeRoleWithWebIdentityOutput:
		return !complete(result.Credentials)
	}
	return false
}

func (f *Factory) runAttempt(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
	op := operationIn(ctx)
	if op.action == "" {
		// With our many retries, a silent metadata service would leave no time for the SDK's fallbacks.
		out, metadata, err := next.HandleFinalize(ctx, in)
		if op.attempts++; err != nil && op.attempts >= retry.DefaultMaxAttempts {
			err = verdict{error: err}
		}
		return out, metadata, err
	}
	if !f.pacer.wait(ctx, op) {
		return middleware.FinalizeOutput{}, middleware.Metadata{}, verdict{error: overRate(op.action)}
	}
	op.attempts++
	op.reply = reply{}
	started := time.Now()
	out, metadata, err := next.HandleFinalize(ctx, in)
	if request, ok := in.Request.(*smithyhttp.Request); ok {
		_, signature, _ := strings.Cut(request.Header.Get("Authorization"), "Signature=")
		ctx = redact.With(ctx, signature, request.Header.Get("X-Amz-Security-Token"))
	}
	op.reply.requestID = redact.Clean(ctx, op.reply.requestID)
	f.policy.Log(ctx, call.Attempt{
		Operation: op.action, Task: call.Task(ctx), Place: op.region, Number: op.attempts,
		Duration: time.Since(started), Status: op.reply.status, RequestID: op.reply.requestID,
	})
	if err == nil || ctx.Err() != nil {
		return out, metadata, err
	}
	if isThrottle(codeOf(err)) {
		f.pacer.throttled(op)
	}
	op.last = explain(ctx, op, err)
	return out, metadata, verdict{error: op.last, retry: worthRetrying(ctx, op, err)}
}

func readWholeReply(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	response, ok := out.RawResponse.(*smithyhttp.Response)
	op := operationIn(ctx)
	if err != nil || !ok || op.action == "" {
		return out, metadata, err
	}
	op.reply = reply{response.StatusCode, cmp.Or(response.Header.Get("X-Amzn-Requestid"), response.Header.Get("X-Amz-Request-Id"))}
	body, err := call.Buffer(response.Response)
	if err != nil {
		return out, metadata, &smithyhttp.RequestSendError{Err: err}
	}
	// The SDK's XML decoder takes a document that stops early for a whole one.
	if strings.HasPrefix(op.action, "sts:") && xml.Unmarshal(body, &struct{}{}) != nil {
		return out, metadata, errors.New("the reply is not XML")
	}
	return out, metadata, nil
}
