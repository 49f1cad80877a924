//go:build acceptance && peer

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// adviceCase is a resource before and after its owner has taken the audit's advice. SECRET stands for the value.
type adviceCase struct{ kind, common, before, after string }

func adviceCases() map[string]adviceCase {
	const (
		database = `instance_class = "db.t3.micro"; engine = "postgres"; username = "app"; allocated_storage = 20; backup_retention_period = 1`
		cluster  = `master_username = "app"; availability_zones = ["us-east-1a"]`
		user     = `user_id = "a"; user_name = "a"; engine = "redis"; access_string = "on ~* +@all"`
		role     = `"arn:aws:iam::123456789012:role/a"`
		stored   = `"arn:aws:secretsmanager:us-east-1:123456789012:secret:a-Ab3dE9"`
		firehose = `http_endpoint_configuration {; url = "https://a.example.com"; role_arn = ` + role + `; s3_configuration {; role_arn = ` + role +
			`; bucket_arn = "arn:aws:s3:::a"; }; `
		directory = `self_managed_active_directory {; dns_ips = ["10.0.0.1"]; domain_name = "a.example.com"; username = "a"; `
		oauth     = `oauth2_provider_config {; github_oauth2_provider_config {; `
	)
	switched := func(kind, common, argument string, version int) adviceCase {
		return adviceCase{kind, common, argument + " = SECRET", fmt.Sprintf("%s_wo = var.value; %[1]s_wo_version = %d", argument, version)}
	}
	return map[string]adviceCase{
		"instance":   switched("aws_db_instance", database, "password", 0),
		"blue_green": switched("aws_db_instance", database+"; blue_green_update { enabled = true }", "password", 0),
		"cluster":    switched("aws_rds_cluster", cluster+`; engine = "aurora-postgresql"`, "master_password", 0),
		"docdb":      switched("aws_docdb_cluster", cluster, "master_password", 1),
		"redshift":   switched("aws_redshift_cluster", `cluster_identifier = "a"; node_type = "ra3.large"; master_username = "app"`, "master_password", 1),
		"serverless": switched("aws_redshiftserverless_namespace", `namespace_name = "shop"`, "admin_user_password", 1),
		"ciphertext": switched("aws_kms_ciphertext", `key_id = "a"`, "plaintext", 1),
		"api_key":    switched("aws_bedrockagentcore_api_key_credential_provider", `name = "a"`, "api_key", 1),
		"host_key":   {"aws_transfer_host_key", `server_id = "s-01234567890abcdef"`, "host_key_body = SECRET", "host_key_body_wo = var.value"},
		"user":       {"aws_elasticache_user", user, "passwords = [SECRET]", "passwords_wo = var.value; passwords_wo_version = 1"},
		"user_mode": {"aws_elasticache_user", user, `authentication_mode {; type = "password"; passwords = [SECRET]; }`,
			"passwords_wo = var.value; passwords_wo_version = 1"},
		"fsx": {"aws_fsx_windows_file_system", `subnet_ids = ["a"]; throughput_capacity = 32; storage_capacity = 32`,
			directory + "password = SECRET; }", directory + "password_wo = var.value; password_wo_version = 1; }"},
		"oauth": {"aws_bedrockagentcore_oauth2_credential_provider", `name = "a"; credential_provider_vendor = "GithubOauth2"`,
			oauth + `client_id = "a"; client_secret = SECRET; }; }`,
			oauth + `client_id_wo = "a"; client_secret_wo = var.value; client_credentials_wo_version = 1; }; }`},
		"login": {"aws_iam_user_login_profile", `user = "a"`, "", `pgp_key = "keybase:a"`},
		"vpn": {"aws_vpn_connection", `customer_gateway_id = "a"; type = "ipsec.1"`, "tunnel1_preshared_key = SECRET",
			`preshared_key_storage = "SecretsManager"`},
		"dms": {"aws_dms_endpoint", `endpoint_id = "shop"; endpoint_type = "source"; engine_name = "postgres"; database_name = "a"`,
			`username = "a"; password = SECRET`, "secrets_manager_arn = " + stored + "; secrets_manager_access_role_arn = " + role},
		"firehose": {"aws_kinesis_firehose_delivery_stream", `name = "a"; destination = "http_endpoint"`, firehose + "access_key = SECRET; }",
			firehose + "secrets_manager_configuration {; enabled = true; secret_arn = " + stored + "; }; }"},
		"glue": {"aws_glue_connection", `name = "a"`, "connection_properties = { PASSWORD = SECRET }", `connection_properties = { SECRET_ID = "a" }`},
		"task": {"aws_ecs_task_definition", `family = "a"`,
			`container_definitions = jsonencode([{ name = "a", environment = [{ name = "PASSWORD", value = SECRET }] }])`,
			`container_definitions = jsonencode([{ name = "a", secrets = [{ name = "PASSWORD", valueFrom = ` + stored + ` }] }])`},
		"function": {"aws_lambda_function", `function_name = "a"; package_type = "Image"; image_uri = "a"; role = ` + role,
			"environment { variables = { PASSWORD = SECRET } }", "environment { variables = { PASSWORD_ARN = " + stored + " } }"},
		"trigger": {"terraform_data", "", "", "triggers_replace = 1"},
	}
}

