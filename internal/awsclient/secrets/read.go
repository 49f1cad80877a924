package secrets

import (
	"context"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

const (
	currentStage  = "AWSCURRENT"
	previousStage = "AWSPREVIOUS"
	rotationStage = "AWSPENDING"
)

// Version is one version of a secret.
type Version struct {
	stored.Value
	ARN     string
	Name    string
	ID      string
	Stages  []string
	Created time.Time
}

// Description is what can be known of a secret without reading it.
type Description struct {
	ARN        string
	CurrentID  string            // "" if it has no value yet
	PreviousID string            // the version that has AWSPREVIOUS, if one does
	PendingID  string            // the version that has AWSPENDING, if one does
	Labelled   []string          // the IDs of the versions that have a stage
	Labels     map[string]string // the version that has each stage
	Rotates    bool
	// Neither a replica nor a secret that a service owns takes a put.
	PrimaryRegion string // "" unless it is a replica
	OwningService string

	tags []types.Tag
}

// GetSecret reads a version. An empty ID and stage mean AWSCURRENT, which is
// never older than a version that this process has written.
func (c *Client) GetSecret(ctx context.Context, secretID, versionID, stage string) (Version, error) {
	if versionID != "" || (stage != "" && stage != currentStage) {
		return c.getSecret(ctx, secretID, versionID, stage)
	}
	outdated := false
	version, err := call.Until(ctx, call.Lag, func() (Version, error) {
		version, err := c.getSecret(ctx, secretID, "", currentStage)
		if outdated = false; err == nil {
			version, outdated = c.noOlderThanWritten(ctx, version)
		}
		return version, err
	}, func(_ Version, err error) bool { return !outdated && !c.lacksWrittenSecret(secretID, err) })
	if outdated {
		return Version{}, c.Fail(ctx, stored.StillLagging())
	}
	return version, err
}

// noOlderThanWritten checks a reading of AWSCURRENT against the version that
// this process wrote. It returns the one that is current, if it can tell.
func (c *Client) noOlderThanWritten(ctx context.Context, read Version) (current Version, outdated bool) {
	history := c.writes.secret(read.ARN)
	if history.accepts(read.ID) {
		return read, false
	}
	written, err := c.getSecret(ctx, read.ARN, history.written, "")
	switch {
	case err == nil && read.Created.After(written.Created):
		c.writes.sawSecret(read.ARN, read.ID)
		return read, false
	case err == nil && slices.Contains(written.Stages, currentStage):
		return written, false
	case fault.Is(err, fault.NotFound):
		return read, true
	}
	// Only the labels of all versions together tell a roll-back from a lag.
	secret, err := c.DescribeSecret(ctx, read.ARN)
	return read, err != nil || secret.CurrentID != read.ID
}

func (c *Client) getSecret(ctx context.Context, secretID, versionID, stage string) (Version, error) {
	out, err := secretsmanager.NewFromConfig(c.Config).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{
		SecretId: &secretID, VersionId: awsclient.Optional(versionID), VersionStage: awsclient.Optional(stage),
	})
	if fault.Is(err, fault.Denied) && versionID != "" && stage == "" {
		failure := fault.From(err)
		failure.Fix += " This read is by version ID, which a policy conditioned on secretsmanager:VersionStage always denies."
		return Version{}, failure
	}
	if err != nil {
		return Version{}, err
	}
	value, ok := secretValue(out.SecretString, out.SecretBinary)
	if !ok {
		return Version{}, c.Fail(ctx, fault.Malformed())
	}
	return Version{
		Value: value, ARN: aws.ToString(out.ARN), Name: aws.ToString(out.Name),
		ID: aws.ToString(out.VersionId), Stages: out.VersionStages, Created: aws.ToTime(out.CreatedDate),
	}, nil
}

func secretValue(text *string, binary []byte) (stored.Value, bool) {
	if len(binary) > 0 {
		return stored.Value{Bytes: binary, Binary: true}, true
	}
	return stored.Value{Bytes: []byte(aws.ToString(text))}, text != nil
}

// DescribeSecret fails for a secret that is scheduled for deletion, as a read
// would. Its CurrentID is never older than a version that this process has written.
func (c *Client) DescribeSecret(ctx context.Context, secretID string) (Description, error) {
	secret, err := call.Until(ctx, call.Lag, func() (Description, error) {
		return c.describeSecret(ctx, secretID)
	}, func(secret Description, err error) bool {
		return !c.lacksWrittenSecret(secretID, err) && c.writes.secret(secret.ARN).shownBy(secret.CurrentID, secret.PreviousID)
	})
	if err != nil {
		return Description{}, err
	}
	if history := c.writes.secret(secret.ARN); history.lagsIn(secret.CurrentID, secret.PreviousID) {
		secret.CurrentID, secret.PreviousID, secret.Labelled = history.written, secret.CurrentID, union(secret.Labelled, history.written)
	}
	c.writes.sawSecret(secret.ARN, secret.CurrentID, secret.Labelled...)
	return secret, nil
}

func (c *Client) describeSecret(ctx context.Context, secretID string) (Description, error) {
	out, err := secretsmanager.NewFromConfig(c.Config).DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &secretID})
	switch {
	case err != nil:
		return Description{}, err
	case out.ARN == nil:
		return Description{}, c.Fail(ctx, fault.Malformed())
	case out.DeletedDate != nil:
		return Description{}, c.Fail(ctx, awsclient.BeingDeleted())
	}
	description := Description{
		ARN: *out.ARN, Rotates: aws.ToBool(out.RotationEnabled), OwningService: aws.ToString(out.OwningService), tags: out.Tags,
	}
	if primary := aws.ToString(out.PrimaryRegion); primary != awsclient.RegionOf(*out.ARN) {
		description.PrimaryRegion = primary
	}
	labels := map[string]string{}
	for id, stages := range out.VersionIdsToStages {
		description.Labelled = append(description.Labelled, id)
		for _, stage := range stages {
			labels[stage] = id
		}
	}
	description.Labels = labels
	description.CurrentID, description.PreviousID, description.PendingID = labels[currentStage], labels[previousStage], labels[rotationStage]
	return description, nil
}
