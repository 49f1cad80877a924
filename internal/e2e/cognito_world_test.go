//go:build acceptance

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"terraform-provider-mayfly/internal/providertest"
)

const (
	createClient       = "cognito-idp:CreateUserPoolClient"
	describeClient     = "cognito-idp:DescribeUserPoolClient"
	updateClient       = "cognito-idp:UpdateUserPoolClient"
	listClients        = "cognito-idp:ListUserPoolClients"
	addClientSecret    = "cognito-idp:AddUserPoolClientSecret"
	listClientSecrets  = "cognito-idp:ListUserPoolClientSecrets"
	deleteClientSecret = "cognito-idp:DeleteUserPoolClientSecret"

	deliveredClientSecret = "/prod/shop/cognito-client-secret"
)

// everyClientSetting is HCL that both our resource and the peer's take.
const everyClientSetting = `
	generate_secret                               = true
	access_token_validity                         = 15
	id_token_validity                             = 2
	refresh_token_validity                        = 12
	auth_session_validity                         = 7
	allowed_oauth_flows_user_pool_client          = true
	allowed_oauth_flows                           = ["code", "implicit"]
	allowed_oauth_scopes                          = ["openid", "email"]
	callback_urls                                 = ["https://shop.example/in", "shop://in"]
	logout_urls                                   = ["https://shop.example/out"]
	default_redirect_uri                          = "https://shop.example/in"
	supported_identity_providers                  = ["COGNITO"]
	explicit_auth_flows                           = ["ALLOW_USER_SRP_AUTH", "ALLOW_USER_AUTH"]
	read_attributes                               = ["email", "name"]
	write_attributes                              = ["name"]
	prevent_user_existence_errors                 = "ENABLED"
	enable_token_revocation                       = false
	enable_propagate_additional_user_context_data = true
	analytics_configuration {
	  application_id   = "0123456789abcdef"
	  external_id      = "shop"
	  role_arn         = "arn:aws:iam::123456789012:role/pinpoint"
	  user_data_shared = true
	}
	refresh_token_rotation {
	  feature                    = "ENABLED"
	  retry_grace_period_seconds = 10
	}
	token_validity_units {
	  access_token  = "minutes"
	  id_token      = "hours"
	  refresh_token = "hours"
	}`

// poolWorld is a world with a user pool, and an app client that can be driven in process.
type poolWorld struct {
	*world

	cognito *idp.Client
	pool    string
	client  providertest.Steps
}

func (w *world) withPool() *poolWorld {
	cognito := idp.NewFromConfig(w.Direct)
	pool := *must(cognito.CreateUserPool(w.Context(), &idp.CreateUserPoolInput{PoolName: new("shop")})).UserPool.Id
	w.setEnv("TF_VAR_user_pool_id", pool)
	return &poolWorld{w, cognito, pool, providertest.Steps{Provider: w.inProcess(""), Name: "cognito_user_pool_client"}}
}

// onPools runs each case in a pool of its own. Most of their time is spent
// waiting, so they all run at once, whatever -parallel says.
func onPools(t *testing.T, cases map[string]func(*poolWorld)) {
	t.Helper()
	t.Parallel()
	var group sync.WaitGroup
	for name, test := range cases {
		group.Go(func() { t.Run(name, func(t *testing.T) { test(newWorld(t, "").withPool()) }) })
	}
	group.Wait()
}

func (w *poolWorld) config(members ...string) string {
	return "{" + strings.Join(append([]string{fmt.Sprintf(`"user_pool_id": %q, "name": "shop"`, w.pool)}, members...), ", ") + "}"
}

const generatedSecret = `"generate_secret": true`

func ownSecret(value string, pin int) string {
	return fmt.Sprintf(`"client_secret_wo": %q, "client_secret_wo_version": "%d"`, value, pin)
}

// checked requires a result that holds no secret.
func (w *poolWorld) checked(result providertest.Result, err error) providertest.Result {
	w.Helper()
	w.ok(err)
	if leaks := w.leaks(result.Value.String() + result.Warnings); len(leaks) > 0 {
		w.Fatalf("leaked %v", leaks)
	}
	return result
}

func (w *poolWorld) put(members ...string) providertest.Result {
	w.Helper()
	return w.checked(w.client.Apply(w.Context(), w.config(members...)))
}