type plannedChange struct {
	Name, Type string
	Change     struct {
		Actions []string
		Because json.RawMessage `json:"replace_paths"`
		After   map[string]json.RawMessage
	}
}

// planAdvice plans every case with no refresh, which needs none of the services.
func (w *world) planAdvice(secret string, arguments func(adviceCase) string) (changes []plannedChange) {
	var blocks strings.Builder
	for name, c := range adviceCases() {
		fmt.Fprintf(&blocks, "resource %q %q {; %s; %s; }; ", c.kind, name, c.common, arguments(c))
	}
	w.configure("%s", strings.NewReplacer("; ", "\n", "= SECRET", `= "`+secret+`"`, "[SECRET]", `["`+secret+`"]`).Replace(blocks.String()))
	w.piped("plan", "-refresh=false", "-out="+planFile)
	var plan struct {
		Changes []plannedChange `json:"resource_changes"`
	}
	w.ok(json.Unmarshal([]byte(w.piped("show", "-json", planFile)), &plan))
	return plan.Changes
}

func TestPeerAdviceSaysWhenItReplacesOrLeavesTheValue(t *testing.T) {
	const secret = "q7Zr2LmX9vTe4KbW8sNd"
	w := alone(t)
	w.unsetEnv("TF_LOG", "TF_LOG_PATH")
	w.setEnv("TF_VAR_value", secret)
	w.configure(`provider "aws" {}`)
	var schemas struct {
		Providers map[string]struct {
			Resources map[string]struct{ Version int } `json:"resource_schemas"`
		} `json:"provider_schemas"`
	}
	w.ok(json.Unmarshal([]byte(w.piped("providers", "schema", "-json")), &schemas))

	// The state is made up from what a first plan would create, and from what only its apply would add.
	added := map[string]string{
		"login": `{"password": "` + secret + `"}`, "trigger": `{"triggers_replace": {"type": ["map", "string"], "value": {"password": "` + secret + `"}}}`,
	}
	var resources []string
	for _, c := range w.planAdvice(secret, func(c adviceCase) string { return c.before }) {
		provider := "registry.terraform.io/hashicorp/aws"
		if c.Type == "terraform_data" {
			provider = "terraform.io/builtin/terraform"
		} else if !strings.Contains(c.Type, "agentcore") && c.Name != "host_key" {
			c.Change.After["id"] = json.RawMessage(`"a"`)
		}
		if more, ok := added[c.Name]; ok {
			w.ok(json.Unmarshal([]byte(more), &c.Change.After))
		}
		resources = append(resources, fmt.Sprintf(
			`{"mode": "managed", "type": %q, "name": %q, "provider": %q, "instances": [{"schema_version": %d, "attributes": %s}]}`,
			c.Type, c.Name, `provider["`+provider+`"]`, schemas.Providers[provider].Resources[c.Type].Version, toJSON(c.Change.After)))
	}
	state := `{"version": 4, "serial": 1, "lineage": "made-up", "resources": [` + strings.Join(resources, ",") + "]}"
	w.write("terraform.tfstate", state)
	advice := map[string]string{}
	for _, f := range w.audit(state) {
		advice[strings.Split(f.Address, ".")[1]] = f.Fix
	}
	equal(w, "the cases with a finding", slices.Sorted(maps.Keys(advice)), slices.Sorted(maps.Keys(adviceCases())))

	for _, c := range w.planAdvice(secret, func(c adviceCase) string { return c.after }) {
		replaces, stays := slices.Contains(c.Change.Actions, "delete"), strings.Contains(toJSON(c.Change.After), secret)
		if fix := advice[c.Name]; replaces != strings.Contains(fix, " replaces ") || stays != strings.Contains(fix, "stays in state") {
			t.Errorf("%s: it is replaced: %t %s, the value stays: %t, and the advice is %q", c.Name, replaces, c.Change.Because, stays, fix)
		}
	}
	w.output(advice["blue_green"]).has("blue/green")
}

