package awsclient

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"terraform-provider-mayfly/internal/call"
)

// sessions hands out numbered credentials, until it is told to fail.
type sessions struct {
	life   time.Duration
	issued int
	broken bool
}

func (s *sessions) Retrieve(context.Context) (aws.Credentials, error) {
	if s.broken {
		return aws.Credentials{}, errors.New("the source is down")
	}
	s.issued++
	return aws.Credentials{AccessKeyID: strconv.Itoa(s.issued), SecretAccessKey: "x", CanExpire: true, Expires: time.Now().Add(s.life)}, nil
}

func TestCredentialsAreRenewedBeforeTheyEndAndNeverUsedAfter(t *testing.T) {
	type step struct {
		after  time.Duration
		broken bool
		want   string // the session's number, or part of the error
	}
	for life, steps := range map[time.Duration][]step{
		time.Hour:       {{0, false, "1"}, {54 * time.Minute, false, "1"}, {2 * time.Minute, false, "2"}},
		4 * time.Second: {{0, false, "1"}, {time.Second, false, "1"}, {2 * time.Second, false, "2"}},
		2 * time.Hour:   {{0, false, "1"}, {119 * time.Minute, true, "1"}, {2 * time.Minute, true, "the source is down"}, {0, false, "2"}},
		-time.Second:    {{0, false, "have expired"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			source := &sessions{life: life}
			shared := NewFactory(Settings{}, call.Policy{Timeout: time.Minute}).renew(source)
			for i, step := range steps {
				time.Sleep(step.after)
				source.broken = step.broken
				got, err := shared.Retrieve(t.Context())
				if got.AccessKeyID != step.want && (err == nil || !strings.Contains(err.Error(), step.want)) {
					t.Errorf("life %s, step %d: got session %q, %v; want %s", life, i, got.AccessKeyID, err, step.want)
				}
			}
		})
	}
}

func TestStalledRenewalDoesNotHoldUpValidCredentials(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := &sessions{life: time.Hour}
		shared := NewFactory(Settings{}, call.Policy{Timeout: time.Minute}).renew(aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
			if first.issued == 0 {
				return first.Retrieve(ctx)
			}
			<-ctx.Done()
			return aws.Credentials{}, ctx.Err()
		}))
		_, _ = shared.Retrieve(t.Context())
		time.Sleep(56 * time.Minute)

		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		if got, err := shared.Retrieve(ctx); got.AccessKeyID != "1" {
			t.Errorf("got session %q, %v", got.AccessKeyID, err)
		}
		time.Sleep(time.Minute) // Until the renewal gives up.
	})
}
