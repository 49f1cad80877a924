package awsclient

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// script answers each request with its next step, and then repeats the last.
type script struct {
	steps []func(*http.Request) (*http.Response, error)
	sent  int
}

func (s *script) Do(r *http.Request) (*http.Response, error) {
	s.sent++
	return s.steps[min(s.sent, len(s.steps))-1](r)
}

func TestTransportKnowsWhetherAWriteMayHaveLanded(t *testing.T) {
	type steps = []func(*http.Request) (*http.Response, error)
	var (
		refused   = canned{400, `{"__type": "ParameterAlreadyExists"}`}.Do
		throttled = canned{400, `{"__type": "ThrottlingException"}`}.Do
		crashed   = canned{500, `{}`}.Do
		garbled   = canned{200, `{"Version": `}.Do
		silent    = canned{}.Do
		broken    = func(*http.Request) (*http.Response, error) { return nil, io.ErrUnexpectedEOF }
		closed    = func(*http.Request) (*http.Response, error) {
			return nil, &net.OpError{Op: "dial", Err: errors.New("refused")}
		}
	)
	for name, c := range map[string]struct {
		steps      steps
		atMostOnce bool
		sent       int
		want       bool
	}{
		"a refusal":                     {steps{refused}, false, 1, false},
		"a closed port":                 {steps{closed}, false, 4, false},
		"a throttle, then a refusal":    {steps{throttled, refused}, false, 2, false},
		"a 500, then a refusal":         {steps{crashed, refused}, false, 2, true},
		"a lost reply, then a refusal":  {steps{broken, refused}, false, 2, true},
		"a reply that is cut short":     {steps{garbled}, false, 1, true},
		"silence":                       {steps{silent}, false, 1, true},
		"at most once, after a 500":     {steps{crashed, refused}, true, 1, true},
		"at most once, after throttles": {steps{throttled, closed, broken, refused}, true, 3, true},
	} {
		f := offlineFactory(t)
		synctest.Test(t, func(t *testing.T) {
			ctx, config, writes := t.Context(), answeredWith(t, f, Target{}, canned{}), &script{steps: c.steps}
			if c.atMostOnce {
				ctx = call.AtMostOnce(ctx)
			}
			config.HTTPClient = writes
			_, err := ssm.NewFromConfig(config).PutParameter(ctx, &ssm.PutParameterInput{Name: new("a"), Value: new("b")})
			if err == nil || fault.MayHaveLanded(err) != c.want || writes.sent != c.sent {
				t.Errorf("%s: got %v after %d requests", name, err, writes.sent)
			}
			config.HTTPClient = &script{steps: c.steps}
			_, err = ssm.NewFromConfig(config).GetParameter(ctx, &ssm.GetParameterInput{Name: new("a")})
			if err == nil || fault.MayHaveLanded(err) {
				t.Errorf("%s: a read got %v", name, err)
			}
		})
	}
}

func TestOnlyAnUninterruptedWriteIsSentAfterAnInterrupt(t *testing.T) {
	f := offlineFactory(t)
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	f.policy.Interrupt = interrupted
	client := ssm.NewFromConfig(answeredWith(t, f, Target{}, canned{200, `{}`}))
	if _, err := client.DeleteParameter(call.Uninterrupted(interrupted), &ssm.DeleteParameterInput{Name: new("a")}); err != nil {
		t.Error(err)
	}
	client = ssm.NewFromConfig(answeredWith(t, f, Target{}, canned{}))
	if _, err := client.DeleteParameter(interrupted, &ssm.DeleteParameterInput{Name: new("a")}); err == nil || fault.MayHaveLanded(err) {
		t.Errorf("got %v", err)
	}
}
