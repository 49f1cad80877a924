//go:build acceptance

package e2e

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/echoprovider"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"terraform-provider-mayfly/internal/provider"
	"terraform-provider-mayfly/internal/sandbox"
)

// echoed opens ephemeral resources through terraform-plugin-testing, and checks
// what echoprovider copies to state. Each block is named "it".
func echoed(t *testing.T, arrange func(*world) (blocks map[string]string, want map[string]map[string]knownvalue.Check)) {
	t.Helper()
	for cli, host := range map[string]string{"terraform": "registry.terraform.io", "tofu": "registry.opentofu.org"} {
		t.Run(cli, func(t *testing.T) {
			w := newWorld(t, "")
			for name, value := range w.Environment() {
				t.Setenv(name, value)
			}
			t.Setenv("TF_ACC_TERRAFORM_PATH", stack.Tool("env", cli))
			t.Setenv("TF_ACC_PROVIDER_HOST", host)
			t.Setenv("TF_ACC_PROVIDER_NAMESPACE", "hashicorp")

			blocks, want := arrange(w)
			config, all := "", ""
			var checks []statecheck.StateCheck
			for name, body := range blocks {
				config += fmt.Sprintf("ephemeral \"mayfly_%s\" \"it\" {\n%s\n}\n", name, body)
				all += fmt.Sprintf("%s = ephemeral.mayfly_%[1]s.it\n", name)
				checks = append(checks, statecheck.ExpectKnownValue("echo.it", tfjsonpath.New("data").AtMapKey(name), knownvalue.ObjectPartial(want[name])))
			}
			resource.UnitTest(t, resource.TestCase{
				ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
					"mayfly": providerserver.NewProtocol6WithError(provider.Mayfly{}),
					"echo":   echoprovider.NewProviderServer(),
				},
				Steps: []resource.TestStep{{
					Config:            fmt.Sprintf("%sprovider \"echo\" {\n data = {\n%s}\n}\nresource \"echo\" \"it\" {}", config, all),
					ConfigStateChecks: checks,
					// OpenTofu lists each open among the changes in its JSON plan.
					ExpectNonEmptyPlan: cli == "tofu",
				}},
			})
		})
	}
}

type attributes = map[string]knownvalue.Check

