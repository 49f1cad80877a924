package cognito_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/providertest"
)

const (
	unknown = `"` + providertest.Unknown + `"`
	secret  = `"client_secret_wo": "swordfish_swordfish+swordfish"`
	pin     = `"client_secret_wo_version": "1"`
)

// offline returns a provider whose configuration is unknown, and fails the test if it dials.
func offline(t *testing.T) *providertest.Provider {
	t.Helper()
	p, err := providertest.Configure(t.Context(), `{"region": `+unknown+`}`, func(_ context.Context, _, address string) (net.Conn, error) {
		t.Errorf("dialled %s", address)
		return nil, errors.New("no network")
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestBadArgumentsFailThePlanWithoutACall(t *testing.T) {
	p := offline(t)
	// An empty phrase means that the plan must pass.
	for arguments, phrase := range map[string]string{
		secret + "," + pin: "",
		`"client_secret_wo": ` + unknown + `, "client_secret_wo_version": ` + unknown: "",
		secret:                           "needs `client_secret_wo_version`",
		`"client_secret_wo": ` + unknown: "needs `client_secret_wo_version`",
		pin:                              "ignore_changes",
		`"client_secret_wo": "swordfish", ` + pin:                                          "24 to 64",
		`"client_secret_wo": "swordfish-swordfish-swordfish", ` + pin:                      "24 to 64",
		`"client_secret_wo": "swordfish_swordfish_swordfish\n", ` + pin:                    "24 to 64",
		`"client_secret_wo": "` + strings.Repeat("swordfish", 8) + `",` + pin:              "24 to 64",
		`"generate_secret": true, ` + secret + "," + pin:                                   "remove `generate_secret`",
		`"publish_secret": true`:                                                           "needs `generate_secret = true`",
		`"access_token_validity": 60`:                                                      "60 hours, and must be from 5 minutes to 1 day",
		`"access_token_validity": 0, "refresh_token_validity": 0`:                          "",
		`"refresh_token_validity": 315360000`:                                              "1 hour to 10 years",
		`"id_token_validity": 4, "token_validity_units": [{"id_token": "minutes"}]`:        "4 minutes",
		`"id_token_validity": 60, "token_validity_units": [{"id_token": "minutes"}]`:       "",
		`"id_token_validity": 60, "token_validity_units": [{"id_token": ` + unknown + `}]`: "",
		`"allowed_oauth_flows": ["password"]`:                                              "client_credentials",
		`"callback_urls": [null]`:                                                          "null",
		`"analytics_configuration": [{}]`:                                                  "application_id",
		`"analytics_configuration": [{"application_id": "a"}]`:                             "role_arn",
		`"token_validity_units": [{}, {}]`:                                                 "at most 1",
	} {
		client := providertest.Steps{Provider: p, Name: "cognito_user_pool_client"}
		_, err := client.Plan(t.Context(), `{"user_pool_id": "eu-west-1_a", "name": "shop", `+arguments+`}`)
		if (err == nil) != (phrase == "") || (err != nil && (!strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "swordfish"))) {
			t.Errorf("%s: got %v; want %q and no secret", arguments, err, phrase)
		}
	}
}