func (w *poolWorld) putFails(members ...string) output {
	w.Helper()
	_, err := w.client.Apply(w.Context(), w.config(members...))
	return w.refusal(err)
}

func (w *poolWorld) refresh() providertest.Result {
	w.Helper()
	return w.checked(w.client.Refresh(w.Context()))
}

func (w *poolWorld) readSecret(id string) providertest.Result {
	w.Helper()
	return w.open(w.client.Provider, "cognito_user_pool_client", `{"user_pool_id": %q, "client_id": %q}`, w.pool, id)
}

// accepts requires that, of all the secrets so far, exactly these get a token.
func (w *poolWorld) accepts(id string, want ...string) {
	w.Helper()
	for _, secret := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.Account.Issued(), want)))) {
		_, err := w.client.Provider.Open(w.Context(), "cognito_client_token",
			fmt.Sprintf(`{"token_url": "%s/oauth2/token", "client_id": %q, "client_secret": %q}`, *w.Direct.BaseEndpoint, id, secret))
		if at := slices.Index(want, secret); (err == nil) != (at >= 0) {
			w.Fatalf("the secret at %d of the %d that should work gave: %v", at, len(want), err)
		}
	}
}

func (w *poolWorld) clientIDs() (ids []string) {
	for _, client := range must(w.cognito.ListUserPoolClients(w.Context(), &idp.ListUserPoolClientsInput{UserPoolId: &w.pool})).UserPoolClients {
		ids = append(ids, *client.ClientId)
	}
	return ids
}

func (w *poolWorld) onlyClient() string {
	w.Helper()
	ids := w.clientIDs()
	equal(w.world, "clients in the pool", len(ids), 1)
	return ids[0]
}

func (w *poolWorld) liveClient(id string) *idptypes.UserPoolClientType {
	return must(w.cognito.DescribeUserPoolClient(w.Context(), &idp.DescribeUserPoolClientInput{UserPoolId: &w.pool, ClientId: &id})).UserPoolClient
}

// addByHand returns the new secret's ID and value.
func (w *poolWorld) addByHand(id string) (secretID, value string) {
	added := must(w.cognito.AddUserPoolClientSecret(w.Context(), &idp.AddUserPoolClientSecretInput{UserPoolId: &w.pool, ClientId: &id})).ClientSecretDescriptor
	return *added.ClientSecretId, aws.ToString(added.ClientSecretValue)
}

// follow runs the first command that a message gives.
func (w *poolWorld) follow(message output) {
	w.Helper()
	_, command, _ := strings.Cut(message.has("aws cognito-idp delete-").text, "aws cognito-idp ")
	words := strings.Fields(command)
	after := func(flag string) *string { return &words[slices.Index(words, flag)+1] }
	equal(w.world, "the command's region", *after("--region"), w.Direct.Region)
	if words[0] == "delete-user-pool-client" {
		must(w.cognito.DeleteUserPoolClient(w.Context(), &idp.DeleteUserPoolClientInput{UserPoolId: after("--user-pool-id"), ClientId: after("--client-id")}))
	} else {
		w.deleteByHand(*after("--client-id"), *after("--client-secret-id"))
	}
}

func (w *poolWorld) deleteByHand(id, secretID string) {
	must(w.cognito.DeleteUserPoolClientSecret(w.Context(), &idp.DeleteUserPoolClientSecretInput{UserPoolId: &w.pool, ClientId: &id, ClientSecretId: &secretID}))
}

func (w *poolWorld) called(operation string, times int) {
	w.Helper()
	equal(w.world, "calls of "+operation, len(w.AWSTap.Calls(operation)), times)
}

// rotateByExample takes a client whose secret is old through the guide's rotation.
func (w *poolWorld) rotateByExample(id, old string) {
	w.Helper()
	w.useExample("cognito-rotation")
	applied := w.apply().has("1 to add, 2 to change, 0 to destroy", `What differs: the value, in parameter "`+deliveredClientSecret)
	equal(w.world, "warnings", strings.Count(applied.text, "Warning"), 1)
	rotated := w.liveParameter(deliveredClientSecret)
	equal(w.world, "the client", w.onlyClient(), id)
	w.accepts(id, old, rotated)

	w.setEnv("TF_VAR_keep_previous", "false")
	w.apply().has(oneUpdate, "previous_client_secret_id")
	w.accepts(id, rotated)
	w.planIsEmpty()
	w.auditsClean()
}
