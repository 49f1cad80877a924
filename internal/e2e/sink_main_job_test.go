//go:build acceptance

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

func TestJSONSecretConfiguresAnotherProvider(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.unsetEnv("KUBE_CONFIG_PATH")
		w.putSecret("prod/cluster", toJSON(data{"host": w.KubeURL, "token": stack.Cluster.Token, "ca": stack.Cluster.Serving.Certificate}))
		w.useExample("provider-from-secret")

		w.plan().has(oneCreate)
		w.applySaved()
		w.output(string(w.kube("GET", "/api/v1/NS/configmaps", ""))).has(`"theme":"dark"`)
		w.auditsClean()
		w.destroy()
		w.output(string(w.kube("GET", "/api/v1/NS/configmaps", ""))).lacks("theme")
	})
}

func TestValuesArriveByteForByte(t *testing.T) {
	alwaysOnBoth(t, func(w *world) {
		awkward := func() string { return " " + w.marker() + "\r\n\t\"${x}\" %{y} \\ é 密 \n" }
		binary := func() string { return w.secret("\x00\xff\xfe" + w.marker()) }
		client := w.newAppClient(true)
		want := data{
			"text": w.putSecret("text", awkward()), "parameter": w.putParameter("/p", awkward()), "kms": awkward(), "cognito": client.secret,
			"binary": binary(), "kms-binary": binary(), "decomposed": w.putSecret("decomposed", "e\u0301"+w.marker()),
		}
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("binary"), SecretBinary: []byte(want["binary"])})
		w.configure(`
			ephemeral "mayfly_secretsmanager_secret_version" "s" {
			  for_each  = toset(["text", "binary", "decomposed"])
			  secret_id = each.key
			}
			ephemeral "mayfly_ssm_parameter" "p" { name = "/p" }
			ephemeral "mayfly_kms_secrets" "k" {
			  dynamic "secret" {
			    for_each = { text = %q, binary = %q }
			    content {
			      name    = secret.key
			      payload = replace(secret.value, "/(.{20})/", "$1\n  ")
			      context = { purpose = "test" }
			    }
			  }
			}
			ephemeral "mayfly_cognito_user_pool_client" "c" {
			  user_pool_id = %q
			  client_id    = %q
			}
			resource "mayfly_kubernetes_secret" "it" {
			  metadata {
			    name      = "it"
			    namespace = var.namespace
			  }
			  data_wo = {
			    text      = ephemeral.mayfly_secretsmanager_secret_version.s["text"].secret_string
			    parameter = ephemeral.mayfly_ssm_parameter.p.value
			    kms       = ephemeral.mayfly_kms_secrets.k.plaintext.text
			    cognito   = ephemeral.mayfly_cognito_user_pool_client.c.client_secret
			  }
			  binary_data_wo = {
			    binary     = ephemeral.mayfly_secretsmanager_secret_version.s["binary"].secret_base64
			    decomposed = ephemeral.mayfly_secretsmanager_secret_version.s["decomposed"].secret_base64
			    kms-binary = ephemeral.mayfly_kms_secrets.k.plaintext_base64.binary
			  }
			}`, w.encrypt(want["kms"]), w.encrypt(want["kms-binary"]), client.pool, client.id)

		w.apply().has("Terraform will alter this text", `read secret "decomposed"`)
		equal(w, "the Secret", w.kubeData("it"), want)
		w.plan().has("No changes.")
	})
}

func TestRotationAndEditsAreRepairedWithNoChangeToTheConfiguration(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		rotate := func(password string) data {
			w.putSecret("prod/shop/db", fmt.Sprintf(`{"password": %q, "port": 5432, "id": 9007199254740993, "tls": {"on": true}, "old": null}`, password))
			return data{"password": password, "port": "5432", "id": "9007199254740993", "tls": `{"on":true}`}
		}
		w.useExample("json-secret")
		want := rotate(w.marker())
		w.apply()
		equal(w, "the Secret", w.kubeData("db"), want)
		w.planIsEmpty()
		w.auditsClean()

		want = rotate(w.marker())
		w.plan().has(oneUpdate, `What differs: "password", in Secret`)
		w.applySaved()
		equal(w, "the Secret after rotation", w.kubeData("db"), want)

		w.putKubeData("db", data{"port": w.marker()})
		w.plan().has(oneUpdate, `What differs: "port", in Secret`)
		want = rotate(w.marker())
		w.applySaved()
		equal(w, "the Secret after an edit, and a rotation since the plan", w.kubeData("db"), want)

		rotate(w.marker())
		w.plan().has(oneUpdate)
		rotate(want["password"])
		w.applySaved()
		equal(w, "the Secret after a rotation that was taken back", w.kubeData("db"), want)
		w.planIsEmpty()
	})
}