func TestPeerPlanOfOrdinaryResourcesHasNoFinding(t *testing.T) {
	onBoth(t, func(w *world) {
		w.unsetEnv("TF_LOG", "TF_LOG_PATH")
		w.setValue()
		w.configure("%s", strings.ReplaceAll(`
			resource "aws_s3_bucket" "a" {}
			resource "aws_secretsmanager_secret" "a" {}
			resource "aws_secretsmanager_secret_version" "a" {; secret_id = aws_secretsmanager_secret.a.id; secret_string_wo = var.value; secret_string_wo_version = 1; }
			resource "aws_ssm_parameter" "plain" {; name = "a"; type = "String"; insecure_value = aws_s3_bucket.a.arn; }
			resource "aws_ssm_parameter" "write_only" {; name = "b"; type = "SecureString"; value_wo = var.value; value_wo_version = 1; }
			resource "aws_db_instance" "a" {; instance_class = "db.t3.micro"; manage_master_user_password = true; }
			resource "aws_rds_cluster" "a" {; engine = "aurora-postgresql"; master_password_wo = var.value; master_password_wo_version = 1; }
			resource "aws_instance" "a" {; ami = "ami-1"; instance_type = "t3.micro"; }
			resource "aws_elasticache_replication_group" "a" {; replication_group_id = "a"; description = "a"; }
			resource "aws_cognito_user_pool" "a" { name = "a" }
			resource "aws_cognito_user_pool_client" "public" {; name = "a"; user_pool_id = aws_cognito_user_pool.a.id; }
			resource "aws_iam_access_key" "sealed" {; user = "a"; pgp_key = "keybase:a"; }
			resource "aws_lightsail_key_pair" "imported" { public_key = aws_s3_bucket.a.id }
			resource "aws_acm_certificate" "a" {; domain_name = "a.example.com"; validation_method = "DNS"; }
			resource "aws_codebuild_webhook" "a" { project_name = "a" }
			resource "aws_cognito_user_pool_client" "private" {; name = "a"; user_pool_id = aws_cognito_user_pool.a.id; generate_secret = true; }
			resource "aws_iam_access_key" "open" { user = "a" }
			data "aws_secretsmanager_secret_version" "later" { secret_id = aws_secretsmanager_secret.a.id }`, "; ", "\n"))
		w.piped("plan", "-out="+planFile)
		equal(w, "the findings, which are those of the last three", places(w.audit(w.piped("show", "-json", planFile))), []string{
			"aws_cognito_user_pool_client.private client_secret", "aws_iam_access_key.open secret",
			"aws_iam_access_key.open ses_smtp_password_v4", "data.aws_secretsmanager_secret_version.later secret_string",
		})
	})
}
