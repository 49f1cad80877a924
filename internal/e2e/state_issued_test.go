//go:build acceptance

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/providertest"
)

// releasedCredentials is what the fixture of issued credentials describes. Each pair is the previous and the current one.
type releasedCredentials struct {
	keys                       [2]data
	secrets                    [2]string
	ownClient, generatedClient string
}

// rebuildIssued makes the fixture's key and clients without the provider, and puts its state in place.
func (w *poolWorld) rebuildIssued(folder string) (made releasedCredentials) {
	var file struct {
		Resources []struct {
			Name      string
			Instances []struct{ Attributes map[string]json.RawMessage }
		}
	}
	w.ok(json.Unmarshal([]byte(fixture(folder, "terraform.tfstate")), &file))
	written := data{}
	for _, resource := range file.Resources {
		for name, value := range resource.Instances[0].Attributes {
			written[resource.Name+"."+name] = strings.Trim(string(value), `"`)
		}
	}

	w.createShopUser()
	made.keys, made.secrets = [2]data{w.createShopKey(), w.createShopKey()}, [2]string{w.marker(), w.setValue()}
	w.createSecret(secretsmanager.CreateSecretInput{
		Name: new("shared"), SecretString: new(toJSON(made.keys[1])), ClientRequestToken: new(written["it.version_id"]),
	})
	create := func(input idp.CreateUserPoolClientInput) string {
		input.UserPoolId = &w.pool
		return *must(w.cognito.CreateUserPoolClient(w.Context(), &input)).UserPoolClient.ClientId
	}
	made.generatedClient = create(idp.CreateUserPoolClientInput{ClientName: new("generated"), GenerateSecret: true})
	made.ownClient = create(idp.CreateUserPoolClientInput{ClientName: new("own"), ClientSecret: &made.secrets[0]})
	must(w.cognito.AddUserPoolClientSecret(w.Context(), &idp.AddUserPoolClientSecretInput{
		UserPoolId: &w.pool, ClientId: &made.ownClient, ClientSecret: &made.secrets[1],
	}))
	listed := must(w.cognito.ListUserPoolClientSecrets(w.Context(), &idp.ListUserPoolClientSecretsInput{UserPoolId: &w.pool, ClientId: &made.ownClient}))
	secretIDs := []string{*listed.ClientSecrets[0].ClientSecretId, *listed.ClientSecrets[1].ClientSecretId}
	slices.Sort(secretIDs) // They end in their time.

	var swaps []string
	if folder == "v3-issued" {
		swaps = w.rebuildMarkAndProvider(written, made.secrets[1])
	}
	w.configure("%s", fixture(folder, "main.tf"))
	w.putState(folder, append(swaps,
		written["it.previous_id"], made.keys[0][keyIDMember], written["it.id"], made.keys[1][keyIDMember],
		written["own.previous_client_secret_id"], secretIDs[0], written["own.client_secret_id"], secretIDs[1],
		written["own.id"], made.ownClient, written["generated.id"], made.generatedClient, written["own.user_pool_id"], w.pool,
	))
	return made
}

// rebuildMarkAndProvider adds what d698f75 made besides: the key's mark on its secret, and an identity provider.
func (w *poolWorld) rebuildMarkAndProvider(written data, secret string) (swaps []string) {
	must(w.secretsManager().UpdateSecretVersionStage(w.Context(), &secretsmanager.UpdateSecretVersionStageInput{
		SecretId: new("shared"), MoveToVersionId: new(written["it.version_id"]), VersionStage: new("MAYFLY_KEY:shop:e9836521:KTHHO7OJDEJBX5NPYKMG6AWAUH"),
	}))
	w.makeProvider("Google", "Google", data{"client_id": "shop", "authorize_scopes": "email", "client_secret": secret})
	_, created, _ := strings.Cut(written["google.owner"], " ")
	return []string{created, fmt.Sprint(w.liveProvider("Google").CreationDate.Round(time.Millisecond).UnixMilli())}
}

func TestReleasedStateOfIssuedCredentialsPlansCleanRotatesAndDestroys(t *testing.T) {
	slow(t)
	t.Parallel()
	for folder, changes := range map[string]string{"v2-issued": "2 changed", "v3-issued": "3 changed"} {
		t.Run(folder, func(t *testing.T) { onBoth(t, releasedCredentialsWork(folder, changes)) })
	}
}

func releasedCredentialsWork(folder, changes string) func(*world) {
	return func(world *world) {
		w := world.withPool()
		made := w.rebuildIssued(folder)
		w.planIsEmpty()

		// The released state is the key's holder, even if it has made no mark.
		guest := (&keyWorld{world: world}).block()
		guest.applies("", providertest.Create)
		guest.destroys().has("The access key was kept")

		third := w.setValue()
		w.setEnv("TF_VAR_rotation", "3")
		w.apply().has("0 added, " + changes + ", 0 destroyed")
		equal(world, "the keys", w.shopKeys(), []string{made.keys[1][keyIDMember], w.sharedMembers()[keyIDMember]})
		equal(world, "the secrets that work", w.working(made.ownClient, made.secrets[0], made.secrets[1], third), []string{made.secrets[1], third})

		w.destroy().lacks("was kept")
		equal(world, "keys and clients after destroy", len(w.shopKeys())+len(w.clientIDs()), 0)
	}
}

func TestRotateAfterOnAReleasedAccessKeyActsFromTheNextPlan(t *testing.T) {
	slow(t)
	w := alone(t).withPool()
	inUse := w.rebuildIssued("v2-issued").keys[1][keyIDMember]
	for _, c := range []struct {
		duration string
		rotates  bool
	}{{"90d", false}, {"90d", false}, {"1ms", false}, {"1ms", true}} {
		w.configure("%s", strings.Replace(fixture("v2-issued", "main.tf"), `secret_id = "shared"`, "secret_id = \"shared\"\nrotate_after = "+toJSON(c.duration), 1))
		w.apply()
		equal(w.world, "the key has been rotated", w.sharedMembers()[keyIDMember] != inUse, c.rotates)
	}
	equal(w.world, "the previous key", w.attribute("previous_id"), inUse)
}
