package awsclient

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

const (
	currentStage  = "AWSCURRENT"
	previousStage = "AWSPREVIOUS"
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
	ARN        string
	CurrentID  string   // "" if it has no value yet
	PreviousID string   // the version that has AWSPREVIOUS, if one does
	Labelled   []string // the IDs of the versions that have a stage
	Rotates    bool
	// Neither a replica nor a secret that a service owns takes a put.
	PrimaryRegion string // "" unless it is a replica
	OwningService string

	tags []types.Tag
}

// GetSecret reads a version. An empty ID and stage mean AWSCURRENT, which is
// never older than a version that this process has written.
func (c *Client) GetSecret(ctx context.Context, secretID, versionID, stage string) (SecretVersion, error) {
	if versionID != "" || (stage != "" && stage != currentStage) {
		return c.getSecret(ctx, secretID, versionID, stage)
	}
	outdated := false
	version, err := call.Until(ctx, call.Lag, func() (SecretVersion, error) {
		version, err := c.getSecret(ctx, secretID, "", currentStage)
		if outdated = false; err == nil {
			version, outdated = c.noOlderThanWritten(ctx, version)
		}
		return version, err
	}, func(_ SecretVersion, err error) bool { return !outdated && !c.lacksWrittenSecret(secretID, err) })
	if outdated {
		return SecretVersion{}, c.stillLagging(ctx)
	}
	return version, err
}

// noOlderThanWritten checks a reading of AWSCURRENT against the version that
// this process wrote. It returns the one that is current, if it can tell.
func (c *Client) noOlderThanWritten(ctx context.Context, read SecretVersion) (current SecretVersion, outdated bool) {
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

func (c *Client) getSecret(ctx context.Context, secretID, versionID, stage string) (SecretVersion, error) {
	out, err := secretsmanager.NewFromConfig(c.Config).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{
		SecretId: &secretID, VersionId: optional(versionID), VersionStage: optional(stage),
	})
	if fault.Is(err, fault.Denied) && versionID != "" && stage == "" {
		failure := fault.From(err)
		failure.Fix += " This read is by version ID, which a policy conditioned on secretsmanager:VersionStage always denies."
		return SecretVersion{}, failure
	}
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

// DescribeSecret fails for a secret that is scheduled for deletion, as a read
// would. Its CurrentID is never older than a version that this process has written.
func (c *Client) DescribeSecret(ctx context.Context, secretID string) (SecretDescription, error) {
	secret, err := call.Until(ctx, call.Lag, func() (SecretDescription, error) {
		return c.describeSecret(ctx, secretID)
	}, func(secret SecretDescription, err error) bool {
		return !c.lacksWrittenSecret(secretID, err) && c.writes.secret(secret.ARN).shownBy(secret.CurrentID, secret.PreviousID)
	})
	if err != nil {
		return SecretDescription{}, err
	}
	if history := c.writes.secret(secret.ARN); history.lagsIn(secret.CurrentID, secret.PreviousID) {
		secret.CurrentID, secret.PreviousID, secret.Labelled = history.written, secret.CurrentID, union(secret.Labelled, history.written)
	}
	c.writes.sawSecret(secret.ARN, secret.CurrentID, secret.Labelled...)
	return secret, nil
}

func (c *Client) describeSecret(ctx context.Context, secretID string) (SecretDescription, error) {
	out, err := secretsmanager.NewFromConfig(c.Config).DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &secretID})
	switch {
	case err != nil:
		return SecretDescription{}, err
	case out.ARN == nil:
		return SecretDescription{}, c.Fail(ctx, fault.Malformed())
	case out.DeletedDate != nil:
		return SecretDescription{}, c.Fail(ctx, &fault.Error{Kind: beingDeleted.kind, Cause: beingDeleted.cause, Fix: beingDeleted.fix})
	}
	description := SecretDescription{ARN: *out.ARN, Rotates: aws.ToBool(out.RotationEnabled), OwningService: aws.ToString(out.OwningService), tags: out.Tags}
	if primary := aws.ToString(out.PrimaryRegion); primary != RegionOf(*out.ARN) {
		description.PrimaryRegion = primary
	}
	for id, stages := range out.VersionIdsToStages {
		description.Labelled = append(description.Labelled, id)
		if slices.Contains(stages, currentStage) {
			description.CurrentID = id
		}
		if slices.Contains(stages, previousStage) {
			description.PreviousID = id
		}
	}
	return description, nil
}

// CheckWritable refuses a secret that AWS would take no value for.
func (c *Client) CheckWritable(ctx context.Context, secret SecretDescription) error {
	switch {
	case secret.PrimaryRegion != "":
		return c.Fail(ctx, &fault.Error{
			Cause: "It is a replica of a secret in " + secret.PrimaryRegion + ", and a replica takes no writes.",
			Fix:   "Write to the primary secret, by its ARN or with `region = \"" + secret.PrimaryRegion + "\"`. AWS copies the value here.",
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
	c.writes.wroteSecret(cmp.Or(aws.ToString(out.ARN), secretID), *out.VersionId)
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
