//go:build acceptance

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-mayfly/internal/sandbox/tap"
)

// entry is a working use of one ephemeral resource. The leak and fault suites
// run over all of them.
type entry struct {
	// arrange makes what it reads, and returns its arguments as JSON.
	arrange func(*world) string
	// secret is an expression, on the block, for its secret output.
	secret string
	// operation is the call that it makes, or "" if it makes none.
	operation string
	// permission is what a denied call must tell the user to grant.
	permission string
}

func fixed(arguments string) func(*world) string {
	return func(*world) string { return arguments }
}

var catalogue = map[string]entry{
	"secretsmanager_secret_version": {
		func(w *world) string { w.putSecret("one", w.marker()); return `{"secret_id": "one"}` },
		"secret_string", "secretsmanager:GetSecretValue", "secretsmanager:GetSecretValue",
	},
	"secretsmanager_secrets": {
		func(w *world) string { w.putSecret("many/a", w.marker()); return `{"name_prefix": "many/"}` },
		"values.a", "secretsmanager:BatchGetSecretValue", "secretsmanager:BatchGetSecretValue",
	},
	"secretsmanager_random_password": {
		fixed(`{"exclude_punctuation": true}`), "random_password", "secretsmanager:GetRandomPassword", "secretsmanager:GetRandomPassword",
	},
	"ssm_parameter": {
		func(w *world) string { w.putParameter("/one", w.marker()); return `{"name": "/one"}` },
		"value", "ssm:GetParameter", "ssm:GetParameter",
	},
	"ssm_parameters": {
		func(w *world) string { w.putParameter("/many/a", w.marker()); return `{"path": "/many"}` },
		"values.a", "ssm:GetParametersByPath", "ssm:GetParametersByPath",
	},
	"kms_secrets": {
		func(w *world) string {
			return fmt.Sprintf(`{"secret": [{"name": "a", "payload": %q, "context": {"purpose": "test"}}]}`, w.encrypt(w.marker()))
		},
		"plaintext.a", "kms:Decrypt", "kms:Decrypt",
	},
	"lambda_invocation": {
		func(w *world) string {
			return fmt.Sprintf(`{"function_name": "echo", "log_type": "Tail", "payload": %q}`, toJSON(w.marker()))
		},
		"result", "lambda:Invoke", "lambda:InvokeFunction",
	},
	"cognito_identity_openid_token_for_developer_identity": {
		func(w *world) string {
			return fmt.Sprintf(`{"identity_pool_id": %q, "logins": {"login.shop": %q}}`, w.newIdentityPool(), w.marker())
		},
		"token", "cognito-identity:GetOpenIdTokenForDeveloperIdentity", "cognito-identity:GetOpenIdTokenForDeveloperIdentity",
	},
	"cognito_user_pool_client": {
		func(w *world) string {
			client := w.newAppClient(true)
			return fmt.Sprintf(`{"user_pool_id": %q, "client_id": %q}`, client.pool, client.id)
		},
		"client_secret", "cognito-idp:DescribeUserPoolClient", "cognito-idp:DescribeUserPoolClient",
	},
	"cognito_client_token": {
		func(w *world) string {
			client := w.newAppClient(true)
			return fmt.Sprintf(`{"token_url": "%s/oauth2/token", "client_id": %q, "client_secret": %q, "scopes": ["a/read", "a/write"]}`, w.AWSURL, client.id, client.secret)
		},
		"access_token", "oauth2:Token", "answered 403",
	},
	"eks_cluster_auth":       {fixed(`{"name": "sandbox"}`), "token", "", ""},
	"eks_cluster_connection": {fixed(`{"name": "sandbox"}`), "kubeconfig", "eks:DescribeCluster", "eks:DescribeCluster"},
	"sts_credentials": {
		func(w *world) string { return fmt.Sprintf(`{"role_arn": %q}`, w.RoleARN("other")) },
		"secret_key", "sts:AssumeRole", "sts:AssumeRole",
	},
	"sts_web_identity_token": {
		fixed(`{"audience": ["https://shop.example"], "signing_algorithm": "RS256"}`), "web_identity_token", "sts:GetWebIdentityToken", "sts:GetWebIdentityToken",
	},
	"ecr_authorization_token":       {fixed(`{}`), "docker_config_json", "ecr:GetAuthorizationToken", "ecr:GetAuthorizationToken"},
	"ecrpublic_authorization_token": {fixed(`{}`), "password", "ecr-public:GetAuthorizationToken", "sts:GetServiceBearerToken"},
	"rds_auth_token":                {fixed(`{"host": "db.shop.example", "port": 5432, "username": "shop"}`), "token", "", ""},
	"kubernetes_certificate_signing_request": {
		func(w *world) string {
			// Every certificate starts so, and no request does.
			w.secret("-----BEGIN CERTIFICATE-----\n")
			return w.newApplicant().arguments("")
		},
		"certificate", "kubernetes:POST", `the RBAC verb "create" on "certificatesigningrequests"`,
	},
	"kubernetes_secret": {
		func(w *world) string {
			w.putKubeData("source", data{"a": w.marker()})
			return fmt.Sprintf(`{"name": "source", "namespace": %q}`, w.Namespace)
		},
		"data.a", "kubernetes:GET", `the RBAC verb "get" on "secrets"`,
	},
	"kubernetes_token_request": {
		func(w *world) string {
			w.kube("POST", "/api/v1/NS/serviceaccounts", `{"metadata": {"name": "robot"}}`)
			// Every token of this cluster starts so.
			w.secret("eyJhbGciOiJFUzI1NiIs")
			return fmt.Sprintf(`{"metadata": {"name": "robot", "namespace": %q}}`, w.Namespace)
		},
		"token", "kubernetes:POST", `the RBAC verb "create" on "serviceaccounts/token"`,
	},
	"file": {
		func(w *world) string {
			w.write("input", w.marker())
			return fmt.Sprintf(`{"path": %q}`, filepath.Join(w.workspace.Dir, "input"))
		},
		"content", "", "",
	},
	"decode": {func(w *world) string { return fmt.Sprintf(`{"format": "dotenv", "text": "a=%s"}`, w.marker()) }, "values.a", "", ""},
	"encode": {func(w *world) string { return fmt.Sprintf(`{"format": "dotenv", "values": {"a": %q}}`, w.marker()) }, "text", "", ""},
}

