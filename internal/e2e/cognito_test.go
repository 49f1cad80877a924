//go:build acceptance

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"

	"terraform-provider-mayfly/internal/providertest"
	"terraform-provider-mayfly/internal/sandbox/tap"
)

func TestAppClientExamplesDeliverAndRotateItsSecret(t *testing.T) {
	slow(t)
	onBoth(t, func(base *world) {
		w := base.withPool()
		w.useExample("cognito-to-ssm")
		w.plan().lacks("Warning")
		w.applySaved().has("2 added").lacks("Warning")
		w.auditsClean()
		id, first := w.onlyClient(), w.liveParameter(deliveredClientSecret)
		equal(base, "the parameter's type", w.describeParameter(deliveredClientSecret).Type, "SecureString")
		w.accepts(id, first)
		w.rotateByExample(id, first)

		// The secret reaches its age, and is rotated with no edit to the configuration.
		second, longAgo := w.liveParameter(deliveredClientSecret), time.Now().AddDate(0, 0, -91).UTC().Format(time.RFC3339)
		w.write("terraform.tfstate", regexp.MustCompile(`("changed_at": ?")[^"]+`).ReplaceAllString(w.readFile("terraform.tfstate"), "${1}"+longAgo))
		w.unsetEnv("TF_VAR_keep_previous")
		w.apply().has("is due for rotation", "0 added, 3 changed, 0 destroyed")
		differs(base, "the secret", w.liveParameter(deliveredClientSecret), second)
		w.accepts(id, second, w.liveParameter(deliveredClientSecret))

		// The client has no room now. The sink writes a new value in the same run, so the previous secret gives way.
		third := w.liveParameter(deliveredClientSecret)
		w.setEnv("TF_VAR_rotation", "2")
		w.apply().has("0 added, 3 changed, 0 destroyed")
		w.accepts(id, third, w.liveParameter(deliveredClientSecret))
		w.destroy()
		equal(base, "clients after destroy", len(w.clientIDs()), 0)
	})
}

func TestAppClientIsImportedWithAUsableBlock(t *testing.T) {
	onBoth(t, func(base *world) {
		w := base.withPool()
		w.configure("resource \"mayfly_cognito_user_pool_client\" \"it\" {\n user_pool_id = %q\n name = \"shop\"\n %s\n}", w.pool, everyClientSetting)
		w.apply()
		id := w.onlyClient()

		w.ok(os.Remove(filepath.Join(w.workspace.Dir, "terraform.tfstate")))
		which := fmt.Sprintf(`id = "%s/%s"`, w.pool, id)
		if w.isTerraform() {
			which = fmt.Sprintf("identity = { user_pool_id = %q, id = %q }", w.pool, id)
		}
		w.configure("import {\n to = mayfly_cognito_user_pool_client.it\n %s\n}", which)
		w.plan("-generate-config-out=generated.tf").has("1 to import, 0 to add, 0 to change, 0 to destroy")
		w.applySaved()
		w.output(w.readFile("generated.tf")).has("generate_secret = true", `access_token = "minutes"`)
	})
}

