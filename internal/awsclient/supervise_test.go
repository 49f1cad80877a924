package awsclient

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// canned answers every request in place of the network. A zero status is silence.
type canned struct {
	status int
	body   string
}

func (c canned) Do(r *http.Request) (*http.Response, error) {
	if c.status == 0 {
		<-r.Context().Done()
		return nil, r.Context().Err()
	}
	return &http.Response{StatusCode: c.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(c.body))}, nil
}

func offlineFactory(t *testing.T) *Factory {
	t.Helper()
	t.Setenv("AWS_PROFILE", "")
	settings := Settings{Region: "eu-west-1", AccessKey: "id", SecretKey: "key", SharedConfigFiles: []string{os.DevNull}, SharedCredentialsFiles: []string{os.DevNull}}
	return NewFactory(settings, call.Policy{Timeout: time.Minute, Log: func(context.Context, call.Attempt) {}})
}

func answeredWith(t *testing.T, f *Factory, target Target, answer canned) aws.Config {
	t.Helper()
	client, err := f.Client(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	client.Config.HTTPClient, client.Config.Credentials = answer, Fixed(aws.Credentials{AccessKeyID: "id", SecretAccessKey: "key"})
	return client.Config
}

func TestServiceThatTheTableLacksHasADeadlineAndRedaction(t *testing.T) {
	entry := services["KMS"]
	delete(services, "KMS")
	defer func() { services["KMS"] = entry }()
	f := offlineFactory(t)
	synctest.Test(t, func(t *testing.T) {
		for answer, want := range map[canned]string{
			{}: "the timeout of 1m0s",
			{400, `{"__type": "Bad", "message": "not swordfish"}`}: "Bad: not [redacted]",
			{400, `{"__type": "AccessDeniedException"}`}:           "Allow this identity kms:ListKeys",
		} {
			ctx, cancel := context.WithTimeout(redact.With(t.Context(), "swordfish"), time.Hour)
			_, err := kms.NewFromConfig(answeredWith(t, f, Target{}, answer)).ListKeys(ctx, nil)
			cancel()
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

func TestEachAccountAndRegionIsPacedOnItsOwn(t *testing.T) {
	role := func(account, name string) Target { return Target{RoleARN: "arn:aws:iam::" + account + ":role/" + name} }
	for name, c := range map[string]struct {
		second Target
		queued bool
	}{
		"same account":    {role("111111111111", "b"), true},
		"another account": {role("222222222222", "a"), false},
		"another region":  {Target{"us-west-2", role("111111111111", "a").RoleARN}, false},
	} {
		f := offlineFactory(t)
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			for _, target := range []Target{role("111111111111", "a"), c.second} {
				// As many as may go at once.
				for range parameterReads.perSecond / 10 {
					if _, err := ssm.NewFromConfig(answeredWith(t, f, target, canned{200, "{}"})).GetParameters(t.Context(), &ssm.GetParametersInput{Names: []string{"a"}}); err != nil {
						t.Fatal(err)
					}
				}
			}
			if (time.Since(start) > 0) != c.queued {
				t.Errorf("%s: waited %s", name, time.Since(start))
			}
		})
	}
}

func TestIAMsAnswersAreUnderstood(t *testing.T) {
	refusal := func(code string) string {
		return "<ErrorResponse><Error><Code>" + code + "</Code></Error></ErrorResponse>"
	}
	f := offlineFactory(t)
	for _, c := range []struct {
		answer canned
		kind   fault.Kind
		want   string
	}{
		{canned{200, "<ListAccessKeysResponse><ListAccessKeysResult><AccessKeyMetadata>"}, fault.Other, "malformed"},
		{canned{200, ""}, fault.Other, "malformed"},
		{canned{404, refusal("NoSuchEntity")}, fault.NotFound, "It does not exist."},
		{canned{409, refusal("LimitExceeded")}, fault.Other, "two access keys"},
		{canned{403, refusal("AccessDenied")}, fault.Denied, "iam:ListAccessKeys"},
	} {
		_, err := iam.NewFromConfig(answeredWith(t, f, Target{}, c.answer)).ListAccessKeys(t.Context(), nil)
		if !fault.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v", c.answer, err)
		}
	}
}