func TestCataloguesCoverAllThatTheProviderOffers(t *testing.T) {
	w := alone(t)
	schemas := w.inProcess("").Schemas
	for name := range schemas.EphemeralResourceSchemas {
		if _, ok := catalogue[strings.TrimPrefix(name, "mayfly_")]; !ok {
			t.Errorf("%s is not in the catalogue, so the leak and fault suites miss it", name)
		}
	}
	// These are no sinks, and have leak and fault tests of their own.
	delete(schemas.ResourceSchemas, "mayfly_cognito_user_pool_client")
	delete(schemas.ResourceSchemas, "mayfly_iam_access_key")
	delete(schemas.ResourceSchemas, "mayfly_receipt")
	// This sink needs a user pool, so identityprovider_test.go runs the contract and the leak search for it.
	delete(schemas.ResourceSchemas, identityProviderType)
	for name := range schemas.ResourceSchemas {
		if !slices.ContainsFunc(sinkKinds, func(kind sinkKind) bool { return "mayfly_"+kind.name == name }) {
			t.Errorf("%s is not in sinkKinds, so the sink, leak and fault suites miss it", name)
		}
	}
	delete(schemas.DataSourceSchemas, "mayfly_revision")     // It holds no value.
	delete(schemas.DataSourceSchemas, "mayfly_plain_values") // It refuses a secret.
	equal(w, "data sources and functions, whose results Terraform would record", len(schemas.DataSourceSchemas)+len(schemas.Functions), 0)
}

func (w *world) tapOf(operation string) *tap.Tap {
	if strings.HasPrefix(operation, "kubernetes:") {
		return w.KubeTap
	}
	return w.AWSTap
}
