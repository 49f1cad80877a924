package eksauth_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	clientauth "k8s.io/client-go/pkg/apis/clientauthentication/v1"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/eksauth"
	"terraform-provider-mayfly/internal/sandbox/awsfront"
)

var (
	keys = &awsfront.Keys{}
	user = keys.User("123456789012", "admin")
)

// clientIn has fixed credentials and no way to make a call.
func clientIn(region string, expires time.Time) *awsclient.Client {
	return &awsclient.Client{Config: aws.Config{Region: region, BaseEndpoint: new("https://override.example"), Credentials: awsclient.Fixed(aws.Credentials{
		AccessKeyID: user.AccessKey, SecretAccessKey: user.SecretKey, CanExpire: !expires.IsZero(), Expires: expires,
	})}}
}

// signedHost checks a token's signature for a cluster, and returns its STS host.
func signedHost(t *testing.T, token, cluster string) string {
	t.Helper()
	signed, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(token, "k8s-aws-v1."))
	address, err := url.Parse(string(signed))
	if err == nil {
		_, err = keys.Verify(address.Host, address.Query(), http.Header{"X-K8s-Aws-Id": {cluster}}, "sts")
	}
	if err != nil {
		t.Fatal(err)
	}
	return address.Host
}

func TestTokenIsSignedForPublicSTSAndEndsWithItsCredentials(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			region, host string
			expires      time.Time
			life         time.Duration
		}{
			{"eu-west-1", "sts.eu-west-1.amazonaws.com", time.Time{}, 15 * time.Minute},
			{"cn-north-1", "sts.cn-north-1.amazonaws.com.cn", time.Now().Add(time.Minute), time.Minute},
		} {
			token, err := eksauth.Mint(t.Context(), clientIn(c.region, c.expires), "shop")
			if host := signedHost(t, token.Value, "shop"); err != nil || host != c.host || time.Until(token.Expires) != c.life {
				t.Errorf("%s: got a token for %s that lasts %s, %v", c.region, host, time.Until(token.Expires), err)
			}
		}
	})
}

func TestTokenIsReusedUntilItIsOldOrRejected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := eksauth.Renewing(clientIn("eu-west-1", time.Time{}), "shop")
		first, _ := source(t.Context(), "")
		held := first
		for i, step := range []struct {
			after    time.Duration
			rejected string
			fresh    bool
		}{{time.Second, "", false}, {0, first, true}, {time.Second, first, false}, {13 * time.Minute, "", false}, {time.Minute, "", true}} {
			time.Sleep(step.after)
			got, err := source(t.Context(), step.rejected)
			if err != nil || (got != held) != step.fresh {
				t.Errorf("step %d: want a fresh token: %t; %v", i, step.fresh, err)
			}
			held = got
		}
	})
}

func TestPluginMintsAsTheIdentityThatItWasGiven(t *testing.T) {
	settings := awsclient.Settings{Region: "eu-west-1", AccessKey: user.AccessKey, SecretKey: user.SecretKey, SharedConfigFiles: []string{os.DevNull}, SharedCredentialsFiles: []string{os.DevNull}}
	plugin, err := eksauth.Plugin(eksauth.Identity{Settings: settings, Target: awsclient.Target{Region: "us-west-2"}}, "shop")
	if err != nil || strings.Join(plugin.Args, " ") != "eks-token shop" {
		t.Fatalf("got %v, %v", plugin.Args, err)
	}
	var stdout bytes.Buffer
	if err := eksauth.RunPlugin(t.Context(), plugin.Args[1:], &stdout); err == nil {
		t.Error("it ran without its environment")
	}

	t.Setenv("AWS_PROFILE", "")
	for name, value := range plugin.Env {
		t.Setenv(name, value)
	}
	var answer clientauth.ExecCredential
	if err := eksauth.RunPlugin(t.Context(), plugin.Args[1:], &stdout); err != nil || json.Unmarshal(stdout.Bytes(), &answer) != nil {
		t.Fatal(err)
	}
	if host := signedHost(t, answer.Status.Token, "shop"); host != "sts.us-west-2.amazonaws.com" || answer.APIVersion != plugin.APIVersion {
		t.Errorf("got a token for %s in %s", host, answer.APIVersion)
	}
}
