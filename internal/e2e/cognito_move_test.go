//go:build acceptance

package e2e

import (
	"testing"

	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

// movedClient is a client that hashicorp/aws made, in the run that moves it.
func (w *poolWorld) movedClient() *inPool {
	made := must(w.cognito.CreateUserPoolClient(w.Context(), &idp.CreateUserPoolClientInput{
		UserPoolId: &w.pool, ClientName: new("shop"), GenerateSecret: true,
	})).UserPoolClient
	client := w.managedClient()
	w.ok(client.Move(w.Context(), client.provider, "aws_cognito_user_pool_client",
		w.config(generatedSecret, `"id": `+toJSON(made.ClientId), `"client_secret": `+toJSON(made.ClientSecret))))
	return client
}

func (w *poolWorld) deleteOnlyClient() {
	must(w.cognito.DeleteUserPoolClient(w.Context(), &idp.DeleteUserPoolClientInput{UserPoolId: &w.pool, ClientId: new(w.onlyClient())}))
}

func TestAppClientMove(t *testing.T) {
	const edit = `"auth_session_validity": 9`
	onPools(t, map[string]func(*poolWorld){
		"never creates a client where the old one is not": func(w *poolWorld) {
			client := w.movedClient()
			w.deleteOnlyClient()
			client.planFails(generatedSecret).has("The old state had it in user pool "+w.pool, "state rm")
		},
		"lasts until its update succeeds": func(w *poolWorld) {
			client := w.movedClient()
			w.AWSTap.Inject(updateClient, 1, tap.Deny)
			_, err := client.Apply(w.Context(), client.provider, client.plan(providertest.Options{}, generatedSecret, edit), w.config(generatedSecret, edit))
			w.refusal(err).has("Access is denied")
			w.deleteOnlyClient()
			client.planFails(generatedSecret, edit).has("a move never creates one")
		},
		"needs no update, and then is over": func(w *poolWorld) {
			client := w.movedClient()
			plan := client.plan(providertest.Options{}, generatedSecret)
			equal(w.world, "the move's plan", plan.Action, providertest.NoOp)
			client.apply(plan, generatedSecret)
			w.deleteOnlyClient()
			equal(w.world, "exposed in the next client", client.converge(generatedSecret).Get("exposed"), "false")
		},
		"leaves the client exposed until the old secret is deleted": func(w *poolWorld) {
			client, own := w.movedClient(), ownSecret(w.marker(), 1)
			equal(w.world, "after the move", client.converge(generatedSecret, edit).Get("exposed"), "true")
			equal(w.world, "during the overlap", client.converge(own).Get("exposed"), "true")
			equal(w.world, "after it", client.converge(own, noOverlap).Get("exposed"), "false")
		},
		"leaves it exposed until Cognito's own rotation deletes that secret": func(w *poolWorld) {
			client, publish := w.movedClient(), []string{generatedSecret, `"publish_secret": true`}
			client.converge(publish...)
			equal(w.world, "after one rotation", client.converge(publish...).Get("exposed"), "true")
			must(w.cognito.UpdateUserPoolClient(w.Context(), &idp.UpdateUserPoolClientInput{
				UserPoolId: &w.pool, ClientId: new(w.onlyClient()), PublishSecretsInAWSSecretsManager: new(true),
			}))
			equal(w.world, "after two", client.converge(publish...).Get("exposed"), "false")
		},
	})
}
