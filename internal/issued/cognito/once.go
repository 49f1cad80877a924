package cognito

import (
	"context"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"terraform-provider-mayfly/internal/fault"
)

// pause gives a request that got no clear answer time to show its effect.
func pause(ctx context.Context) {
	select {
	case <-time.After(time.Second):
	case <-ctx.Done():
	}
}

// atMostOnce makes a request that has no idempotency token. send must pass its
// option to the SDK, and fail on a reply that it cannot use.
//
// The SDK resends only what Cognito certainly did not act on. After any other
// failure, tookEffect looks for the request's effect. If it finds one, or
// cannot look, its error is the outcome; otherwise the request is sent again.
func (c *remote) atMostOnce(ctx context.Context, send func(option func(*idp.Options)) error, tookEffect func(failure error) (bool, error)) error {
	sends := 3
	if limit := c.Config.RetryMaxAttempts; limit > 0 {
		sends = min(sends, limit)
	}
	for {
		var watch doubtWatch
		failure := send(watch.install)
		if failure == nil || !watch.inDoubt {
			return failure
		}
		pause(ctx)
		if happened, err := tookEffect(failure); happened || err != nil {
			return err
		}
		if sends--; sends == 0 {
			return failure
		}
	}
}

// doubtWatch stands between the SDK and the network for one call, and stops
// its retries once an attempt may have taken effect.
type doubtWatch struct {
	aws.Retryer

	next    idp.HTTPClient
	inDoubt bool
}

func (w *doubtWatch) install(o *idp.Options) {
	w.Retryer, w.next = o.Retryer, o.HTTPClient
	o.Retryer, o.HTTPClient = w, w
}

func (w *doubtWatch) Do(request *http.Request) (*http.Response, error) {
	response, err := w.next.Do(request)
	if err != nil {
		w.inDoubt = !fault.Unreachable(err) && !fault.Misconfigured(err)
	} else {
		w.inDoubt = response.StatusCode < http.StatusBadRequest || response.StatusCode >= http.StatusInternalServerError
	}
	return response, err
}

func (w *doubtWatch) IsErrorRetryable(err error) bool {
	return !w.inDoubt && w.Retryer.IsErrorRetryable(err)
}

// inDoubt explains a failed request that may have taken effect.
func (c *remote) inDoubt(ctx context.Context, failure error, finding, fix string) error {
	return c.Fail(ctx, &fault.Error{Cause: fault.From(failure).Cause + " " + finding, Fix: fix})
}