func TestAppClientSettings(t *testing.T) {
	onPools(t, map[string]func(*poolWorld){
		"an update keeps what it does not change, even if that changed after the refresh": func(w *poolWorld) {
			id := w.put(generatedSecret, `"callback_urls": ["https://a.example"], "default_redirect_uri": "https://a.example"`).Get("id")
			must(w.cognito.UpdateUserPoolClient(w.Context(), &idp.UpdateUserPoolClientInput{
				UserPoolId: &w.pool, ClientId: &id, CallbackURLs: []string{"https://b.example"}, EnableTokenRevocation: new(false), RefreshTokenValidity: 5,
			}))
			want := w.liveClient(id)
			equal(w.world, "what the sandbox left of an omitted setting", want.DefaultRedirectURI, nil)
			want.AuthSessionValidity = new(int32(9))
			w.AWSTap.Inject(updateClient, 2, tap.Refuse(http.StatusBadRequest, "ConcurrentModificationException", ""))
			w.put(generatedSecret, `"auth_session_validity": 9`)
			equal(w.world, "the client", toJSON(w.liveClient(id)) == toJSON(want), true)
			equal(w.world, "the refreshed validity", w.refresh().Get("refresh_token_validity"), "5")

			w.put(generatedSecret, `"callback_urls": []`)
			equal(w.world, "cleared URLs", len(w.liveClient(id).CallbackURLs), 0)
		},
		"the role that Cognito chose for analytics is no change": func(w *poolWorld) {
			analytics := `"analytics_configuration": [{"application_arn": "arn:aws:mobiletargeting:us-east-1:123456789012:apps/a"}]`
			created := w.put(analytics)
			w.output(created.Value.String()).has("AWSServiceRoleForAmazonCognitoIdp")
			equal(w.world, "the plan is empty", w.checked(w.client.Plan(w.Context(), w.config(analytics))).Value.Equal(w.refresh().Value), true)
		},
		"a deleted client leaves state": func(w *poolWorld) {
			id := w.put().Get("id")
			must(w.cognito.DeleteUserPoolClient(w.Context(), &idp.DeleteUserPoolClientInput{UserPoolId: &w.pool, ClientId: &id}))
			stale := w.client
			must(stale.Destroy(w.Context()))
			equal(w.world, "gone", w.refresh().Value.IsNull(), true)
		},
		"denied and lagging reads are not absence": func(w *poolWorld) {
			created := w.put(ownSecret(w.marker(), 1))
			for _, operation := range []string{describeClient, listClientSecrets} {
				w.AWSTap.Inject(operation, 1, tap.Deny)
				w.output(w.refresh().Warnings).has(operation, "is kept")
			}
			w.AWSTap.Inject(describeClient, 2, tap.Refuse(http.StatusBadRequest, "ResourceNotFoundException", ""))
			w.AWSTap.Inject(listClientSecrets, 2, tap.Reply(`{"ClientSecrets": [{"ClientSecretId": "older"}]}`))
			equal(w.world, "state is the same", w.refresh().Value.Equal(created.Value), true)
		},
		"an unknown provider makes no call": func(w *poolWorld) {
			id := w.put(ownSecret(w.marker(), 1)).Get("id")
			w.client.Provider = w.inProcess(fmt.Sprintf(`"profile": %q`, providertest.Unknown))
			w.AWSTap.Forget()
			equal(w.world, "the ID", w.refresh().Get("id"), id)
			equal(w.world, "the planned secret", w.checked(w.client.Plan(w.Context(), w.config(ownSecret(w.marker(), 2)))).Get("client_secret_id"), providertest.Unknown)
			w.called("", 0)
		},
	})
}

