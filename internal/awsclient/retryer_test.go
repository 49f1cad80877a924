package awsclient

import (
	"context"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go"
)

func TestAdaptiveModeHoldsBackLaterCallsToTheServiceThatThrottled(t *testing.T) {
	for _, c := range []struct {
		block, environment, profile aws.RetryMode
		holdsBack                   bool
	}{
		{"", "", "", false},
		{"adaptive", "standard", "", true},
		{"standard", "adaptive", "", false},
		{"", "adaptive", "standard", true},
		{"", "", "adaptive", true},
	} {
		loaded := aws.Config{
			Retryer:       newRetryer,
			ConfigSources: []any{config.EnvConfig{RetryMode: c.environment}, config.SharedConfig{RetryMode: c.profile}},
		}
		Settings{RetryMode: string(c.block)}.applyRetrySettings(&loaded)
		// With a context that has ended, an attempt that would have to wait fails instead.
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		mustWait := func(service string) bool {
			for range 100 {
				retryer, _ := loaded.Retryer().(aws.RetryerV2)
				finish, err := retryer.GetAttemptToken(awsmiddleware.SetServiceID(ended, service))
				if err != nil {
					return true
				}
				if service == "SSM" {
					_ = finish(&smithy.GenericAPIError{Code: "ThrottlingException"})
				}
			}
			return false
		}
		if mustWait("SSM") != c.holdsBack || mustWait("KMS") {
			t.Errorf("%+v: the wrong calls were held back", c)
		}
	}
}
