package migrate

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"
)

const (
	withAWS   = "provider \"aws\" {}\n"
	password  = withAWS + "resource \"random_password\" \"it\" { length = 8 }\n"
	reading   = "data \"aws_ssm_parameter\" \"it\" { name = \"/it\" }\n"
	parameter = "resource \"aws_ssm_parameter\" \"it\" { value = \"x\" }\n"
	secret    = "resource \"kubernetes_secret_v1\" \"it\" { data = { a = \"x\" } }\n"
)

// lines makes a block's arguments of a list that is separated by semicolons.
func lines(header, body string) string {
	return header + " {\n" + strings.ReplaceAll(body, ";", "\n") + "\n}\n"
}

func user(body string) string {
	return lines(`resource "terraform_data" "user"`, body)
}

// In each case the block named "it" must stay, however often migrate runs, and the report must say why.
func TestWhatIsBlockedStaysAndIsListed(t *testing.T) {
	const value, read = "random_password.it.result", "data.aws_ssm_parameter.it.value"
	generator := func(body string) string { return withAWS + lines(`resource "random_password" "it"`, body) }
	role := func(body string) string { return lines(`resource "postgresql_role" "role"`, body) }
	for _, test := range []struct {
		want, main string
		others     files
		state      string
	}{
		// Where the value goes.
		{want: "main.tf:3: output.o is a root output", main: password + `output "o" { value = ` + value + ` }`},
		{want: "uses it in count", main: reading + user("count = length("+read+")")},
		{want: "module.m uses it in for_each",
			main: reading + lines(`module "m"`, `source = "./m"; for_each = jsondecode(`+read+`)`), others: files{"m/m.tf": ""}},
		{want: "uses it in for_each", main: reading + user(`dynamic "x" {;for_each = [`+read+`];content {};}`)},
		{want: "to templatefile()",
			main: password + lines(`resource "aws_ssm_parameter" "p"`, `value = templatefile("f", { a = `+value+` })`)},
		{want: "to provider::a::b()", main: reading + lines("locals", "a = ["+read+"]; b = [for v in local.a : provider::a::b(v)]")},
		{want: "to ephemeralasnull()", main: reading + lines("locals", "a = ephemeralasnull("+read+")")},
		{want: "in an error_message",
			main: reading + user(`lifecycle {;precondition {;condition = true;error_message = `+read+`;};}`)},
		{want: "have the chart read", main: password + `resource "helm_release" "h" { set_sensitive = [{ value = ` + value + ` }] }`},
		{want: "use plaintext_wo", main: password + `resource "aws_kms_ciphertext" "k" { plaintext = ` + value + ` }`},
		{want: "uses it in input", main: reading + user("input = data.aws_ssm_parameter.it.arn")},
		{want: "uses it in description",
			main: password + lines(`resource "aws_ssm_parameter" "p"`, `value = "x"; description = `+value)},
		{want: "uses it in provider_details", main: password + lines(`resource "aws_cognito_identity_provider" "p"`,
			`provider_details = { client_secret = "x", client_id = `+value+` }`)},
		{want: "uses it in value, and has to stay",
			main: password + lines(`resource "aws_ssm_parameter" "p"`, `arn = "x"; value = `+value)},
		{want: "m/m.tf:3: module.m.terraform_data.user uses it in input",
			main:   reading + lines(`module "m"`, `source = "./m"; db = { host = "h", password = `+read+` }`),
			others: files{"m/m.tf": "variable \"db\" {}\n" + user("input = var.db.host")}},
		{want: "main.tf:4: output.o is a root output",
			main:   withAWS + "module \"a\" { source = \"./m\" }\nmodule \"b\" { source = \"./m\" }\n" + `output "o" { value = module.b }`,
			others: files{"m/m.tf": reading + `output "key" { value = ` + read + ` }`}},

		// How it is used.
		{want: "reads its bcrypt_hash",
			main: password + lines(`resource "aws_ssm_parameter" "p"`, "value = random_password.it.bcrypt_hash")},
		{want: "uses it as a whole", main: generator("count = 2") + lines("locals", "a = values(random_password.it)")},
		{want: "reads its value, which a sink does not give", main: parameter + user("input = aws_ssm_parameter.it.value")},
		{want: "reads its metadata.resource_version",
			main: secret + user("input = kubernetes_secret_v1.it.metadata[0].resource_version")},
		{want: "is replaced when it changes",
			main: parameter + user("lifecycle { replace_triggered_by = [aws_ssm_parameter.it.version] }")},
		{want: "in one loop", main: lines(`resource "aws_iam_access_key" "it"`, "count = 2") +
			lines("locals", "a = { for k in aws_iam_access_key.it : k.id => k.secret }")},
		{want: "an import block names it", main: password + lines("import", `to = random_password.it; id = "x"`)},
		{want: "would become null", state: `{"aws_cognito_user_pool_client.it": {"client_secret": ""}}`,
			main: `resource "aws_cognito_user_pool_client" "it" { generate_secret = true }` + "\n" +
				lines("locals", "a = aws_cognito_user_pool_client.it.client_secret")},

		// The block itself.
		{want: "it uses version_stages",
			main: lines(`resource "aws_secretsmanager_secret_version" "it"`, `secret_string = "x"; version_stages = ["A"]`)},
		{want: "it uses pgp_key", main: `resource "aws_iam_access_key" "it" { pgp_key = "x" }`},
		{want: "it uses a timeouts block", main: lines(`resource "kubernetes_secret" "it"`, "data = {}; timeouts {}")},
		{want: "it has a provisioner", main: generator(`provisioner "local-exec" {}`)},
		{want: "it has a postcondition",
			main: lines(`resource "aws_ssm_parameter" "it"`, `value = "x"; lifecycle {;postcondition {};}`)},
		{want: "replace_triggered_by rotates it", main: generator("lifecycle { replace_triggered_by = [a.b] }")},
		{want: "only a part of data",
			main: lines(`resource "kubernetes_secret" "it"`, `data = {}; lifecycle { ignore_changes = [data["a"]] }`)},
		{want: "a move would remove them", main: secret, state: `{"kubernetes_secret_v1.it": {"data": {"a": "x", "theirs": "y"}}}`},
		{want: "a move would remove them",
			main: `resource "kubernetes_secret" "it" {}`, state: `{"kubernetes_secret.it": {"data": {"theirs": "y"}}}`},
		{want: "a move would remove them", state: `{"kubernetes_secret.it": {"data": {"theirs": "y"}}}`,
			main: "variable \"data\" { default = null }\n" + `resource "kubernetes_secret" "it" { data = true ? {} : try(a.b, var.data) }`},
		{want: "does not hold its base64",
			main: withAWS + `resource "random_bytes" "it" {}`, state: `{"random_bytes.it": {"base64": null}}`},
		{want: "not written as an object", main: `resource "aws_cognito_identity_provider" "it" { provider_details = var.all }`,
			state: `{"aws_cognito_identity_provider.it": {"provider_details": {"client_secret": "x"}}}`},
		{want: "use mayfly_kubernetes_secret_data", main: `resource "kubernetes_secret_v1_data" "it" { data = { a = "x" } }`},
		{want: "no safe rewrite for its private_key_pem", main: `resource "tls_private_key" "it" {}`},

		{want: "may be null", main: `resource "kubernetes_secret" "it" { data = { a = "x", b = null } }`},
		{want: "may be null", main: "variable \"b\" { default = null }\n" + `resource "kubernetes_secret" "it" { data = { b = var.b } }`},
		{want: "may be null", main: `resource "aws_cognito_identity_provider" "it" { provider_details = { client_secret = null } }`},
		{want: "a state lacks this key", state: `{"module.m.kubernetes_secret.it": {"data": {}}}`,
			main:   lines(`module "m"`, `source = "./m"; for_each = var.all; b = each.value.b`),
			others: files{"m/m.tf": "variable \"b\" {}\n" + `resource "kubernetes_secret" "it" { data = { b = var.b } }`}},

		// A live value that is not the configured one.
		{want: "value differs", main: parameter, state: `{"aws_ssm_parameter.it": {"value": "live"}}`},
		{want: "data differs", main: secret, state: `{"kubernetes_secret_v1.it": {"data": {"a": "live"}}}`},
		{want: "password differs", main: password + role("password = "+value), state: `{"postgresql_role.role": {"password": "live"}}`},
		{want: "password differs",
			main:   reading + lines("locals", "a = jsondecode("+read+")") + lines(`module "m"`, `source = "./m"; db = { key = local.a["b"] }`),
			others: files{"m/m.tf": "variable \"db\" {}\n" + role("password = var.db.key")},
			state:  `{"data.aws_ssm_parameter.it": {"value": "{\"b\": \"newer\"}"}}`},
		{want: "password differs", state: `{"postgresql_role.role": {"password": "live"}}`,
			main:   withAWS + lines(`module "m"`, `source = "./m"; count = 2`) + role("count = 2; password = module.m[count.index].o"),
			others: files{"m/m.tf": `resource "random_password" "it" {}` + "\n" + `output "o" { value = ` + value + ` }`}},

		// A peer's write-only argument.
		{want: "password is under ignore_changes",
			main: password + role("password = "+value+"; lifecycle { ignore_changes = [password] }")},
		{want: "no counter could follow", main: password + role(`password = coalesce(var.own, `+value+`)`)},
		{want: "no counter could follow", main: reading + role(`password = jsondecode(`+read+`)[var.key]`)},
		{want: "may read its password", main: password + role("password = "+value) + user("input = postgresql_role.role.password")},
		{want: "comes from random_password.it, which has to stay",
			main: password + role("password = "+value) + user("input = "+value)},
		{want: "no counter could follow",
			main:   password + lines(`module "a"`, `source = "./m"; password = `+value) + lines(`module "b"`, `source = "./m"; password = "other"`),
			others: files{"m/m.tf": "variable \"password\" {}\n" + role("password = var.password")}},

		// Files that are not to be edited.
		{want: "a.tf.json:1: it is in a JSON file", others: files{"a.tf.json": `{"resource": {"aws_ssm_parameter": {"it": {"value": "x"}}}}`}},
		{want: "uses it in a JSON file",
			main: parameter, others: files{"a.tf.json": `{"output": {"o": {"depends_on": ["aws_ssm_parameter.it"]}}}`}},
		{want: "also declared in an override file", main: parameter, others: files{"override.tf": parameter}},
		{want: "also declared in an override file or a .tofu file", main: parameter, others: files{"main.tofu": parameter}},
		{want: "main.tf:1: it is in a module outside the root module's folder, ../beside",
			main: `module "m" { source = "../beside" }`, others: files{"../beside/m.tf": parameter}},
		{want: "it goes to module.m.var.key, which is not ephemeral and is in someone else's module, a/b/c",
			main: reading + lines(`module "m"`, `source = "a/b/c"; key = `+read), others: files{
				".terraform/modules/modules.json": `{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}`,
				".terraform/modules/m/m.tf":       "variable \"key\" {}\n" + secret,
			}},
		{want: "has to be added to required_providers",
			main: parameter, others: files{"a.tf.json": `{"terraform": {"required_providers": {}}}`}},

		// Providers.
		{want: "no default configuration of hashicorp/aws", main: `resource "random_password" "it" { length = 8 }`},
		{want: "no default configuration of hashicorp/aws",
			main: "provider \"aws\" { alias = \"a\" }\n" + `resource "random_password" "it" { length = 8 }`},
		{want: "has username in a form", main: secret + `provider "kubernetes" { username = "x" }`},
		{want: "not given as aws", main: lines(`resource "aws_ssm_parameter" "it"`, `value = "x"; provider = aws.each[each.key]`)},
		{want: "not hashicorp/aws", main: parameter + lines("terraform", `required_providers { aws = { source = "fork/aws" } }`)},
		{want: "configured inside a module", main: `module "m" { source = "./m" }`, others: files{"m/m.tf": withAWS + parameter}},
		{want: "may reach another account",
			main: parameter + "provider \"aws\" { region = \"a\" }\nprovider \"mayfly\" { region = \"b\" }"},
		{want: "could point them elsewhere",
			main: parameter + "provider \"aws\" { region = \"a\" }\nresource \"mayfly_ssm_parameter\" \"own\" {}"},
		{want: "already gives the module",
			main:   "provider \"aws\" { alias = \"a\" }\n" + lines(`module "m"`, `source = "./m"; providers = { aws = aws.a }`),
			others: files{"m/m.tf": parameter + `resource "mayfly_ssm_parameter" "own" {}`}},
		{want: "a provider's settings depend on it",
			main: password + secret + lines("locals", "a = "+value) + `provider "kubernetes" { token = local.a }`},
		{want: "cannot take them from itself",
			main: secret + "ephemeral \"mayfly_eks_cluster_auth\" \"a\" {}\nprovider \"kubernetes\" { token = ephemeral.mayfly_eks_cluster_auth.a.token }"},
		{want: "needs hashicorp/random 3.7.0 or later", main: password,
			others: files{".terraform.lock.hcl": `provider "registry.opentofu.org/hashicorp/random" { version = "3.6.10" }`}},
		{want: "main.tf:3: its move needs Terraform or OpenTofu 1.11", main: parameter + lines("terraform", `required_version = "~> 1.5.0"`)},
		{want: "3.7.0 or later, which this constraint excludes",
			main: password + lines("terraform", `required_providers { random = { source = "hashicorp/random", version = "~> 3.5.1" } }`)},
		{want: "a.tf.json:1: its move needs hashicorp/random",
			main: password, others: files{"a.tf.json": `{"terraform": {"required_providers": {"random": "< 3.7"}}}`}},
		{want: "main.tf:4: it is read after aws_ssm_parameter.p",
			main:   "resource \"aws_ssm_parameter\" \"p\" {}\n" + lines(`module "m"`, `source = "./m"; depends_on = [aws_ssm_parameter.p]`),
			others: files{"m/m.tf": reading}},
	} {
		t.Run(test.want, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, test.others)
			f.write(files{"main.tf": test.main})
			if test.state != "" {
				f.ok(json.Unmarshal([]byte(test.state), &f.changes))
			}
			before := f.read()
			f.contains(f.finish(), test.want, "Way out: ")
			after := f.read()
			for name, text := range before {
				if isOwn := name == "main.tf" || name == "m/m.tf"; !isOwn && after[name] != text {
					t.Errorf("%s changed", name)
				}
				for line := range strings.Lines(text) {
					staysWith := !strings.HasPrefix(line, `resource "kubernetes_secret_v1"`) || !strings.Contains(text, password)
					if strings.Contains(line, `" "it" {`) && staysWith {
						f.contains(after[name], line)
					}
				}
			}
			if strings.Contains(after["main.tf"], storeType) {
				t.Error("a value was stored although it cannot leave the state")
			}
		})
	}
}

