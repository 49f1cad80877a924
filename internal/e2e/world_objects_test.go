//go:build acceptance

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentity"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"
	"golang.org/x/sync/errgroup"

	"terraform-provider-mayfly/internal/kube"
	"terraform-provider-mayfly/internal/sandbox"
)

// These arrange and inspect the tenant's objects, past its taps.

func (w *world) secretsManager() *secretsmanager.Client {
	return secretsmanager.NewFromConfig(w.Direct)
}

func (w *world) ssm() *ssm.Client {
	return ssm.NewFromConfig(w.Direct)
}

func (w *world) putSecret(name, value string) string {
	w.Helper()
	w.ok(w.PutSecret(w.Context(), name, value))
	return value
}

// createSecret returns the secret's ARN.
func (w *world) createSecret(input secretsmanager.CreateSecretInput) string {
	return *must(w.secretsManager().CreateSecret(w.Context(), &input)).ARN
}

// liveSecret returns "" if there is no value.
func (w *world) liveSecret(name string) string {
	out, err := w.secretsManager().GetSecretValue(w.Context(), &secretsmanager.GetSecretValueInput{SecretId: &name})
	if err != nil {
		return ""
	}
	return aws.ToString(out.SecretString) + string(out.SecretBinary)
}

// liveMembers returns a JSON secret's members, which must be strings.
func (w *world) liveMembers(name string) data {
	members := data{}
	if value := w.liveSecret(name); value != "" {
		w.ok(json.Unmarshal([]byte(value), &members))
	}
	return members
}

func (w *world) putParameter(name, value string) string {
	w.Helper()
	w.ok(w.PutParameter(w.Context(), name, value))
	return value
}

// liveParameter returns "" if there is none.
func (w *world) liveParameter(name string) string {
	out, err := w.ssm().GetParameter(w.Context(), &ssm.GetParameterInput{Name: &name, WithDecryption: new(true)})
	if err != nil {
		return ""
	}
	return *out.Parameter.Value
}

func (w *world) describeParameter(name string) ssmtypes.ParameterMetadata {
	pages := ssm.NewDescribeParametersPaginator(w.ssm(), &ssm.DescribeParametersInput{
		ParameterFilters: []ssmtypes.ParameterStringFilter{{Key: new("Name"), Option: new("Equals"), Values: []string{name}}},
	})
	for {
		if page := must(pages.NextPage(w.Context())); len(page.Parameters) > 0 {
			return page.Parameters[0]
		}
	}
}

func (w *world) newKey() string {
	return *must(kms.NewFromConfig(w.Direct).CreateKey(w.Context(), nil)).KeyMetadata.Arn
}

// encrypt returns base64 ciphertext, under the context {purpose = "test"}.
func (w *world) encrypt(plaintext string) string {
	out := must(kms.NewFromConfig(w.Direct).Encrypt(w.Context(), &kms.EncryptInput{
		KeyId: new(w.newKey()), Plaintext: []byte(plaintext), EncryptionContext: map[string]string{"purpose": "test"},
	}))
	return base64.StdEncoding.EncodeToString(out.CiphertextBlob)
}

type appClient struct{ pool, id, secret string }

func (w *world) newAppClient(confidential bool) appClient {
	cognito := cognitoidentityprovider.NewFromConfig(w.Direct)
	pool := must(cognito.CreateUserPool(w.Context(), &cognitoidentityprovider.CreateUserPoolInput{PoolName: new("shop")})).UserPool
	client := must(cognito.CreateUserPoolClient(w.Context(), &cognitoidentityprovider.CreateUserPoolClientInput{
		UserPoolId: pool.Id, ClientName: new("backend"), GenerateSecret: confidential,
	})).UserPoolClient
	return appClient{*pool.Id, *client.ClientId, aws.ToString(client.ClientSecret)}
}

func (w *world) newIdentityPool() string {
	return *must(cognitoidentity.NewFromConfig(w.Direct).CreateIdentityPool(w.Context(), &cognitoidentity.CreateIdentityPoolInput{
		IdentityPoolName: new("shop"), DeveloperProviderName: new("login.shop"),
	})).IdentityPoolId
}

// kube makes an administrator's request. "NS" in the path is the namespace.
func (w *world) kube(method, path, format string, args ...any) []byte {
	w.Helper()
	reply, err := stack.Cluster.Fetch(w.Context(), method, strings.Replace(path, "NS", "namespaces/"+w.Namespace, 1), fmt.Sprintf(format, args...))
	w.ok(err)
	return reply
}

func (w *world) kubeSecret(name string) kube.Secret {
	w.Helper()
	secret, err := w.KubernetesSecret(w.Context(), name)
	w.ok(err)
	return secret
}

// kubeData returns nil if there is no such Secret.
func (w *world) kubeData(name string) map[string]string {
	secret, err := w.KubernetesSecret(w.Context(), name)
	if errors.Is(err, sandbox.ErrNotFound) {
		return nil
	}
	data := map[string]string{}
	for key, value := range must(secret, err).Data {
		data[key] = string(value)
	}
	return data
}

func (w *world) kubeSecrets() []kube.Secret {
	var list struct{ Items []kube.Secret }
	w.ok(json.Unmarshal(w.kube("GET", "/api/v1/NS/secrets", ""), &list))
	return list.Items
}

// putKubeData creates a Secret, or sets keys in it, as another writer would.
func (w *world) putKubeData(name string, data map[string]string) {
	w.Helper()
	if w.kubeData(name) == nil {
		w.kube("POST", "/api/v1/NS/secrets", `{"metadata": {"name": %q}, "stringData": %s}`, name, toJSON(data))
	} else {
		w.kube("PATCH", "/api/v1/NS/secrets/"+name, `{"stringData": %s}`, toJSON(data))
	}
}

// grant gives a role's RBAC group verbs on the namespace's Secrets and ConfigMaps.
func (w *world) grant(role string, verbs ...string) {
	const rbac = "/apis/rbac.authorization.k8s.io/v1/NS"
	w.kube("POST", rbac+"/roles", `{"metadata": {"name": %q},
		"rules": [{"apiGroups": [""], "resources": ["secrets", "configmaps"], "verbs": %s}]}`, role, toJSON(verbs))
	w.kube("POST", rbac+"/rolebindings", `{"metadata": {"name": %[1]q},
		"roleRef": {"kind": "Role", "name": %[1]q}, "subjects": [{"kind": "Group", "name": %[1]q}]}`, role)
}

// many runs arrange for 0 to n-1, a few at a time.
func (w *world) many(n int, arrange func(i int) error) {
	w.Helper()
	var group errgroup.Group
	group.SetLimit(4)
	for i := range n {
		group.Go(func() error { return arrange(i) })
	}
	w.ok(group.Wait())
}

type data = map[string]string