var (
	is        = knownvalue.StringExact
	null      = knownvalue.Null()
	timestamp = matching(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$`)
)

func matching(pattern string) knownvalue.Check {
	return knownvalue.StringRegexp(regexp.MustCompile(pattern))
}

func TestSourcesGiveTheirAttributes(t *testing.T) {
	echoed(t, func(w *world) (map[string]string, map[string]attributes) {
		arn := w.createSecret(secretsmanager.CreateSecretInput{Name: new("db"), SecretString: new("one")})
		w.putSecret("db", "two")
		w.putParameter("/key", "one")
		w.putParameter("/key", "two")
		w.kube("POST", "/api/v1/NS/secrets", `{"metadata": {"name": "db"}, "data": {"text": "b25l", "blob": "/wA="}}`)
		w.kube("POST", "/api/v1/NS/serviceaccounts", `{"metadata": {"name": "robot"}}`)
		client := w.newAppClient(true)

		return map[string]string{
				"secretsmanager_secret_version":  "secret_id = \"db\"\n version_stage = \"AWSPREVIOUS\"",
				"secretsmanager_random_password": "password_length = 12\n exclude_punctuation = true\n exclude_uppercase = true\n exclude_characters = \"abc\"",
				"ssm_parameter":                  `name = "/key:1"`,
				"kms_secrets":                    fmt.Sprintf("secret {\n name = \"a\"\n payload = %q\n context = { purpose = \"test\" }\n}", w.encrypt("one")),
				"lambda_invocation":              "function_name = \"echo\"\n payload = \"[1]\"\n qualifier = \"7\"\n log_type = \"Tail\"",
				"cognito_user_pool_client":       fmt.Sprintf("user_pool_id = %q\n client_id = %q", client.pool, client.id),
				"cognito_client_token":           fmt.Sprintf("token_url = \"%s/oauth2/token\"\n client_id = %q\n client_secret = %q", w.AWSURL, client.id, client.secret),
				"cognito_identity_openid_token_for_developer_identity": fmt.Sprintf("identity_pool_id = %q\n logins = { \"login.shop\" = \"user-1\" }", w.newIdentityPool()),
				"eks_cluster_auth":              `name = "shop"`,
				"sts_credentials":               "",
				"sts_web_identity_token":        "audience = [\"a\"]\n signing_algorithm = \"ES384\"\n duration_seconds = 60",
				"ecrpublic_authorization_token": "",
				"kubernetes_secret":             fmt.Sprintf("name = \"db\"\n namespace = %q", w.Namespace),
				"kubernetes_token_request":      fmt.Sprintf("metadata {\n name = \"robot\"\n namespace = %q\n}\n spec { audiences = [\"vault\"] }", w.Namespace),
				"encode":                        "format = \"dotenv\"\n values = { B = \"two words\", A = 1 }",
			}, map[string]attributes{
				"secretsmanager_secret_version": {
					"arn": is(arn), "name": is("db"), "region": is(sandbox.Region), "exists": knownvalue.Bool(true), "created_date": timestamp,
					"secret_string": is("one"), "secret_binary": null, "secret_base64": is("b25l"), "version_id": matching(`^[\w-]{32,64}$`),
					"version_stages": knownvalue.ListExact([]knownvalue.Check{is("AWSPREVIOUS")}),
				},
				"secretsmanager_random_password": {"random_password": matching(`^[d-z0-9]{12}$`)},
				"ssm_parameter": {
					"name": is("/key:1"), "arn": matching(`:parameter/key$`), "type": is("SecureString"), "value": is("one"), "value_base64": is("b25l"),
					"version": knownvalue.Int64Exact(1), "with_decryption": knownvalue.Bool(true),
				},
				"kms_secrets": {"plaintext": knownvalue.MapExact(attributes{"a": is("one")}), "plaintext_base64": knownvalue.MapExact(attributes{"a": is("b25l")})},
				"lambda_invocation": {
					"result": is("[1]"), "executed_version": is("7"), "status_code": knownvalue.Int64Exact(200), "function_error": null, "log_result": is("cmV0dXJuZWQgWzFd"),
				},
				"cognito_user_pool_client":                             {"name": is("backend"), "client_secret": is(client.secret)},
				"cognito_client_token":                                 {"access_token": matching(`^\w{26}$`), "expires_at": timestamp},
				"cognito_identity_openid_token_for_developer_identity": {"identity_id": matching(`^us-east-1:`), "token": matching(`.`)},
				"eks_cluster_auth": {
					"token": matching(`^k8s-aws-v1\.`), "expires_at": timestamp,
					"exec": knownvalue.ObjectPartial(attributes{"args": knownvalue.ListExact([]knownvalue.Check{is("eks-token"), is("shop")})}),
				},
				"sts_credentials":               {"access_key": is(w.Admin.AccessKey), "secret_key": is(w.Admin.SecretKey), "token": null, "expires_at": null},
				"sts_web_identity_token":        {"web_identity_token": matching(`^\w{26}$`), "expiration": timestamp},
				"ecrpublic_authorization_token": {"user_name": is("AWS"), "password": matching(`^\w{26}$`), "expires_at": timestamp},
				"kubernetes_secret": {
					"type": is("Opaque"), "data": knownvalue.MapExact(attributes{"text": is("one"), "blob": null}),
					"data_base64": knownvalue.MapExact(attributes{"text": is("b25l"), "blob": is("/wA=")}),
				},
				"kubernetes_token_request": {
					"token": matching(`^eyJ`), "expiration_timestamp": timestamp,
					"spec": knownvalue.ObjectPartial(attributes{"audiences": knownvalue.ListExact([]knownvalue.Check{is("vault")}), "expiration_seconds": knownvalue.Int64Exact(3600)}),
				},
				"encode": {"text": is("A=1\nB='two words'\n")},
			}
	})
}

func TestSourcesGiveNullForWhatIsNotThere(t *testing.T) {
	echoed(t, func(w *world) (map[string]string, map[string]attributes) {
		w.createSecret(secretsmanager.CreateSecretInput{Name: new("blob"), SecretBinary: []byte("e\u0301")})
		public := w.newAppClient(false)
		return map[string]string{
				"secretsmanager_secret_version": `secret_id = "blob"`,
				"ssm_parameter":                 "name = \"/absent\"\n allow_missing = true",
				"kubernetes_secret":             "name = \"absent\"\n allow_missing = true",
				"cognito_user_pool_client":      fmt.Sprintf("user_pool_id = %q\n client_id = %q", public.pool, public.id),
			}, map[string]attributes{
				"secretsmanager_secret_version": {"secret_string": null, "secret_binary": null, "secret_base64": is("ZcyB"), "version_stage": null},
				"ssm_parameter":                 {"exists": knownvalue.Bool(false), "value": null, "arn": null, "version": null},
				"kubernetes_secret":             {"exists": knownvalue.Bool(false), "namespace": is("default"), "data": null, "type": null},
				"cognito_user_pool_client":      {"name": is("backend"), "client_secret": null},
			}
	})
}