func TestConstraintsThatExcludeARelease(t *testing.T) {
	for text, want := range map[string]bool{
		"": false, ">= 1.0": false, "~> 1.5": false, "> 1.12, < 1.13": false, "1.14.2": false, "!= 1.11.0": false, "<= 1.11": false,
		"~> 1.5.0": true, "1.10.9": true, ">= 1.0, < 1.11": true, "~> 0.15": true,
	} {
		if excludesFrom(text, "1.11") != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func TestAPlainParameterIsListedOnlyIfItHoldsASecretBack(t *testing.T) {
	f := newFolder(t, files{"main.tf": password + reading + user("input = data.aws_ssm_parameter.it.value") +
		lines(`resource "aws_ssm_parameter" "copy"`, `arn = "x"; value = random_password.it.result`)})
	plain := `{"type": "String"}`
	f.ok(json.Unmarshal([]byte(`{"data.aws_ssm_parameter.it": `+plain+`, "aws_ssm_parameter.copy": `+plain+`}`), &f.changes))
	if report := f.finish(); strings.Contains(report, "data.aws_ssm_parameter.it") || !strings.Contains(report, "it uses arn") {
		t.Errorf("got:\n%s", report)
	}
}

func TestCopiesMoveWhileTheirOriginStays(t *testing.T) {
	f := newFolder(t, files{"main.tf": reading + user("input = data.aws_ssm_parameter.it.value") +
		lines(`resource "aws_ssm_parameter" "copy"`, "value = data.aws_ssm_parameter.it.value") +
		lines(`resource "postgresql_role" "role"`, "password = data.aws_ssm_parameter.it.value")})
	f.finish()
	f.contains(f.read()["main.tf"], reading, "value_wo = data.aws_ssm_parameter.it.value", "password_wo_version = data.mayfly_revision.it.number")
}

// What a person frees later must reach the same cluster, though the provider block is there by then.
func TestALaterRunCompletesTheProviderBlock(t *testing.T) {
	blocker := user("input = kubernetes_secret_v1.it.data")
	f := newFolder(t, files{
		"main.tf":    "provider \"aws\" { region = \"a\" }\nprovider \"kubernetes\" { host = \"h\" }\n" + parameter + secret,
		"blocker.tf": blocker,
	})
	f.finish()
	f.write(files{"blocker.tf": ""})
	f.finish()
	f.contains(compact(f.read()["main.tf"]), `provider"mayfly"{region="a"kubernetes{host="h"}}`)
}

func TestAStoreThatAPersonWroteIsUsed(t *testing.T) {
	f := newFolder(t, files{"main.tf": password + lines("locals", "a = random_password.it.result") +
		lines(`resource "`+storeType+`" "own"`, `secret_id = "db"; data_wo = { "db.password" = random_password.it.result }`)})
	f.apply().expect(Stepped, "-write")
	f.contains(f.read()["main.tf"], `ephemeral.`+readerType+`.own.values["db.password"]`, "keep_existing")
}

func TestAKeyThatWasJustAddedNeedsNoApplyFirst(t *testing.T) {
	f := newFolder(t, files{"main.tf": secret}).apply()
	f.write(files{"main.tf": strings.Replace(secret, `a = "x"`, `a = "x", b = "y"`, 1)})
	f.expect(Stepped, "-write")
	f.contains(f.read()["main.tf"], `resource "mayfly_kubernetes_secret" "it"`)
}

func TestAKeyThatOnlySomeInstancesHaveHoldsTheSecretBackUnlessItIsIgnored(t *testing.T) {
	for lifecycle, want := range map[string]int{"": NothingToDo, "lifecycle { ignore_changes = [data] }": Stepped} {
		f := newFolder(t, files{"main.tf": lines(`resource "kubernetes_secret_v1" "it"`, `for_each = var.all; data = { extra = each.value };`+lifecycle)})
		state, err := os.ReadFile(f.apply().path("terraform.tfstate"))
		f.ok(err)
		f.write(files{"terraform.tfstate": regexp.MustCompile(`^(.*)"extra":"[^"]*"`).ReplaceAllString(string(state), "$1")})
		if report := f.expect(want); want == NothingToDo {
			f.contains(report, "some instances lack this key")
		}
	}
}

func TestATokenThatIsMintedAtEachReadIsNoDrift(t *testing.T) {
	f := newFolder(t, files{"main.tf": `data "aws_ecr_authorization_token" "ecr" {}` + "\n" +
		`resource "kubernetes_secret_v1" "it" { data = { a = data.aws_ecr_authorization_token.ecr.password } }`})
	f.ok(json.Unmarshal([]byte(`{"data.aws_ecr_authorization_token.ecr": {"password": "newer"}}`), &f.changes))
	f.contains(f.apply().expect(Stepped), "moves to mayfly_kubernetes_secret.it")
}
