//go:build acceptance && peer

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const peerPool = `resource "aws_cognito_user_pool" "it" { name = "shop" }` + "\n"

func TestPeerPoolGetsOurClientAndATokenInOneApply(t *testing.T) {
	onBoth(t, func(w *world) {
		w.useExample("cognito-to-ssm")
		_, example, _ := strings.Cut(w.readFile("main.tf"), "}\n")
		w.write("main.tf", peerPool+strings.ReplaceAll(example, "var.user_pool_id", "aws_cognito_user_pool.it.id")+fmt.Sprintf(`
			ephemeral "mayfly_ssm_parameter" "delivered" {
			  name = "${mayfly_ssm_parameter.client_secret.name}:${mayfly_ssm_parameter.client_secret.version}"
			}
			ephemeral "mayfly_cognito_client_token" "shop" {
			  token_url     = "%s/oauth2/token"
			  client_id     = mayfly_cognito_user_pool_client.shop.id
			  client_secret = ephemeral.mayfly_ssm_parameter.delivered.value
			}
			resource "mayfly_ssm_parameter" "token" {
			  name             = "/token"
			  value_wo         = ephemeral.mayfly_cognito_client_token.shop.access_token
			  value_wo_version = 1
			}`, w.AWSURL))
		w.apply().has("4 added")
		equal(w, "the parameter's type", w.describeParameter(deliveredClientSecret).Type, "SecureString")
		equal(w, "the token is one that Cognito issued", slices.Contains(w.Account.Issued(), w.liveParameter("/token")), true)
		w.planIsEmpty()
	})
}

// sentSettings returns the bodies of an operation's requests, by the name of
// the client or provider in this pool, with the members of each list sorted.
func (w *poolWorld) sentSettings(operation string) map[string]map[string]string {
	sent := map[string]map[string]string{}
	for _, call := range w.AWSTap.Calls(operation) {
		var body map[string]json.RawMessage
		w.ok(json.Unmarshal(call.Body, &body))
		settings := map[string]string{}
		for name, value := range body {
			var list []string
			var object map[string]json.RawMessage
			if settings[name] = string(value); json.Unmarshal(value, &list) == nil {
				settings[name] = strings.Join(slices.Sorted(slices.Values(list)), " ")
			} else if json.Unmarshal(value, &object) == nil {
				settings[name] = toJSON(object)
			}
		}
		if settings["UserPoolId"] != toJSON(w.pool) {
			continue
		}
		sent[strings.Trim(settings["ClientName"]+settings["ProviderName"], `"`)] = settings
		delete(settings, "ClientName")
		delete(settings, "ClientId")
		delete(settings, "UserPoolId")
	}
	return sent
}

func TestPeerAppClientSendsTheSameSettings(t *testing.T) {
	onBoth(t, func(base *world) {
		w := base.withPool()
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		// The peer puts its secret in state, so these commands go unsearched.
		run := func(args ...string) output {
			text, err := w.workspace.Run(w.Context(), args...)
			w.ok(err)
			return w.output(text)
		}
		declare := func(suffix string) {
			config := ""
			for _, prefix := range []string{"aws", "mayfly"} {
				for name, settings := range map[string]string{"minimal": "", "full": everyClientSetting} {
					config += fmt.Sprintf("resource \"%s_cognito_user_pool_client\" %q {\n user_pool_id = %q\n name = \"%[1]s-%[2]s%[4]s\"\n %s\n}\n", prefix, name, w.pool, suffix, settings)
				}
			}
			w.configure("%s", config)
		}
		declare("")
		w.init()
		run("apply", "-auto-approve").has("4 added")
		sent := w.sentSettings(createClient)
		equal(base, "members of the full request", len(sent["aws-full"]), 21)
		equal(base, "the minimal create", sent["mayfly-minimal"], sent["aws-minimal"])
		equal(base, "the full create", sent["mayfly-full"], sent["aws-full"])
		run("plan").has("No changes.")

		declare("-renamed")
		run("apply", "-auto-approve").has("4 changed")
		sent = w.sentSettings(updateClient)
		equal(base, "the full update", sent["mayfly-full-renamed"], sent["aws-full-renamed"])
		// The two spell "nothing" differently in an update, so compare what it leaves.
		live := map[string]string{}
		for _, id := range w.clientIDs() {
			client := w.liveClient(id)
			name := *client.ClientName
			client.ClientId, client.ClientName, client.ClientSecret = nil, nil, nil
			live[name] = toJSON(client)
		}
		equal(base, "the minimal client", live["mayfly-minimal-renamed"], live["aws-minimal-renamed"])
		run("plan").has("No changes.")
	})
}

