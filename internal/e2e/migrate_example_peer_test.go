//go:build acceptance && peer

package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"terraform-provider-mayfly/internal/sandbox/leakscan"
	"terraform-provider-mayfly/internal/tool/audit"
	"terraform-provider-mayfly/internal/tool/inventory"
	"terraform-provider-mayfly/internal/tool/migrate"
)

// applyLegacyStack applies examples/migration/before. While its secrets are in
// state, commands must go through piped: run and apply would report them as leaks.
func (w *world) applyLegacyStack() {
	w.Helper()
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	w.putSecret("prod/shop/payments", toJSON(data{"api_key": "m" + rand.Text(), "webhook_token": "m" + rand.Text()}))
	w.putParameter("/prod/shop/google-secret", "m"+rand.Text())
	w.copyExample("before")
	w.output(w.piped("apply", "-auto-approve")).has("16 added")
}

func (w *world) legacyPool() string {
	input := &cognitoidentityprovider.ListUserPoolsInput{MaxResults: new(int32(1))}
	return *must(cognitoidentityprovider.NewFromConfig(w.Direct).ListUserPools(w.Context(), input)).UserPools[0].Id
}

// legacySecrets reads each of the stack's secrets from where its applications would.
func (w *world) legacySecrets() data {
	w.Helper()
	var db struct{ Password string }
	w.ok(json.Unmarshal([]byte(w.liveSecret("prod/shop/db")), &db))
	var deployment struct {
		Spec struct {
			Template struct {
				Spec struct {
					Containers []struct {
						Env []struct {
							ValueFrom struct{ SecretKeyRef struct{ Name, Key string } }
						}
					}
				}
			}
		}
	}
	w.ok(json.Unmarshal(w.kube("GET", "/apis/apps/v1/NS/deployments/shop", ""), &deployment))
	webhook := deployment.Spec.Template.Spec.Containers[0].Env[0].ValueFrom.SecretKeyRef
	secrets := data{
		"the database's password": db.Password,
		"the connection string":   w.liveParameter("/prod/shop/db-url"),
		"the payments key":        w.kubeData("shop")["PAYMENTS_API_KEY"],
		"the webhook's token":     w.kubeData(webhook.Name)[webhook.Key],
		"the pods' password":      w.kubeData("shop")["DB_PASSWORD"],
		"the client's secret":     w.liveParameter("/prod/shop/cognito-client-secret"),
		"Google's secret":         w.Account.ProviderDetails(w.legacyPool(), "Google")["client_secret"],
		"the IAM key":             w.kubeData("mailer")["AWS_SECRET_ACCESS_KEY"],
		"the TLS key":             w.kubeData("signing")["key"],
	}
	for name, value := range secrets {
		differs(w, name, value, "")
	}
	return secrets
}

// holdersOf searches the raw state with none of the audit's code, and returns
// "address attribute" for each top-level attribute or output that holds the value.
func (w *world) holdersOf(value string) []string {
	var state struct {
		Outputs   map[string]json.RawMessage
		Resources []struct {
			Module, Mode, Type, Name string
			Instances                []struct {
				Attributes map[string]json.RawMessage
				Private    []byte
			}
		}
	}
	raw := w.readFile("terraform.tfstate")
	w.ok(json.Unmarshal([]byte(raw), &state))
	parts := leakscan.Places{}
	for name, output := range state.Outputs {
		parts["output."+name+" value"] = output
	}
	for _, r := range state.Resources {
		address := strings.TrimPrefix(strings.Replace(fmt.Sprintf("%s.%s.%s.%s", r.Module, r.Mode, r.Type, r.Name), ".managed.", ".", 1), ".")
		parts[address+" (private)"] = r.Instances[0].Private
		for name, attribute := range r.Instances[0].Attributes {
			parts[address+" "+name] = attribute
		}
	}
	// What is left once the parts are taken out must not hold the value either.
	holders := map[string]bool{}
	for _, found := range parts.Search(value) {
		holders[found.Place] = true
		raw = strings.ReplaceAll(raw, string(parts[found.Place]), "")
	}
	equal(w, "occurrences outside the attributes and outputs", leakscan.Places{"the rest": []byte(raw)}.Search(value), nil)
	return slices.Sorted(maps.Keys(holders))
}

