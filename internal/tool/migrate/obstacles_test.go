package migrate

import (
	"strings"
	"testing"
)

const (
	withAWS    = "provider \"aws\" {}\n"
	password   = withAWS + "resource \"random_password\" \"it\" { length = 8 }\n"
	dataSource = "data \"aws_ssm_parameter\" \"it\" { name = \"/it\" }\n"
	parameter  = "resource \"aws_ssm_parameter\" \"it\" { value = \"x\" }\n"
	secret     = "resource \"kubernetes_secret_v1\" \"it\" { data = { a = \"x\" } }\n"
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
	database := func(body string) string { return lines(`resource "aws_db_instance" "it"`, body) }
	named := "data \"aws_region\" \"r\" {}\n" + `resource "aws_secretsmanager_secret" "s" { name = data.aws_region.r.name }`
	version := func(body string) string {
		return lines(`resource "aws_secretsmanager_secret_version" "it"`, `secret_string = "x";`+body)
	}
	const ignored, stored = "lifecycle { ignore_changes = [secret_string] }", "aws_secretsmanager_secret_version.it"
	superseded := texts{"terraform.tfstate": stateOf(stored, `"attributes": {"version_stages": ["AWSPREVIOUS"]}`)}
	awaited := "module \"db\" { source = \"./m\" }\n" + lines(`module "app"`, `source = "./app"; depends_on = [module.db]`)
	for _, test := range []struct {
		want, main string
		others     texts
	}{
		// Where the value goes.
		{want: "random_password.it (see main.tf:3)", main: password + `output "o" { value = ` + value + ` }`},
		{want: "goes to count", main: dataSource + user("count = length("+read+")")},
		{want: "goes to for_each",
			main: dataSource + lines(`module "m"`, `source = "./m"; for_each = jsondecode(`+read+`)`), others: texts{"m/m.tf": ""}},
		{want: "goes to for_each", main: dataSource + user(`dynamic "x" {;for_each = [`+read+`];content {};}`)},
		{want: "to templatefile()", main: password + lines(`resource "aws_ssm_parameter" "p"`, `value = templatefile("f", { a = `+value+` })`)},
		{want: "to a provider's function", main: dataSource + lines("locals", "a = ["+read+"]; b = [for v in local.a : provider::a::b(v)]")},
		{want: "to ephemeralasnull()", main: dataSource + lines("locals", "a = ephemeralasnull("+read+")")},
		{want: "to an error_message", main: dataSource + user(`lifecycle {;precondition {;condition = true;error_message = `+read+`;};}`)},
		{want: "have the chart read", main: password + `resource "helm_release" "h" { set_sensitive = [{ value = ` + value + ` }] }`},
		{want: "to the description of", main: password + lines(`resource "aws_ssm_parameter" "p"`, `value = "x"; description = `+value)},
		{want: "to the provider_details of", main: password + lines(`resource "aws_cognito_identity_provider" "p"`,
			`provider_details = { client_secret = "x", client_id = `+value+` }`)},
		{want: "to a block that has to stay", main: password + lines(`resource "aws_ssm_parameter" "p"`, `arn = "x"; value = `+value)},
		{want: "to the input of terraform_data",
			main: password + lines(`resource "aws_ssm_parameter" "p"`, "value = "+value) + user("input = aws_ssm_parameter.p.value")},
		{want: "(see m/m.tf:3)", main: dataSource + lines(`module "m"`, `source = "./m"; db = { host = "h", password = `+read+` }`),
			others: texts{"m/m.tf": "variable \"db\" {}\n" + user("input = var.db.host")}},
		{want: "a root module's output",
			main:   withAWS + "module \"a\" { source = \"./m\" }\nmodule \"b\" { source = \"./m\" }\n" + `output "o" { value = module.b }`,
			others: texts{"m/m.tf": dataSource + `output "key" { value = ` + read + ` }`}},
		{want: "release 7.0, give the value to password_wo",
			main: password + lines(`module "m"`, `source = "terraform-aws-modules/rds/aws"; password = `+value)},
		{want: "newer than 4.3", main: withAWS + "resource \"tls_private_key\" \"it\" {}\n" +
			`resource "tls_self_signed_cert" "c" { private_key_pem = tls_private_key.it.private_key_pem }`},
		{want: "to the input of", main: withAWS + "resource \"random_string\" \"it\" {}\n" + user("input = random_string.it.result") +
			`resource "aws_ssm_parameter" "p" { value = random_string.it.result }`},

		{want: "the environment.variables of", main: withAWS + "resource \"random_string\" \"it\" {}\n" +
			lines(`resource "aws_lambda_function" "f"`, "environment { variables = { DB_PASSWORD = random_string.it.result } }")},
		{want: "from random_uuid", main: "resource \"random_uuid\" \"it\" {}\n" + `resource "aws_ssm_parameter" "p" { value = random_uuid.it.id }`},

		// Plain members of a JSON secret.
		{want: "would become a string", main: dataSource + user("input = jsonencode({ port = jsondecode("+read+").port })")},
		{want: "to the input of", main: dataSource + user("input = try(jsondecode("+read+`).host, "localhost")`)},
		{want: "to the input of", main: dataSource + user("input = jsondecode("+read+").colour")},

		{want: "to the input of", main: dataSource + user("input = tostring(var.replica ? jsondecode("+read+").host : null)")},
		{want: "to the input of", main: lines(`data "aws_ssm_parameter" "it"`, `for_each = var.all; name = "/${each.key}"`) +
			user(`input = tostring(jsondecode(data.aws_ssm_parameter.it["db"].value).host)`)},
		{want: "to the input of", main: lines(`data "aws_ssm_parameter" "it"`, `count = 2; name = "/${count.index}"`) +
			user(`input = tostring(jsondecode(data.aws_ssm_parameter.it[0].value).host)`)},
		{want: "to the input of", main: dataSource + user("input = jsondecode("+read+").host[0]")},
		{want: "would become a string", main: dataSource + user("input = jsonencode([jsondecode("+read+").database])")},
		{want: "to the input of", main: `data "aws_ssm_parameter" "it" { name = "/it:3" }` + "\n" + user("input = data.aws_ssm_parameter.it.arn")},

		{want: "to the input of", main: lines("locals", `arn = "arn:aws:ssm:a:1:parameter"; start = local.arn`) +
			`data "aws_ssm_parameter" "it" { name = "${local.start}/it" }` + "\n" + user("input = data.aws_ssm_parameter.it.arn")},
		{want: "to the input of", main: "variable \"n\" { default = \"/it:1\" }\n" +
			`data "aws_ssm_parameter" "it" { name = var.n }` + "\n" + user("input = data.aws_ssm_parameter.it.arn")},
		{want: "to the input of", main: `data "aws_ssm_parameter" "it" { name = "/aws/reference/secretsmanager/it" }` + "\n" +
			user("input = data.aws_ssm_parameter.it.arn")},

		// How it is used.
		{want: "the public_key_openssh of", main: withAWS + `resource "tls_private_key" "it" { algorithm = "ECDSA" }` + "\n" +
			user("input = tls_private_key.it.public_key_openssh")},
		{want: "inside a check block", main: lines(`check "c"`, dataSource)},
		{want: "differs on every run", main: lines("locals", `a = "${bcrypt("x")}!"`) + `resource "aws_ssm_parameter" "it" { value = local.a }`},
		{want: "another folder calls too", main: `module "m" { source = "./m" }`,
			others: texts{"m/m.tf": parameter, "staging/main.tf": `module "m" { source = "../m" }`}},
		{want: "rename that alias", main: "provider \"aws\" { alias = \"kubernetes_x\" }\nprovider \"kubernetes\" { alias = \"x\" }\n" +
			lines(`resource "kubernetes_secret" "it"`, "data = {}; provider = kubernetes.x")},
		{want: "used as a whole", main: generator("count = 2") + lines("locals", "a = values(random_password.it)")},
		{want: "used as a whole", main: database(`password = "x"`) + lines("locals", "a = aws_db_instance.it; b = local.a") + user("input = local.b.password")},
		{want: "used as a whole", main: parameter + lines("locals", "a = var.own ? aws_ssm_parameter.it : var.theirs") + user("input = local.a.arn")},
		{want: "metadata.resource_version of", main: secret + user("input = kubernetes_secret_v1.it.metadata[0].resource_version")},
		{want: "could replace another", main: parameter + user("lifecycle { replace_triggered_by = [aws_ssm_parameter.it.version] }")},
		{want: "one loop reads both", main: lines(`resource "aws_iam_access_key" "it"`, "count = 2") +
			lines("locals", "a = { for k in aws_iam_access_key.it : k.id => k.secret }")},
		{want: "an import block names", main: password + lines("import", `to = random_password.it; id = "x"`)},
		{want: "the client_secret of", main: `resource "aws_cognito_user_pool_client" "it" { generate_secret = var.secret }` + "\n" +
			lines("locals", "a = aws_cognito_user_pool_client.it.client_secret")},

		{want: "to the input of", main: lines(`module "m"`, `source = "./m"; count = 1`) + user("input = one(module.m).name"),
			others: texts{"m/m.tf": dataSource + lines(`output "key"`, "value = "+read) + `output "name" { value = "shop" }`}},
		{want: "used as a whole", main: parameter + lines(`module "m"`, `source = "./m"; p = aws_ssm_parameter.it`),
			others: texts{"m/m.tf": lines(`variable "p"`, "type = object({ arn = string, value = string })") + user("input = var.p.arn")}},
		{want: "the password of aws_db_instance is read",
			main: database(`count = 0; password = "x"`) + user(`input = try(one(aws_db_instance.it).password, "none")`)},

		// A secret's version that may not be the current one.
		{want: "gives the ID of the current version", main: version(ignored) + user("input = "+stored+".version_id")},
		{want: "gives the ID of the current version", main: version("") + user("input = "+stored+".id"), others: superseded},
		{want: "gives the current value", others: superseded,
			main: version(ignored) + `resource "aws_ssm_parameter" "p" { value = ` + stored + `.secret_string }`},
		{want: "gives the current value", main: version(ignored) + `resource "mayfly_ssm_parameter" "p" { value_wo = ` + stored + `.secret_string }`},

		// The block itself.
		{want: "has version_stages", main: lines(`resource "aws_secretsmanager_secret_version" "it"`, `secret_string = "x"; version_stages = ["A"]`)},
		{want: "has pgp_key", main: `resource "aws_iam_access_key" "it" { pgp_key = "x" }`},
		{want: "has pgp_key", main: "module \"a\" { source = \"./m\" }\n" + lines(`module "b"`, `source = "./m"; key = "x"`),
			others: texts{"m/m.tf": "variable \"key\" { default = null }\n" + `resource "aws_iam_access_key" "it" { pgp_key = var.key }`}},
		{want: "has prefix", main: withAWS + "resource \"random_id\" \"it\" { prefix = \"a\" }\n" +
			`resource "aws_ssm_parameter" "p" { value = random_id.it.hex }`},
		{want: "has a provisioner", main: generator(`provisioner "local-exec" {}`)},
		{want: "has a postcondition", main: lines(`resource "aws_ssm_parameter" "it"`, `value = "x"; lifecycle {;postcondition {};}`)},
		{want: "replace_triggered_by rotates", main: generator("lifecycle { replace_triggered_by = [a.b] }")},
		{want: "only a part of data", main: lines(`resource "kubernetes_secret" "it"`, `data = {}; lifecycle { ignore_changes = [data["a"]] }`)},
		{want: "something else fills it", main: `resource "kubernetes_secret" "it" {}`},
		{want: "not written as an object", main: `resource "aws_cognito_identity_provider" "it" { provider_details = var.all }`},
		{want: "may be null", main: `resource "aws_cognito_identity_provider" "it" { provider_details = { client_secret = null } }`},
		{want: "differs on every run", main: `resource "aws_ssm_parameter" "it" { value = bcrypt("x") }`},
		{want: "differs on every run", main: "data \"aws_ecr_authorization_token\" \"ecr\" {}\n" +
			`resource "kubernetes_secret" "it" { data = { a = data.aws_ecr_authorization_token.ecr.password } }`},
		{want: "no rewrite for the auth_token", main: `resource "aws_elasticache_replication_group" "it" { auth_token = var.token }`},
		{want: "copies every output", main: `data "terraform_remote_state" "it" {}`},

		// What only a state shows.
		{want: "lacks the key's secret", main: `resource "aws_iam_access_key" "it" {}`,
			others: texts{"terraform.tfstate": stateOf("aws_iam_access_key.it", `"attributes": {"secret": null}`)}},
		{want: "about to be replaced", main: password,
			others: texts{"terraform.tfstate": stateOf("random_password.it", `"status": "tainted", "attributes": {"result": "`+inState+`"}`)}},

		// Databases.
		{want: "would clone the instance", main: database(`password = "x"; blue_green_update { enabled = var.on }`)},
		{want: "would keep the old password", main: database(`password = "x"; lifecycle { ignore_changes = all }`)},
		{want: "comes from a block that has to stay", main: password + database("password = "+value) + user("input = "+value)},
		{want: "the password of aws_db_instance is read",
			main: database("count = 2; password = var.all[count.index]") + user("input = aws_db_instance.it[0].password")},
		{want: "has to be stored in Secrets Manager", main: `resource "postgresql_role" "it" { password = var.password }`},

		{want: "DocumentDB or Redshift cluster a password", main: `resource "aws_docdb_cluster" "it" { master_password = "x" }`},
		{want: "reads self.password", main: database(`password = "x"; provisioner "local-exec" { command = self.password }`)},
		{want: "the password may be null", main: generator("count = 1") + database("password = try(random_password.it[0].result, null)")},
		{want: "the password may be null", main: withAWS + "module \"m\" { source = \"./m\" }\n" + database("password = module.m.password"),
			others: texts{"m/m.tf": "resource \"random_password\" \"p\" { count = 1 }\n" +
				`output "password" { value = one(random_password.p[*].result) }`}},
		{want: "could replace another", main: database(`password = "x"`) + user("lifecycle { replace_triggered_by = [aws_db_instance.it.password] }")},

		// What the plan of the move would not know.
		{want: "updates a block that replace_triggered_by names", main: dataSource + user("input = tostring(jsondecode("+read+").host)") +
			lines(`resource "aws_instance" "i"`, "lifecycle { replace_triggered_by = [terraform_data.user] }")},
		{want: "configures a provider", main: password + `provider "postgresql" { password = ` + value + ` }`},
		{want: "configures a provider", main: password + `ephemeral "a_b" "c" { key = ` + value + " }\n" + `provider "d" { token = ephemeral.a_b.c.token }`},
		{want: "a sink that has moved already",
			main: password + lines(`resource "mayfly_kubernetes_secret" "s"`, "immutable = true; data_wo = { a = "+value+" }")},
		{want: "put off the reads of module.app", main: withAWS + awaited, others: texts{"m/m.tf": `resource "random_password" "it" {}`, "app/m.tf": named}},
		{want: "put off the reads of module.app", main: awaited, others: texts{"app/m.tf": named,
			"m/m.tf": `resource "aws_cognito_identity_provider" "it" { provider_details = { private_key = var.key } }`}},
		{want: "put off the reads of module.app", main: awaited, others: texts{"app/m.tf": named,
			"m/m.tf": `resource "aws_cognito_user_pool_client" "it" { generate_secret = true }`}},
		{want: "put off the reads of module.app",
			main: database(`password = "x"`) + user("input = aws_db_instance.it.address") +
				lines(`module "app"`, `source = "a/b/c"; depends_on = [terraform_data.user]`)},
		{want: "put off the reads of data.aws_region.r",
			main: database(`password = "x"`) + strings.Replace(named, "{}", "{ name = aws_db_instance.it.region }", 1)},
		{want: "would not hold an ephemeral resource back",
			main:   "resource \"aws_ssm_parameter\" \"p\" {}\n" + lines(`module "m"`, `source = "./m"; depends_on = [aws_ssm_parameter.p]`),
			others: texts{"m/m.tf": dataSource + lines("locals", "a = "+read)}},
		{want: "would not hold an ephemeral resource back",
			main:   "module \"p\" { source = \"a/b/c\" }\n" + lines(`module "m"`, `source = "./m"; depends_on = [module.p]`),
			others: texts{"m/m.tf": dataSource + lines("locals", "a = "+read)}},
		{want: "would not hold an ephemeral resource back",
			main:   "resource \"helm_release\" \"h\" {}\n" + lines(`module "m"`, `source = "./m"; depends_on = [helm_release.h]`),
			others: texts{"m/m.tf": `data "kubernetes_secret" "it" {}`}},
		{want: "would not hold an ephemeral resource back",
			main:   "resource \"kubernetes_secret\" \"s\" {}\n" + lines(`module "m"`, `source = "./m"; depends_on = [kubernetes_secret.s]`),
			others: texts{"m/m.tf": `data "kubernetes_secret" "it" {}`}},
		{want: "would not hold an ephemeral resource back",
			main: "module \"m\" { source = \"./m\" }\n" + lines(`data "aws_ssm_parameter" "it"`, `name = "/it"; depends_on = [module.m]`) +
				lines("locals", "a = "+read),
			others: texts{"m/m.tf": `resource "aws_cloudformation_stack" "s" {}`}},

		// Files that are not to be edited.
		{want: "is in a JSON file", others: texts{"a.tf.json": `{"resource": {"aws_ssm_parameter": {"it": {"value": "x"}}}}`}},
		{want: "is used in a JSON file",
			main: parameter, others: texts{"a.tf.json": `{"output": {"o": {"depends_on": ["aws_ssm_parameter.it"]}}}`}},
		{want: "also declared in an override file", main: parameter, others: texts{"override.tf": parameter}},
		{want: "also declared in an override file or a .tofu file", main: parameter, others: texts{"main.tofu": parameter}},
		{want: "run migrate -recursive", main: `module "m" { source = "../beside" }`, others: texts{"../beside/m.tf": parameter}},
		{want: "goes to someone else's module, a/b/c",
			main: dataSource + lines(`module "m"`, `source = "a/b/c"; key = `+read), others: texts{
				".terraform/modules/modules.json": `{"Modules": [{"Key": "m", "Dir": ".terraform/modules/m"}]}`,
				".terraform/modules/m/m.tf":       "variable \"key\" {}\n" + secret,
			}},

		// Providers.
		{want: "no default configuration of hashicorp/aws", main: `resource "random_password" "it" { length = 8 }`},
		{want: "no default configuration of hashicorp/aws",
			main: "provider \"aws\" { alias = \"a\" }\n" + `resource "random_password" "it" { length = 8 }`},
		{want: "has username, which", main: secret + `provider "kubernetes" { username = "x" }`},
		{want: "not given as aws", main: lines(`resource "aws_ssm_parameter" "it"`, `value = "x"; provider = aws.each[each.key]`)},
		{want: "no provider block for aws.a", main: lines(`resource "aws_ssm_parameter" "it"`, `value = "x"; provider = aws.a`)},
		{want: "not hashicorp/aws", main: parameter + lines("terraform", `required_providers { aws = { source = "fork/aws" } }`)},
		{want: "may reach another account", main: parameter + "provider \"aws\" { region = \"a\" }\nprovider \"mayfly\" { region = \"b\" }"},
		{want: "could point them elsewhere", main: parameter + "provider \"aws\" { region = \"a\" }\nresource \"mayfly_ssm_parameter\" \"own\" {}"},
		{want: "cannot be made to pass Mayfly on",
			main:   "provider \"aws\" { alias = \"a\" }\n" + lines(`module "m"`, `source = "./m"; providers = { aws = aws.a }`),
			others: texts{"m/m.tf": parameter + `resource "mayfly_ssm_parameter" "own" {}`}},
		{want: "cannot take its own from itself",
			main: secret + "ephemeral \"mayfly_eks_cluster_auth\" \"a\" {}\nprovider \"kubernetes\" { token = ephemeral.mayfly_eks_cluster_auth.a.token }"},
		{want: "needs hashicorp/random 3.7.0 or later", main: password,
			others: texts{".terraform.lock.hcl": `provider "registry.opentofu.org/hashicorp/random" { version = "3.6.10" }`}},
		{want: "needs Terraform or OpenTofu 1.11", main: parameter + lines("terraform", `required_version = "~> 1.5.0"`)},
		{want: "(see main.tf:4)",
			main: password + lines("terraform", `required_providers { random = { source = "hashicorp/random", version = "~> 3.5.1" } }`)},
		{want: "(see a.tf.json:1)", main: password, others: texts{"a.tf.json": `{"terraform": {"required_providers": {"random": "< 3.7"}}}`}},
	} {
		t.Run(test.want, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, test.others)
			f.write(texts{"main.tf": test.main})
			before := f.read()
			f.contains(f.finish(), test.want, "Way out: ")
			after := f.read()
			for name, text := range before {
				if isOwn := name == "main.tf" || name == "m/m.tf"; !isOwn && after[name] != text {
					t.Errorf("%s changed", name)
				}
				for line := range strings.Lines(text) {
					if strings.Contains(line, `" "it" {`) {
						f.contains(after[name], line)
					}
				}
			}
			if strings.Contains(after["main.tf"], sinkType) {
				t.Error("a value was stored although it cannot leave the state")
			}
		})
	}
}

