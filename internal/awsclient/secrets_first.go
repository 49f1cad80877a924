package awsclient

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// PutFirstValue makes value current only if the secret has no value yet. A
// secret's first version gets AWSCURRENT whatever the put asks for, so asking
// for another label makes the put conditional.
func (c *Client) PutFirstValue(ctx context.Context, secretARN string, value SecretValue) (versionID string, first bool, err error) {
	input := &secretsmanager.PutSecretValueInput{SecretId: &secretARN, SecretBinary: value.Bytes, VersionStages: []string{pendingStage}}
	if !value.Binary {
		input.SecretString, input.SecretBinary = new(string(value.Bytes)), nil
	}
	out, err := secretsmanager.NewFromConfig(c.Config).PutSecretValue(redact.With(ctx, value.Bytes), input)
	if err != nil {
		return "", false, err
	}
	if out.VersionId == nil {
		return "", false, c.Fail(ctx, fault.Malformed())
	}
	(&sharedWrite{client: c, secretARN: secretARN, staged: *out.VersionId}).unstage(ctx, nil)
	if slices.Contains(out.VersionStages, currentStage) {
		c.writes.wroteSecret(secretARN, *out.VersionId)
		return *out.VersionId, true, nil
	}
	// Until a read shows the other value, trying again would only add versions.
	secret, err := call.Until(ctx, call.Lag, func() (SecretDescription, error) { return c.DescribeSecret(ctx, secretARN) },
		func(secret SecretDescription, err error) bool { return err != nil || secret.CurrentID != "" })
	if err == nil && secret.CurrentID == "" {
		err = c.stillLagging(ctx)
	}
	return *out.VersionId, secret.CurrentID == *out.VersionId, err
}