func TestWaitForReadsWhatTheSameApplyMakes(t *testing.T) {
	onBoth(t, func(w *world) {
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("new")})
		w.Account.Lag()
		value := w.setValue()
		const config = `
			resource "mayfly_secretsmanager_secret_version" "new" {
			  secret_id        = "new"
			  secret_string_wo = var.value
			}
			ephemeral "mayfly_secretsmanager_secret_version" "new" {
			  secret_id = "new"
			  %s
			}
			resource "mayfly_kubernetes_secret" "it" {
			  metadata {
			    name      = "it"
			    namespace = var.namespace
			  }
			  data_wo = { key = ephemeral.mayfly_secretsmanager_secret_version.new.secret_string }
			}`
		w.configure(config, "")
		w.fails("plan").has(`Cannot read secret "new"`)

		w.configure(config, `wait_for = [mayfly_secretsmanager_secret_version.new, null, { any = 1 }]`)
		w.plan()
		w.applySaved()
		equal(w, "the Secret", w.kubeData("it"), data{"key": value})
		w.planIsEmpty()
	})
}

func TestWaitForTimestampOpensDuringApplyOnly(t *testing.T) {
	onBoth(t, func(w *world) {
		w.configure(`
			ephemeral "mayfly_lambda_invocation" "it" {
			  function_name = "echo"
			  payload       = "{}"
			  wait_for      = timestamp()
			}
			resource "mayfly_ssm_parameter" "it" {
			  name     = "/it"
			  value_wo = ephemeral.mayfly_lambda_invocation.it.result
			}`)
		w.plan()
		equal(w, "invocations during plan", len(w.AWSTap.Calls("lambda:Invoke")), 0)
		w.applySaved()
		equal(w, "invocations during apply", len(w.AWSTap.Calls("lambda:Invoke")), 1)
	})
}

func TestCommonMistakesSayWhatWhereAndHowToFixIt(t *testing.T) {
	slow(t)
	onBoth(t, func(w *world) {
		w.useExample("json-secret")
		w.fails("plan").has(`Cannot read secret "prod/shop/db" in us-east-1`, "It does not exist.", "Check the name, the region and the account", "`wait_for`")

		w.putSecret("prod/shop/db", toJSON(data{"password": w.marker()}))
		w.AWSTap.Inject("", 1, tap.Deny)
		w.fails("plan").has(`Cannot read secret "prod/shop/db" in us-east-1`, "Access is denied.", "Allow this identity secretsmanager:GetSecretValue")

		w.unsetEnv("KUBE_CONFIG_PATH")
		w.fails("plan").has(`Cannot plan Secret "`+w.Namespace+`/db" in Kubernetes`, "No cluster is configured.", "Give the provider a `kubernetes` block")

		w.unsetEnv("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
		w.fails("plan").has(`Cannot read secret "prod/shop/db" in us-east-1`, "No AWS credentials were found", "Set `profile`")

		w.unsetEnv("AWS_REGION")
		w.fails("plan").has(`Cannot read secret "prod/shop/db" in AWS`, "No region is configured.", "Set `region`")
	})
}

// The guide to ephemeral values quotes these.
func TestTheCLIsErrorsForAMisplacedEphemeralValue(t *testing.T) {
	onBoth(t, func(w *world) {
		w.write("child/main.tf", `variable "plain" {}`)
		w.configure(`
			output "it" { value = var.value }
			resource "terraform_data" "argument" { input = var.value }
			resource "terraform_data" "each" { for_each = toset([var.value]) }
			module "child" {
			  source = "./child"
			  plain  = var.value
			}`)
		guide := w.output(string(must(os.ReadFile(filepath.Join(stack.Root, "templates/guides/ephemeral-values.md.tmpl")))))
		summaries := regexp.MustCompile(`Error: (.*?) (?:with|on main)`).FindAllStringSubmatch(w.fails("plan").text, -1)
		equal(w, "errors", len(summaries), 4)
		for _, summary := range summaries {
			guide.has("| " + summary[1] + " |")
		}
	})
}
