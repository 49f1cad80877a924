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
	w.output(w.piped("apply", "-auto-approve")).has("17 added")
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
		"the TLS key":             w.kubeData("tls")["tls.key"],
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
			`kubernetes_secret_v1.tls data["tls.key"] < tls_private_key.shop.private_key_pem`,
			"module.mailer.aws_iam_access_key.mailer secret",
			"module.mailer.aws_iam_access_key.mailer ses_smtp_password_v4",
			"module.mailer.kubernetes_secret_v1.mailer data.AWS_ACCESS_KEY_ID",
			"module.mailer.kubernetes_secret_v1.mailer data.AWS_SECRET_ACCESS_KEY < module.mailer.aws_iam_access_key.mailer.secret",
			"output.db_url value < random_password.db.result",
			"random_password.db bcrypt_hash",
			"random_password.db result",
			"tls_private_key.shop private_key_openssh",
			"tls_private_key.shop private_key_pem",
			"tls_private_key.shop private_key_pem_pkcs8",
			"tls_self_signed_cert.shop private_key_pem < tls_private_key.shop.private_key_pem",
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
		"the certificate": w.kubeData("tls")["tls.crt"],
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
	for _, name := range []string{"shop", "tls", "mailer"} {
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
		secrets, objects, firstState := w.legacySecrets(), w.legacyObjects(), w.readFile("terraform.tfstate")
		unchanged := func(findings int) {
			w.Helper()
			equal(w, "the live values", w.legacySecrets(), secrets)
			equal(w, "the objects", w.legacyObjects(), objects)
			equal(w, "the number of findings", len(w.audit(w.readFile("terraform.tfstate"))), findings)
		}

		listed := w.migrate(migrate.Stepped)
		listed.has("helm_release.shop uses it in set,", "helm_release.shop uses it in set_sensitive", "output.db_url is a root output")
		for name, value := range secrets {
			equal(w, name+" in what migrate printed", leakscan.Places{"output": []byte(listed.text)}.Search(value), nil)
		}
		w.copyExample("by-hand")

		w.migrateAndApply().has("4 added").has("0 destroyed")
		unchanged(8)
		w.migrateAndApply().has("0 added").has("2 destroyed").lacks("A new access key will be issued")
		unchanged(4)
		w.migrate(migrate.NothingToDo).has("tls_private_key.shop (tls.tf:1)", "tls_self_signed_cert.shop (tls.tf:6)")
		for _, found := range w.audit(w.readFile("terraform.tfstate")) {
			equal(w, found.Address+" is the key or its certificate", strings.HasPrefix(found.Address, "tls_"), true)
		}
		w.output(w.piped("plan")).has("No changes.").lacks("Warning")
		w.missedStepFails(firstState)
		unchanged(4)

		w.copyExample("certificate/1-store")
		w.output(w.piped("apply", "-auto-approve")).has("2 added, 0 changed, 0 destroyed")
		w.copyExample("certificate/2-read")
		w.output(w.piped("apply", "-auto-approve")).has("0 added, 0 changed, 1 destroyed")
		unchanged(0)

		// The backup still holds the TLS key. With it gone, nothing on disk holds a secret.
		w.auditWithBinary(audit.Found, "", "terraform.tfstate.backup")
		w.ok(os.Remove(filepath.Join(w.workspace.Dir, "terraform.tfstate.backup")))
		for _, value := range secrets {
			w.secret(value)
		}
		w.edit("database.tf", "data_wo_revision = 1", "data_wo_revision = 2")
		w.apply()
		rotated := w.legacySecrets()
		password := w.secret(rotated["the database's password"])
		differs(w, "the password", password, secrets["the database's password"])
		equal(w, "the pods' password", rotated["the pods' password"], password)
		w.output(rotated["the connection string"]).has(password)
		equal(w, "the access key signs", w.signsAs("shop-mailer", w.kubeData("mailer")), true)
		w.planIsEmpty()
		w.auditsClean()

		written := w.subcommand(inventory.Command, inventory.InTime, "", "-max-age", "90d", "terraform.tfstate")
		written.has("prod/shop/db", "/prod/shop/db-url", w.Namespace+"/shop: DB_PASSWORD, PAYMENTS_API_KEY", "module.mailer.mayfly_iam_access_key.mailer").
			has("from ephemeral.random_password.db", time.Now().UTC().Format("2006-01"))
		equal(w, "values in the inventory", leakscan.Places{"output": []byte(written.text)}.Search(slices.Collect(maps.Values(rotated))...), nil)
		w.subcommand(inventory.Command, inventory.Late, "", "-max-age", "1s", "terraform.tfstate").has("TOO OLD")
	})
}