func TestAppClientSecrets(t *testing.T) {
	onPools(t, map[string]func(*poolWorld){
		"each rotation keeps one previous secret, and an unchanged pin sends none": func(w *poolWorld) {
			a, b, c, d := w.marker()+"+", w.marker(), w.marker(), w.marker()
			id := w.put(ownSecret(a, 1)).Get("id")
			w.put(ownSecret(b, 1), `"auth_session_validity": 4`)
			w.accepts(id, a)
			w.put(ownSecret(b, 2))
			w.accepts(id, a, b)
			w.put(ownSecret(c, 3))
			w.accepts(id, b, c)
			abrupt := []string{ownSecret(d, 4), `"keep_previous": false`}
			w.output(w.checked(w.client.Plan(w.Context(), w.config(abrupt...))).Warnings).has("no overlap")
			equal(w.world, "the previous secret", w.put(abrupt...).Get("previous_client_secret_id"), "<null>")
			w.accepts(id, d)
		},
		"the original secret is recognised, not added again": func(w *poolWorld) {
			a, b := w.marker(), w.marker()
			id := w.put(ownSecret(a, 1)).Get("id")
			w.put(ownSecret(b, 2))
			w.output(w.put(ownSecret(a, 3)).Warnings).has("No secret was added")
			w.accepts(id, a, b)
			w.put(ownSecret(a, 3), `"keep_previous": false`)
			w.accepts(id, a)
		},
		"a secret deleted by hand is added again, and the previous one is kept until then": func(w *poolWorld) {
			a, b := w.marker(), w.marker()
			id := w.put(ownSecret(a, 1)).Get("id")
			w.deleteByHand(id, w.put(ownSecret(b, 2)).Get("client_secret_id"))
			w.putFails(ownSecret(b, 2), `"keep_previous": false`).has("the previous one was kept")
			w.output(w.refresh().Warnings).has("secret was deleted")
			w.put(ownSecret(b, 2))
			w.accepts(id, a, b)
		},
		"someone else's secret is never deleted": func(w *poolWorld) {
			a, b := w.marker(), w.marker()
			id := w.put(ownSecret(a, 1)).Get("id")
			theirID, theirs := w.addByHand(id)
			w.output(w.refresh().Warnings).has(theirID)
			w.put(ownSecret(a, 1), `"keep_previous": false`)
			_, err := w.client.Plan(w.Context(), w.config(ownSecret(b, 2)))
			w.refusal(err).has("no room", "--client-secret-id "+theirID)
			// A plan that may not look leaves the refusal to the apply.
			w.AWSTap.Inject(listClientSecrets, 1, tap.Deny)
			w.putFails(ownSecret(b, 2), `"auth_session_validity": 9`).has("no room")
			w.called(updateClient, 0)
			w.accepts(id, a, theirs)
		},
		"publishing is sent only when it changes": func(w *poolWorld) {
			id := w.put(generatedSecret, `"publish_secret": false`).Get("id")
			first := w.readSecret(id).Get("client_secret")
			publish, unpublish := []string{generatedSecret, `"publish_secret": true`}, []string{generatedSecret, `"publish_secret": false`}
			w.output(w.checked(w.client.Plan(w.Context(), w.config(publish...))).Warnings).has("Cognito will rotate")
			arn := w.put(publish...).Get("client_secret_arn")
			published := w.readSecret(id).Get("client_secret")
			w.output(w.liveSecret(arn)).has(published)

			w.put(append(publish, `"auth_session_validity": 4`)...)
			equal(w.world, "the ARN while unset", w.put(generatedSecret, `"auth_session_validity": 5`).Get("client_secret_arn"), arn)
			w.putFails(ownSecret(w.marker(), 1)).has("Set `publish_secret = false`")
			w.accepts(id, first, published)

			w.output(w.checked(w.client.Plan(w.Context(), w.config(unpublish...))).Warnings).has("no recovery window")
			equal(w.world, "the ARN", w.put(unpublish...).Get("client_secret_arn"), "<null>")
			equal(w.world, "the published secret", w.liveSecret(arn), "")
			w.putFails(publish...).has("It has two secrets")
			w.accepts(id, first, published)
		},
		"the ephemeral resource follows the ARN": func(w *poolWorld) {
			created := w.put(generatedSecret, `"publish_secret": true`)
			arguments := fmt.Sprintf(`{"user_pool_id": %q, "client_id": %q}`, w.pool, created.Get("id"))
			w.output(w.liveSecret(created.Get("client_secret_arn"))).has(w.readSecret(created.Get("id")).Get("client_secret"))
			w.AWSTap.Inject("secretsmanager:GetSecretValue", 1, tap.Deny)
			w.openFails(w.client.Provider, "cognito_user_pool_client", "%s", arguments).has("secretsmanager:GetSecretValue")
			w.AWSTap.Inject("secretsmanager:GetSecretValue", 1, tap.Reply(fmt.Sprintf(`{"SecretString": %q}`, w.marker())))
			w.openFails(w.client.Provider, "cognito_user_pool_client", "%s", arguments).has("clientSecretValue")
		},
		"the ephemeral resource never gives an old secret in place of a newer one": func(w *poolWorld) {
			w.put(generatedSecret)
			id := w.put(ownSecret(w.marker(), 1)).Get("id")
			w.openFails(w.client.Provider, "cognito_user_pool_client", `{"user_pool_id": %q, "client_id": %q}`, w.pool, id).
				has("added after its creation", "the source of `client_secret_wo`")
			w.AWSTap.Inject(listClientSecrets, 1, tap.Deny)
			w.openFails(w.client.Provider, "cognito_user_pool_client", `{"user_pool_id": %q, "client_id": %q}`, w.pool, id).has(listClientSecrets)
		},
		"the ephemeral resource takes no hidden secret for none": func(w *poolWorld) {
			public := w.newAppClient(false)
			read := w.open(w.client.Provider, "cognito_user_pool_client", `{"user_pool_id": %q, "client_id": %q}`, public.pool, public.id)
			equal(w.world, "a public client's secret and warnings", read.Get("client_secret")+read.Warnings, "<null>")

			w.put(generatedSecret)
			id := w.put(ownSecret(w.marker(), 1), `"keep_previous": false`).Get("id")
			w.openFails(w.client.Provider, "cognito_user_pool_client", `{"user_pool_id": %q, "client_id": %q}`, w.pool, id).has("It has a secret")
			w.AWSTap.Inject(listClientSecrets, 1, tap.Refuse(http.StatusBadRequest, "InvalidParameterException", "not for this client"))
			read = w.readSecret(id)
			equal(w.world, "the secret", read.Get("client_secret"), "<null>")
			w.output(read.Warnings).has("Cannot tell", "not for this client")
		},
	})
}
