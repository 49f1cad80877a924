package awsclient

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// SecretValue is a stored value. Only Secrets Manager has binary ones.
type SecretValue struct {
	Bytes  []byte
	Binary bool
}

// SecretVersion is one version of a secret.
type SecretVersion struct {
	SecretValue
	ARN     string
	Name    string
	ID      string
	Stages  []string
	Created time.Time
}

// SecretDescription is what can be known of a secret without reading it.
type SecretDescription struct {
	ARN       string
	CurrentID string   // "" if it has no value yet
	Labelled  []string // the IDs of the versions that have a stage
	Rotates   bool
	// Neither a replica nor a secret that a service owns takes a put.
	PrimaryRegion string // "" unless it is a replica
	OwningService string
}

// GetSecret reads a version. An empty ID and stage mean AWSCURRENT.
func (c *Client) GetSecret(ctx context.Context, secretID, versionID, stage string) (SecretVersion, error) {
	out, err := secretsmanager.NewFromConfig(c.Config).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{
		SecretId: &secretID, VersionId: optional(versionID), VersionStage: optional(stage),
	})
	if err != nil {
		return SecretVersion{}, err
	}
	value, ok := secretValue(out.SecretString, out.SecretBinary)
	if !ok {
		return SecretVersion{}, c.Fail(ctx, fault.Malformed())
	}
	return SecretVersion{
		SecretValue: value, ARN: aws.ToString(out.ARN), Name: aws.ToString(out.Name),
		ID: aws.ToString(out.VersionId), Stages: out.VersionStages, Created: aws.ToTime(out.CreatedDate),
	}, nil
}

func secretValue(text *string, binary []byte) (SecretValue, bool) {
	if len(binary) > 0 {
		return SecretValue{Bytes: binary, Binary: true}, true
	}
	return SecretValue{Bytes: []byte(aws.ToString(text))}, text != nil
}

// DescribeSecret fails for a secret that is scheduled for deletion, as a read would.
func (c *Client) DescribeSecret(ctx context.Context, secretID string) (SecretDescription, error) {
	out, err := secretsmanager.NewFromConfig(c.Config).DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &secretID})
	switch {
	case err != nil:
		return SecretDescription{}, err
	case out.ARN == nil:
		return SecretDescription{}, c.Fail(ctx, fault.Malformed())
	case out.DeletedDate != nil:
		return SecretDescription{}, c.Fail(ctx, &fault.Error{Kind: beingDeleted.kind, Cause: beingDeleted.cause, Fix: beingDeleted.fix})
	}
	description := SecretDescription{ARN: *out.ARN, Rotates: aws.ToBool(out.RotationEnabled), OwningService: aws.ToString(out.OwningService)}
	if primary := aws.ToString(out.PrimaryRegion); primary != RegionOf(*out.ARN) {
		description.PrimaryRegion = primary
	}
	for id, stages := range out.VersionIdsToStages {
		description.Labelled = append(description.Labelled, id)
		if slices.Contains(stages, "AWSCURRENT") {
			description.CurrentID = id
		}
	}
	return description, nil
}

// PutSecret makes value the current version, and returns its ID. The SDK sends
// one random token with every attempt, so a retry adds no second version.
func (c *Client) PutSecret(ctx context.Context, secretID string, value SecretValue) (string, error) {
	input := &secretsmanager.PutSecretValueInput{SecretId: &secretID}
	if value.Binary {
		input.SecretBinary = value.Bytes
	} else {
		input.SecretString = new(string(value.Bytes))
	}
	out, err := secretsmanager.NewFromConfig(c.Config).PutSecretValue(redact.With(ctx, value.Bytes), input)
	if err != nil {
		return "", err
	}
	if out.VersionId == nil {
		return "", c.Fail(ctx, fault.Malformed())
	}
	return *out.VersionId, nil
}

var randomSuffix = regexp.MustCompile(`-[a-zA-Z0-9]{6}$`)

// SecretIDs lists the IDs that name the secret with the given ARN: the ARN,
// the ARN less its random suffix, and the name.
func SecretIDs(secretARN string) []string {
	partial := randomSuffix.ReplaceAllString(secretARN, "")
	parsed, err := arn.Parse(partial)
	if err != nil {
		return nil
	}
	return []string{secretARN, partial, strings.TrimPrefix(parsed.Resource, "secret:")}
}
