package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	smtypes "github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"terraform-provider-mayfly/internal/kube"
)

// PutSecret creates a Secrets Manager secret, or rotates it.
func (t *Tenant) PutSecret(ctx context.Context, name, value string) error {
	client := secretsmanager.NewFromConfig(t.Direct)
	_, err := client.CreateSecret(ctx, &secretsmanager.CreateSecretInput{Name: &name, SecretString: &value})
	if _, exists := errors.AsType[*smtypes.ResourceExistsException](err); exists {
		_, err = client.PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{SecretId: &name, SecretString: &value})
	}
	return err
}

// PutParameter creates or overwrites a SecureString.
func (t *Tenant) PutParameter(ctx context.Context, name, value string) error {
	_, err := ssm.NewFromConfig(t.Direct).PutParameter(ctx, &ssm.PutParameterInput{
		Name: &name, Value: &value, Type: ssmtypes.ParameterTypeSecureString, Overwrite: new(true),
	})
	return err
}

// SecretsPath is the API path of the namespace's Secrets.
func (t *Tenant) SecretsPath() string {
	return "/api/v1/namespaces/" + t.Namespace + "/secrets"
}

// KubernetesSecret reads a Secret in the tenant's namespace.
func (t *Tenant) KubernetesSecret(ctx context.Context, name string) (secret kube.Secret, err error) {
	reply, err := t.Stack.Cluster.Fetch(ctx, http.MethodGet, t.SecretsPath()+"/"+name, "")
	if err == nil {
		err = json.Unmarshal(reply, &secret)
	}
	return secret, err
}
