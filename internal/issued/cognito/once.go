package cognito

import (
	"context"
	"time"

	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// settlingTime lets a request that got no clear answer show its effect.
const settlingTime = time.Second

// atMostOnce makes a request that has no idempotency token. send must use the
// context that it is given, and fail as unconfirmed on a reply that it cannot use.
//
// The SDK resends only what Cognito certainly did not act on. After any other
// failure, tookEffect looks for the request's effect. If it finds one, or
// cannot look, its error is the outcome; otherwise the request is sent again.
func (c *remote) atMostOnce(ctx context.Context, send func(context.Context) error, tookEffect func(failure error) (bool, error)) error {
	sends := 3
	if limit := c.Config.RetryMaxAttempts; limit > 0 {
		sends = min(sends, limit)
	}
	for {
		failure := send(call.AtMostOnce(ctx))
		if !fault.MayHaveLanded(failure) {
			return failure
		}
		call.Sleep(ctx, settlingTime)
		if happened, err := tookEffect(failure); happened || err != nil {
			return err
		}
		if sends--; sends == 0 {
			return failure
		}
	}
}

// written is whole for the reply to a write, which has landed even if the reply is of no use.
func (c *remote) written(ctx context.Context, client *idptypes.UserPoolClientType) (*idptypes.UserPoolClientType, error) {
	client, err := c.whole(ctx, client)
	if err != nil {
		return nil, fault.Unconfirmed(err)
	}
	return client, nil
}

// inDoubt explains a failed request that may have taken effect.
func (c *remote) inDoubt(ctx context.Context, failure error, finding, fix string) error {
	return c.Fail(ctx, &fault.Error{Cause: fault.From(failure).Cause + " " + finding, Fix: fix})
}