func TestPeerAppClientMovesAndShedsItsSecret(t *testing.T) {
	onBoth(t, func(base *world) {
		w := base.withPool()
		w.useExample("cognito-to-ssm")
		example := w.readFile("main.tf")
		others := func(prefix string) string {
			return fmt.Sprintf(`
				resource "%[1]s_cognito_user_pool_client" "public" {
				  user_pool_id = %[2]q
				  name         = "public"
				}
				resource "%[1]s_cognito_user_pool_client" "full" {
				  user_pool_id = %[2]q
				  name         = "full"
				  %[3]s
				}`, prefix, w.newAppClient(false).pool, everyClientSetting)
		}
		peers := others("aws")
		w.write("others.tf", peers)
		w.write("main.tf", strings.NewReplacer(`resource "mayfly_cognito`, `resource "aws_cognito`, "= mayfly_cognito", "= aws_cognito").Replace(example))
		w.init()
		// The peer puts its secret in state, so the search starts after the move.
		must(w.workspace.Run(w.Context(), "apply", "-auto-approve"))
		id, secret := w.onlyClient(), w.liveParameter(deliveredClientSecret)
		w.output(w.readFile("terraform.tfstate")).has(secret)

		moves := ""
		for _, name := range []string{"shop", "public", "full"} {
			moves += fmt.Sprintf("moved {\n from = aws_cognito_user_pool_client.%s\n to = mayfly_cognito_user_pool_client.%[1]s\n}\n", name)
		}
		w.write("main.tf", example)
		w.write("others.tf", moves+strings.ReplaceAll(peers, `"aws_cognito`, `"mayfly_cognito`))
		w.ok(os.Remove(filepath.Join(w.workspace.Dir, logFile)))
		w.AWSTap.Forget()
		w.output(must(w.workspace.Run(w.Context(), "apply", "-auto-approve"))).has("has moved to", "0 added, 0 changed, 0 destroyed").lacks("Warning")
		w.called(updateClient, 0)
		w.accepts(id, secret)

		w.output(w.readFile("terraform.tfstate.backup")).has(secret)
		w.ok(os.Remove(filepath.Join(w.workspace.Dir, "terraform.tfstate.backup")))
		w.planIsEmpty()
		w.rotateByExample(id, secret)
	})
}

func TestPeerCognitoArgumentsAreAllOurs(t *testing.T) {
	w := alone(t)
	ourSchema, peerSchema := w.bothSchemas()
	peer, ours := peerSchema.Resources["aws_cognito_user_pool_client"].Block, ourSchema.Resources["mayfly_cognito_user_pool_client"].Block
	delete(peer.Attributes, "client_secret")
	equal(w, "the peer's attributes", len(peer.Attributes), 22)
	for name, theirs := range peer.Attributes {
		equal(w, name, toJSON(ours.Attributes[name]), toJSON(theirs))
	}
	equal(w, "the blocks", slices.Sorted(maps.Keys(ours.Blocks)), slices.Sorted(maps.Keys(peer.Blocks)))
	equal(w, "what is in them", toJSON(ours.Blocks), toJSON(peer.Blocks))

	theirs, taken := peerSchema.Resources["aws_cognito_identity_provider"].Block.types(), ourSchema.Resources[identityProviderType].Block.types()
	equal(w, "the identity provider's attributes", len(theirs), 8)
	for name, kind := range theirs {
		equal(w, name, taken[name], kind)
	}
}