func TestACopyThatIsAwaitedMovesOnlyIfItsPlanShowsNoUpdate(t *testing.T) {
	for arguments, moves := range map[string]bool{
		`name = "/${var.plain}"; description = "Of ${var.plain}"; tier = "Advanced"`: true,
		`tags = merge(var.plain, { team = "shop" })`:                                 true,

		`tags = {}`: false, `tags = var.plain`: false, `tags = { team = null }`: false, `description = ""`: false, `allowed_pattern = var.plain`: false,
		`tier = "Intelligent-Tiering"`: false, `overwrite = true`: false, `name = local.name`: false, `name = sensitive(var.plain)`: false,
	} {
		f := newFolder(t, texts{"main.tf": lines(`resource "aws_ssm_parameter" "it"`, "value = var.hidden;"+arguments) +
			"variable \"plain\" {}\nvariable \"hidden\" { sensitive = true }\n" + lines("locals", `name = "/${var.hidden}"`) +
			lines(`module "app"`, `source = "a/b/c"; depends_on = [aws_ssm_parameter.it]`)})
		if moved := len(f.lists().Moved) == 1; moved != moves {
			t.Errorf("with %s, moved is %v", arguments, moved)
		}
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

func TestEveryObstacleIsListedAtOnceAndEachCauseOnce(t *testing.T) {
	f := newFolder(t, texts{"main.tf": withAWS + lines(`resource "random_password" "a"`, `provisioner "local-exec" {}`) +
		"resource \"random_password\" \"b\" {}\n" + `output "o" { value = [random_password.a.result, random_password.b.result] }` + "\n" + parameter})
	listed := f.lists()
	if len(listed.Moved) != 1 || len(listed.Left) != 2 || listed.Moved[0].To != "mayfly_ssm_parameter.it" || listed.Left[0].Line != 2 {
		t.Fatalf("got %v", listed)
	}
	f.contains(listed.Left[0].Why, "a provisioner", "a root module's output")
	if report := f.finish(); strings.Count(report, "Cause: ") != 2 || !strings.HasSuffix(report, "\n1 moved, 2 left.\n") {
		t.Errorf("got:\n%s", report)
	}
}

// Each case gives what must be in main.tf afterwards, without its white space.
func TestWhatMovesNearAnObstacle(t *testing.T) {
	const rotated = `resource "aws_secretsmanager_secret_version" "it" { secret_string = random_password.it.result }`
	for want, all := range map[string]texts{
		"value_wo=data.aws_ssm_parameter.it.value": {"main.tf": dataSource + user("input = data.aws_ssm_parameter.it.value") +
			`resource "aws_ssm_parameter" "copy" { value = data.aws_ssm_parameter.it.value }`},
		"secret_string_wo_version=" + sinkType + ".it_password.changed_at": {"main.tf": password + rotated,
			"terraform.tfstate": stateOf("aws_secretsmanager_secret_version.it", `"attributes": {"version_stages": ["AWSPREVIOUS"]}`)},
		`for_each=mayfly_ssm_parameter.itinput=each.value.arn`: {"main.tf": lines(`resource "aws_ssm_parameter" "it"`, `for_each = var.all; value = "x"`) +
			user("for_each = aws_ssm_parameter.it; input = each.value.arn")},
		"whole=mayfly_ssm_parameter.it}":                        {"main.tf": parameter + lines("locals", "whole = aws_ssm_parameter.it") + user("input = local.whole.arn")},
		`input="db:${data.mayfly_plain_values.it.values.port}"`: {"main.tf": dataSource + user(`input = "db:${jsondecode(data.aws_ssm_parameter.it.value).port}"`)},
		"to=mayfly_ssm_parameter.itid=":                         {"main.tf": parameter + lines("import", `to = aws_ssm_parameter.it; id = "/it"`)},
		"secret_id=ephemeral.mayfly_ssm_parameter.it.value": {"main.tf": dataSource +
			`data "aws_secretsmanager_secret_version" "b" { secret_id = data.aws_ssm_parameter.it.value }` + "\n" +
			lines("locals", "a = data.aws_secretsmanager_secret_version.b.secret_string")},
		`ephemeral"mayfly_ssm_parameter""it"`: {"main.tf": withAWS + dataSource +
			lines(`resource "random_password" "it"`, "keepers = { a = data.aws_ssm_parameter.it.value }; lifecycle { ignore_changes = [keepers] }")},
		"secret_string_wo_version=": {"main.tf": "resource \"aws_secretsmanager_secret\" \"s\" {}\n" + lines("locals", "a = aws_secretsmanager_secret.s.arn") +
			"resource \"aws_secretsmanager_secret_rotation\" \"r\" { secret_id = local.a }\n" +
			lines(`resource "aws_secretsmanager_secret_version" "it"`, `secret_id = aws_secretsmanager_secret.s.id; secret_string = "x"`)},
		"password_wo=var.p!=null?var.p:ephemeral.": {"main.tf": password + "variable \"p\" { default = null }\n" +
			`resource "aws_db_instance" "it" { password = var.p != null ? var.p : random_password.it.result }`},
		"nonsensitive(each.value.password==null)": {"main.tf": "variable \"all\" { type = map(object({ password = optional(string) })) }\n" +
			lines(`resource "aws_db_instance" "it"`, "for_each = var.all; password = each.value.password")},
		"name=>tostring(item)ifitem!=null": {"main.tf": `resource "kubernetes_secret" "it" { data = { port = 5432 } }` + "\n" +
			user("input = kubernetes_secret.it.data")},
		"region=one(compact([var.r]))": {"main.tf": parameter + "variable \"r\" { default = \"\" }\nprovider \"aws\" { region = var.r }"},
		"a=var.own?{arn=mayfly_ssm_parameter.it[0].arn}:{arn=data.mayfly_revision.it.arn}": {"main.tf": dataSource +
			lines(`resource "aws_ssm_parameter" "it"`, `count = 1; value = "x"`) + user("input = local.a.arn") +
			lines("locals", "a = var.own ? aws_ssm_parameter.it[0] : data.aws_ssm_parameter.it")},
		// A policy changes in place, so it does not matter that its document is read late.
		`ephemeral"random_password""it"`: {"main.tf": password + lines(`module "m"`, `source = "./m"; depends_on = [random_password.it]`),
			"m/m.tf": "data \"aws_iam_policy_document\" \"d\" {}\n" + `resource "aws_iam_policy" "p" { policy = data.aws_iam_policy_document.d.json }`},
		"password_wo_version=nonsensitive(var.p==null)?null:(": {"main.tf": "variable \"p\" { default = null }\n" +
			`resource "aws_db_instance" "it" { password = var.p }`},
		// The instance that is picked can change, and no generator's number would show that.
		"password_wo_version=" + sinkType + ".it_password_2.number": {"main.tf": withAWS + lines(`resource "random_password" "it"`, "count = 2") +
			`resource "aws_db_instance" "it" { password = random_password.it[var.which].result }`},
		"configuration_aliases=[mayfly.a]": {"main.tf": lines(`resource "aws_ssm_parameter" "it"`, `value = "x"; provider = aws.a`) +
			lines("terraform", `required_providers {;aws = { configuration_aliases = [aws.a] };}`)},
		// The generator's date would not show that the other input has changed.
		"secret_string_wo_version=" + sinkType + ".it_value.changed_at": {"main.tf": password + "variable \"key\" {}\n" +
			strings.Replace(rotated, "random_password.it.result", "jsonencode([random_password.it.result, var.key])", 1),
			"terraform.tfstate": stateOf("aws_secretsmanager_secret_version.it", `"attributes": {"version_stages": ["AWSPREVIOUS"]}`)},
		"secret_string_wo_version=" + sinkType: {"main.tf": password + rotated + "\n" +
			`resource "aws_secretsmanager_secret_rotation" "r" { secret_id = aws_secretsmanager_secret_version.it.secret_id }`},
		"data_wo_revision=jsonencode({forkey,valueinmerge({},local.keepers):key=>tostring(value)ifvalue!=null})": {"main.tf": withAWS + lines("locals", "keepers = null") +
			lines(`resource "random_password" "it"`, "keepers = local.keepers")},
		"data_wo_revision=1":           {"main.tf": withAWS + lines(`resource "random_password" "it"`, "keepers {}")},
		"ignore_changes=[user,status]": {"main.tf": lines(`resource "aws_iam_access_key" "it"`, "lifecycle { ignore_changes = all }")},
		"wait_for=mayfly_kubernetes_secret.it.revision": {"main.tf": `resource "kubernetes_secret" "it" { data = var.all }` + "\n" +
			lines("locals", "a = kubernetes_secret.it.data")},
		"nonsensitive(var.all[each.key].given==null)": {"main.tf": lines(`resource "aws_db_instance" "it"`,
			"for_each = var.all; password = var.all[each.key].given")},
		// Only a secret that follows the password itself notices that it has been switched on, or comes from elsewhere.
		"var.managed?null:" + sinkType + ".it_password_2.number": {"main.tf": password +
			`resource "aws_db_instance" "it" { password = var.managed ? null : random_password.it.result }`},
		"password_wo_version=" + sinkType + ".it_password.number": {"main.tf": dataSource +
			`resource "aws_db_instance" "it" { password = data.aws_ssm_parameter.it.value }`},
		"wait_for=[helm_release.h]": {"main.tf": "resource \"helm_release\" \"h\" {}\n" +
			lines(`data "kubernetes_secret" "it"`, "metadata { namespace = helm_release.h.namespace }")},
		"data.mayfly_plain_values.it[0].values.host": {"main.tf": lines(`data "aws_ssm_parameter" "it"`, `count = var.on ? 1 : 0; name = "/it"`) +
			user(`input = var.on ? tostring(jsondecode(data.aws_ssm_parameter.it[0].value).host) : null`)},
		"nonsensitive(each.value.given==null)": {"main.tf": lines(`resource "aws_db_instance" "it"`, "for_each = local.all; password = each.value.given")},
		"to=" + sinkType + ".it_password_2": {"main.tf": password +
			lines("moved", "from = aws_secretsmanager_secret.it_password; to = aws_secretsmanager_secret.other")},
		"to=mayfly_ssm_parameter.it_2": {"main.tf": parameter + lines("removed", "from = mayfly_ssm_parameter.it")},
		// The cluster's address comes through a provider whose role is in the parameter, so that needs a Mayfly with no cluster.
		`name="/it"provider=mayfly.aws_only`: {"main.tf": lines(`data "aws_ssm_parameter" "it"`, `name = "/it"`) + secret +
			lines(`provider "aws"`, `alias = "a"; assume_role { role_arn = data.aws_ssm_parameter.it.value }`) +
			lines(`module "m"`, `source = "./m"; providers = { aws = aws.a }`) + `provider "kubernetes" { host = module.m.host }`,
			"m/m.tf": "data \"aws_eks_cluster\" \"c\" {}\n" + `output "host" { value = data.aws_eks_cluster.c.endpoint }`},
		`name_prefix="shop-it-password-"`: {"main.tf": password + "resource \"aws_vpc\" \"v\" {}\n" + `module "m" { source = "not/installed/aws" }`},
	} {
		f := newFolder(t, all)
		f.finish()
		f.contains(compact(f.read()["main.tf"]), want)
	}
}

// What a person frees later must reach the same cluster, though the provider block is there by then.
func TestALaterRunCompletesTheProviderBlock(t *testing.T) {
	f := newFolder(t, texts{
		"main.tf":    "provider \"aws\" { profile = var.p }\nprovider \"kubernetes\" { host = \"h\" }\n" + parameter + secret,
		"blocker.tf": user("input = kubernetes_secret_v1.it"),
	})
	f.finish()
	f.write(texts{"blocker.tf": strings.ReplaceAll(parameter, `"it"`, `"later"`)})
	f.contains(f.finish(), "2 moved, 0 left")
	f.contains(compact(f.read()["main.tf"]), `provider"mayfly"{profile=one(compact([var.p]))kubernetes{host="h"}}`)
}

// Without them, the move would take the default tags off the parameter.
func TestAProviderBlockWithItsOwnSettingsGetsTheDefaultTags(t *testing.T) {
	theirs := lines(`provider "aws"`, `region = "eu-west-1"; max_retries = 3; default_tags { tags = { team = "shop" } }`)
	ours := lines(`provider "mayfly"`, `region = "eu-west-1"`)
	f := newFolder(t, texts{"main.tf": theirs + parameter, "ours.tf": ours})
	f.contains(f.finish(), "1 moved, 0 left")
	if got := f.read()["ours.tf"]; strings.Count(got, `team = "shop"`) != 1 || strings.Contains(got, "max_retries") {
		t.Errorf("got:\n%s", got)
	}

	f = newFolder(t, texts{"main.tf": theirs + parameter, "ours.tf": ours, "ours_override.tf": ours})
	f.contains(f.finish(), "lacks the default_tags of aws", "0 moved, 1 left")
}
