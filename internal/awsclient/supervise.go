package awsclient

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/aws/smithy-go/middleware"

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

func complete(c *types.Credentials) bool {
	return c != nil && c.AccessKeyId != nil && c.SecretAccessKey != nil && c.SessionToken != nil && c.Expiration != nil
}