func TestPeerAuditFindsEverySecretOfALegacyStack(t *testing.T) {
	onBoth(t, func(w *world) {
		w.applyLegacyStack()
		state := w.readFile("terraform.tfstate")
		found := places(w.audit(state))
		equal(w, "findings", found, []string{
			"aws_cognito_identity_provider.google provider_details.client_secret < data.aws_ssm_parameter.google.value",
			"aws_cognito_user_pool_client.backend client_secret",
			"aws_secretsmanager_secret_version.db secret_string < random_password.db.result",
			"aws_ssm_parameter.client_secret value < aws_cognito_user_pool_client.backend.client_secret",
			"aws_ssm_parameter.db_url value < random_password.db.result",
			"data.aws_secretsmanager_secret_version.payments secret_string",
			"data.aws_ssm_parameter.google value",
			"helm_release.shop metadata.values < random_password.db.result",
			"helm_release.shop set[0].value < random_password.db.result",
			"helm_release.shop set_sensitive[0].value < data.aws_secretsmanager_secret_version.payments.secret_string",
			"kubernetes_secret_v1.shop data.DB_PASSWORD < random_password.db.result",
			"kubernetes_secret_v1.shop data.PAYMENTS_API_KEY < data.aws_secretsmanager_secret_version.payments.secret_string",
			"kubernetes_secret_v1.shop data.WEBHOOK_TOKEN < data.aws_secretsmanager_secret_version.payments.secret_string",
			"kubernetes_secret_v1.signing data.key < tls_private_key.signing.private_key_pem",
			"module.mailer.aws_iam_access_key.mailer secret",
			"module.mailer.aws_iam_access_key.mailer ses_smtp_password_v4",
			"module.mailer.kubernetes_secret_v1.mailer data.AWS_ACCESS_KEY_ID",
			"module.mailer.kubernetes_secret_v1.mailer data.AWS_SECRET_ACCESS_KEY < module.mailer.aws_iam_access_key.mailer.secret",
			"output.db_url value < random_password.db.result",
			"random_password.db bcrypt_hash",
			"random_password.db result",
			"tls_private_key.signing private_key_openssh",
			"tls_private_key.signing private_key_pem",
			"tls_private_key.signing private_key_pem_pkcs8",
		})

		// Older releases wrote no marks.
		unmarked := strings.ReplaceAll(state, `"sensitive_attributes"`, `"ignored"`)
		differs(w, "the state", unmarked, state)
		equal(w, "findings without marks", places(w.audit(unmarked)), found)

		printed := w.auditWithBinary(audit.Found, state).text + w.auditWithBinary(audit.Found, state, "-json").text
		for name, value := range w.legacySecrets() {
			holders := w.holdersOf(value)
			differs(w, "the number of places that hold "+name, len(holders), 0)
			for _, holder := range holders {
				isReported := func(place string) bool {
					inside, ok := strings.CutPrefix(place+" ", holder)
					return ok && strings.IndexAny(inside, " .[") == 0
				}
				equal(w, holder+" holds "+name+", and is reported", slices.ContainsFunc(found, isReported), true)
			}
			equal(w, name+" in the audit's output", leakscan.Places{"output": []byte(printed)}.Search(value), nil)
		}
	})
}

// legacyObjects gives what would change if one of the stack's objects were made
// anew, or written to without need.
func (w *world) legacyObjects() data {
	w.Helper()
	objects := data{
		"the database's secret": *must(w.secretsManager().GetSecretValue(w.Context(), &secretsmanager.GetSecretValueInput{SecretId: new("prod/shop/db")})).VersionId,
		"the app client":        w.piped("output", "-raw", "client_id"),
		"the identity provider's writes": fmt.Sprint(len(w.AWSTap.Calls("cognito-idp:CreateIdentityProvider")),
			len(w.AWSTap.Calls("cognito-idp:UpdateIdentityProvider"))),
		"the public key": w.piped("output", "-raw", "public_key"),
	}
	for _, name := range []string{"/prod/shop/db-url", "/prod/shop/cognito-client-secret"} {
		parameter := w.describeParameter(name)
		objects[name] = fmt.Sprint(parameter.Version, parameter.LastModifiedDate)
		input := &ssm.ListTagsForResourceInput{ResourceType: "Parameter", ResourceId: &name}
		for _, tag := range must(w.ssm().ListTagsForResource(w.Context(), input)).TagList {
			if *tag.Key == "team" {
				objects[name+"'s default tag"] = *tag.Value
			}
		}
		equal(w, "the default tag of "+name, objects[name+"'s default tag"], "shop")
	}
	for _, name := range []string{"shop", "signing", "mailer"} {
		objects["the Secret "+name] = string(w.kubeSecret(name).UID)
	}
	return objects
}

func (w *world) edit(file, old, replacement string) {
	w.Helper()
	w.output(w.readFile(file)).has(w.output(old).text)
	w.write(file, strings.Replace(w.readFile(file), old, replacement, 1))
}

