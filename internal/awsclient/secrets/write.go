package secrets

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// CheckWritable refuses a secret that AWS would take no value for.
func (c *Client) CheckWritable(ctx context.Context, secret Description) error {
	switch {
	case secret.PrimaryRegion != "":
		return c.Fail(ctx, &fault.Error{
			Cause: "It is a replica of a secret in " + secret.PrimaryRegion + ", and a replica takes no writes.",
			Fix: "Write to the primary secret, by its ARN or with `region = \"" + secret.PrimaryRegion + "\"`. " +
				"AWS copies the value here.",
		})
	case secret.OwningService != "":
		return c.Fail(ctx, &fault.Error{
			Cause: "It is managed by the AWS service " + secret.OwningService + ", and only that service may write to it.",
			Fix:   "Change the value through that service, or write to a secret of your own.",
		})
	}
	return nil
}

// PutSecret makes value the current version, and returns its ID. The SDK sends
// one random token with every attempt, so a retry adds no second version.
// It first waits for a rotation that is under way.
func (c *Client) PutSecret(ctx context.Context, secretID string, value stored.Value) (string, error) {
	ctx, _, cancel := c.Bound(ctx)
	defer cancel()
	if err := c.AwaitRotation(ctx, secretID); err != nil {
		return "", err
	}
	out, err := c.put(ctx, secretID, value)
	if err != nil {
		return "", err
	}
	c.writes.wroteSecret(cmp.Or(aws.ToString(out.ARN), secretID), *out.VersionId)
	return *out.VersionId, nil
}

// PutFirstValue makes value current only if the secret has no value yet. A
// secret's first version gets AWSCURRENT whatever the put asks for, so asking
// for another label makes the put conditional.
func (c *Client) PutFirstValue(ctx context.Context, secretARN string, value stored.Value) (versionID string, first bool, err error) {
	out, err := c.put(ctx, secretARN, value, draftStage)
	if err != nil {
		return "", false, err
	}
	c.unstage(ctx, secretARN, *out.VersionId)
	if slices.Contains(out.VersionStages, currentStage) {
		c.writes.wroteSecret(secretARN, *out.VersionId)
		return *out.VersionId, true, nil
	}
	// Until a read shows the other value, trying again would only add versions.
	secret, err := call.Until(ctx, call.Lag, func() (Description, error) { return c.DescribeSecret(ctx, secretARN) },
		func(secret Description, err error) bool { return err != nil || secret.CurrentID != "" })
	if err == nil && secret.CurrentID == "" {
		err = c.Fail(ctx, stored.StillLagging())
	}
	return *out.VersionId, secret.CurrentID == *out.VersionId, err
}

// put adds a version under the given labels, or as the current one. Its reply always has the version's ID.
func (c *Client) put(ctx context.Context, secretID string, value stored.Value, labels ...string) (*secretsmanager.PutSecretValueOutput, error) {
	input := &secretsmanager.PutSecretValueInput{SecretId: &secretID, VersionStages: labels}
	if value.Binary {
		input.SecretBinary = value.Bytes
	} else {
		input.SecretString = new(string(value.Bytes))
	}
	out, err := secretsmanager.NewFromConfig(c.Config).PutSecretValue(redact.With(ctx, value.Bytes), input)
	if err == nil && out.VersionId == nil {
		err = c.Fail(ctx, fault.Unconfirmed(fault.Malformed()))
	}
	return out, err
}

// unstage takes draftStage off a version. A failure is harmless: the next put moves the label.
func (c *Client) unstage(ctx context.Context, secretARN, versionID string) {
	_ = c.moveLabel(call.WithTimeout(ctx, call.Lag), secretARN, draftStage, versionID, "")
}
