package awsclient

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go/middleware"
	"golang.org/x/sync/singleflight"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

const (
	renewalMargin   = 5 * time.Minute
	renewalPatience = 2 * time.Second
)

// renewing shares one set of credentials, and replaces it before it ends.
type renewing struct {
	source aws.CredentialsProvider
	policy call.Policy
	// withholding prepares a context for cleaning the source's errors.
	withholding func(context.Context) context.Context
	flight      singleflight.Group
	held        atomic.Pointer[heldCredentials]
}

type heldCredentials struct {
	aws.Credentials
	renewAt time.Time
}

func (f *Factory) renew(source aws.CredentialsProvider) *renewing {
	return &renewing{source: source, policy: f.policy, withholding: f.settings.withholding}
}

// RenewAt returns when to replace something that ends at the given time: a
// margin before its end, or halfway there if it is short-lived.
func RenewAt(end time.Time, margin time.Duration) time.Time {
	return end.Add(-min(margin, time.Until(end)/2))
}

func (r *renewing) fresh() (aws.Credentials, bool) {
	held := r.held.Load()
	if held == nil || (held.CanExpire && time.Now().After(held.renewAt)) {
		return aws.Credentials{}, false
	}
	return held.Credentials, true
}

// Retrieve implements aws.CredentialsProvider.
func (r *renewing) Retrieve(ctx context.Context) (aws.Credentials, error) {
	if credentials, ok := r.fresh(); ok {
		return credentials, nil
	}
	// Other callers wait on the same fetch, so it must outlive this one.
	fetch := r.flight.DoChan("", func() (any, error) { return nil, r.fetch(context.WithoutCancel(ctx)) })
	// A renewal that fails or stalls is harmless while the old credentials last.
	var stalled <-chan time.Time
	if held := r.held.Load(); held != nil && !held.Expired() {
		stalled = time.After(min(renewalPatience, time.Until(held.Expires)/2))
	}
	var result singleflight.Result
	select {
	case <-ctx.Done():
		return aws.Credentials{}, verdict{error: fault.Ended(ctx, r.policy.Timeout, signInPending())}
	case <-stalled:
	case result = <-fetch:
	}
	if held := r.held.Load(); held != nil && !held.Expired() {
		return held.Credentials, nil
	}
	return aws.Credentials{}, verdict{error: signInFailure(r.withholding(ctx), result.Err)}
}

func (r *renewing) fetch(ctx context.Context) error {
	if _, ok := r.fresh(); ok {
		return nil
	}
	// The SDK's metadata clients set no service ID, so their calls would be taken for those of the caller's service.
	ctx = middleware.WithServiceID(ctx, "")
	// Signing in gets the provider's timeout, even if the caller has a longer one, as a Lambda invocation does.
	ctx, _, cancel := r.policy.Bound(call.WithTimeout(ctx, r.policy.Timeout))
	defer cancel()
	credentials, err := r.source.Retrieve(ctx)
	switch {
	case err != nil && ctx.Err() != nil:
		return fault.Ended(ctx, r.policy.Timeout, signInPending())
	case err != nil:
		return err
	case !credentials.HasKeys():
		return fault.Malformed()
	}
	r.held.Store(&heldCredentials{credentials, RenewAt(credentials.Expires, renewalMargin)})
	return nil
}

func signInPending() *fault.Error {
	return &fault.Error{
		Cause: "No AWS credentials had arrived.",
		Fix:   "Check the network path to STS, or whatever else supplies the credentials, or raise `timeout`.",
	}
}

// signInFailure explains why there are no credentials; a nil err means that
// they arrived expired. The result is never of kind Denied, because failed
// authentication must stop a plan.
func signInFailure(ctx context.Context, err error) *fault.Error {
	if err == nil {
		return &fault.Error{Cause: "The AWS credentials have expired.", Fix: signInAgain}
	}
	if _, ours := errors.AsType[*fault.Error](err); ours {
		return fault.Beneath(err)
	}
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		// The SDK's message quotes the process's output, keys and all.
		return &fault.Error{
			Cause: "The profile's credential_process failed, or printed something other than credentials.",
			Fix:   "Run that command by hand to see why.",
		}
	}
	if unread, ok := errors.AsType[*fs.PathError](err); ok && redact.IsDocument(unread.Path) {
		return &fault.Error{
			Cause: "Signing in to AWS needs a file that cannot be read: " + redact.Label(unread.Path) + ".",
			Fix:   "`web_identity_token_file` and AWS_WEB_IDENTITY_TOKEN_FILE take a file's path. A token itself belongs in `web_identity_token`.",
		}
	}
	// Instance metadata is the end of the chain, so nothing before it was set.
	if strings.Contains(err.Error(), "no EC2 IMDS role found") {
		return &fault.Error{
			Cause: "No AWS credentials were found in the provider block, the environment, the profile, or a container or instance role.",
			Fix: "Set `profile`, `assume_role_with_web_identity`, or `access_key` and `secret_key` in the provider block; " +
				"or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
		}
	}
	return &fault.Error{Cause: "Signing in to AWS failed: " + redact.Clean(ctx, err.Error()) + ".", Fix: signInAgain}
}
