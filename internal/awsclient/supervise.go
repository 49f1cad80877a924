package awsclient

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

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
	account  string
	maxReply int64
	input    any // the SDK's input struct; it holds secrets
	attempts int
	inDoubt  bool         // whether any attempt may have changed something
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

// writes reports whether the operation changes something in AWS.
func (op *operation) writes() bool {
	_, name, _ := strings.Cut(op.action, ":")
	verbs := []string{"Add", "Create", "Delete", "Put", "Remove", "Update"}
	return slices.ContainsFunc(verbs, func(verb string) bool { return strings.HasPrefix(name, verb) })
}

// inputJSON lets an error be explained, and cleaned, by what was sent.
func (op *operation) inputJSON() []byte {
	encoded, _ := json.Marshal(op.input) // The SDK's inputs are plain data.
	return encoded
}

// supervisor gives every SDK call a deadline, a retry policy, a log line for
// each attempt, and a fault in place of the SDK's error.
type supervisor struct {
	*Factory
	account string // whose rates the calls count against; empty if it is not known without a call
}

func (s supervisor) addTo(stack *middleware.Stack) error {
	return errors.Join(
		stack.Initialize.Add(middleware.InitializeMiddlewareFunc("mayfly.operation", s.runOperation), middleware.After),
		stack.Finalize.Add(middleware.FinalizeMiddlewareFunc("mayfly.attempt", s.runAttempt), middleware.After),
		stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("mayfly.reply", readWholeReply), middleware.After),
	)
}

func (s supervisor) runOperation(
	ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
) (middleware.InitializeOutput, middleware.Metadata, error) {
	serviceID := middleware.GetServiceID(ctx)
	service := serviceOf(serviceID)
	if isSignInService(serviceID) {
		return next.HandleInitialize(middleware.WithStackValue(ctx, operationKey{}, &operation{maxReply: service.maxReply}), in)
	}
	// The SDK makes these calls itself, while signing in for another task.
	switch input := in.Parameters.(type) {
	case *sts.AssumeRoleInput:
		ctx = call.For(ctx, "assume role", aws.ToString(input.RoleArn))
	case *sts.AssumeRoleWithWebIdentityInput:
		ctx = call.For(ctx, "assume role", aws.ToString(input.RoleArn))
		ctx = redact.With(ctx, aws.ToString(input.WebIdentityToken))
	}
	op := &operation{
		action: service.iamPrefix + ":" + middleware.GetOperationName(ctx), region: awsmiddleware.GetRegion(ctx),
		account: s.account, maxReply: service.maxReply, input: in.Parameters,
	}
	ctx, timeout, cancel := s.policy.Bound(middleware.WithStackValue(ctx, operationKey{}, op))
	defer cancel()

	out, metadata, err := next.HandleInitialize(ctx, in)
	failure, explained := errors.AsType[*fault.Error](err)
	switch {
	case err == nil && !lacksCredentials(out):
		return out, metadata, nil
	case err == nil:
		failure = fault.Malformed()
	case explained:
	case ctx.Err() != nil:
		failure = fault.Ended(ctx, timeout, op.last)
	default:
		failure = unsendable(redact.WithLabelsIn(ctx, op.inputJSON()), err)
	}
	if op.inDoubt {
		failure = fault.Unconfirmed(failure)
	}
	return out, metadata, call.Fail(ctx, op.region, failure)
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