func (w *world) copyExample(name string) {
	w.ok(w.workspace.Copy(filepath.Join(stack.Root, "examples/migration", name)))
}

// The guide's table has these steps and counts.
func TestPeerLegacyStackMigratesToZeroByTheGuide(t *testing.T) {
	onBoth(t, func(w *world) {
		w.applyLegacyStack()
		secrets, objects := w.legacySecrets(), w.legacyObjects()
		listed := w.migrate(migrate.Stepped).has("the set of helm_release", "the set_sensitive of helm_release", "a root module's output")
		equal(w, "values in what migrate printed", leakscan.Places{"output": []byte(listed.text)}.Search(slices.Collect(maps.Values(secrets))...), nil)
		w.copyExample("by-hand")

		withState, state := w.migrate(migrate.Stepped).has(" 0 left."), filepath.Join(w.workspace.Dir, "terraform.tfstate")
		w.ok(os.Rename(state, state+".aside"))
		equal(w, "the change without a state", w.migrate(migrate.Stepped).text, withState.text)
		w.ok(os.Rename(state+".aside", state))

		w.migrateAndApply().has("3 added")
		w.piped("fmt", "-check", "-diff", "-recursive")
		equal(w, "the live values", w.legacySecrets(), secrets)
		equal(w, "the objects", w.legacyObjects(), objects)
		equal(w, "findings", w.findings(), nil)
		w.migrate(migrate.NothingToDo).has("0 moved, 0 left.")
		exposed := w.subcommand(inventory.Command, inventory.Late, "", "-fail-exposed", "terraform.tfstate").has("11 written", "11 exposed")
		equal(w, "values that are marked", strings.Count(exposed.text, "EXPOSED"), 11)

		// With the backup gone, nothing on disk holds a secret.
		w.auditWithBinary(audit.Found, "", "terraform.tfstate.backup")
		w.ok(os.Remove(state + ".backup"))
		for _, value := range secrets {
			w.secret(value)
		}
		w.planIsEmpty()
		w.rotateLegacyStack()
		rotated := w.legacySecrets()
		for name, value := range rotated {
			differs(w, name, w.secret(value), secrets[name])
		}
		equal(w, "the pods' password", rotated["the pods' password"], rotated["the database's password"])
		w.output(rotated["the connection string"]).has(rotated["the database's password"])
		equal(w, "the access key signs", w.signsAs("shop-mailer", w.kubeData("mailer")), true)
		w.planIsEmpty()
		w.auditsClean()

		written := w.subcommand(inventory.Command, inventory.InTime, "", "-fail-exposed", "-max-age", "90d", "terraform.tfstate")
		written.has("prod/shop/db", "/prod/shop/db-url", w.Namespace+"/shop: DB_PASSWORD, PAYMENTS_API_KEY", "module.mailer.mayfly_iam_access_key.mailer").
			has("from ephemeral.random_password.db", time.Now().UTC().Format("2006-01"), " 0 exposed")
		equal(w, "values in the inventory", leakscan.Places{"output": []byte(written.text)}.Search(slices.Collect(maps.Values(rotated))...), nil)
		w.subcommand(inventory.Command, inventory.Late, "", "-max-age", "1s", "terraform.tfstate").has("TOO OLD")
	})
}

// rotateLegacyStack does what the guide's table says for each sort of value.
func (w *world) rotateLegacyStack() {
	w.Helper()
	w.edit("database.tf", "data_wo_revision = 1", "data_wo_revision = 2")
	w.edit("tls.tf", "data_wo_revision = 1", "data_wo_revision = 2")
	w.edit("modules/mailer/main.tf", "keep_existing = true", "rotation = 2\nkeep_previous = false")
	w.setValue()
	w.write("client.tf", `variable "value" { ephemeral = true }`)
	w.edit("login.tf", "generate_secret = true", "client_secret_wo = var.value\nclient_secret_wo_version = 1\nkeep_previous = false")
	w.edit("login.tf", "ephemeral.mayfly_cognito_user_pool_client.backend.client_secret", "var.value")
	before, reader, _ := strings.Cut(w.readFile("login.tf"), `ephemeral "mayfly_cognito_user_pool_client"`)
	_, after, _ := strings.Cut(reader, "}")
	w.write("login.tf", before+after)
	w.putSecret("prod/shop/payments", toJSON(data{"api_key": w.marker(), "webhook_token": w.marker()}))
	w.putParameter("/prod/shop/google-secret", w.marker())
	w.apply()
}
