package awsclient

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// DatedVersion is a version's ID, and when it was made.
type DatedVersion struct {
	ID   string
	Made time.Time
}

// Revision is what can be known of the current version with no right to its value.
type Revision struct {
	Current DatedVersion
	// Previous is the version that was current before. It is zero for a parameter.
	Previous DatedVersion
}

// SecretRevision is never older than a version that this process has written.
func (c *Client) SecretRevision(ctx context.Context, secretID string) (Revision, error) {
	var secretARN string
	revision, err := call.Until(ctx, call.Lag, func() (revision Revision, err error) {
		revision, secretARN, err = c.listStages(ctx, secretID)
		return revision, err
	}, func(revision Revision, err error) bool {
		return !c.lacksWrittenSecret(secretID, err) && (err != nil || c.writes.secret(secretARN).shownBy(revision.Current.ID, revision.Previous.ID))
	})
	history := c.writes.secret(secretARN)
	switch {
	case err != nil:
		return Revision{}, err
	case history.lagsIn(revision.Current.ID, revision.Previous.ID):
		return Revision{}, c.stillLagging(ctx)
	case revision.Current.ID == "":
		return Revision{}, c.Fail(ctx, &fault.Error{
			Kind: fault.NotFound, Cause: "It has no value yet.",
			Fix: "If this apply writes the value, name the writer's `version_id` in `wait_for`.",
		})
	}
	c.writes.sawSecret(secretARN, revision.Current.ID, revision.Current.ID, revision.Previous.ID)
	return revision, nil
}

func (c *Client) listStages(ctx context.Context, secretID string) (revision Revision, secretARN string, err error) {
	err = c.EachPage(ctx, func(token *string) (*string, int, error) {
		out, err := secretsmanager.NewFromConfig(c.Config).ListSecretVersionIds(ctx,
			&secretsmanager.ListSecretVersionIdsInput{SecretId: &secretID, MaxResults: new(int32(secretsPerPage)), NextToken: token})
		if err != nil {
			return nil, 0, err
		}
		if secretARN = aws.ToString(out.ARN); secretARN == "" {
			return nil, 0, c.Fail(ctx, fault.Malformed())
		}
		for _, version := range out.Versions {
			if version.VersionId == nil || version.CreatedDate == nil {
				return nil, 0, c.Fail(ctx, fault.Malformed())
			}
			if slices.Contains(version.VersionStages, currentStage) {
				revision.Current = DatedVersion{*version.VersionId, *version.CreatedDate}
			}
			if slices.Contains(version.VersionStages, previousStage) {
				revision.Previous = DatedVersion{*version.VersionId, *version.CreatedDate}
			}
		}
		return out.NextToken, 0, nil
	})
	return revision, secretARN, err
}

// ParameterRevision is never older than a version that this process has written.
func (c *Client) ParameterRevision(ctx context.Context, name string) (Revision, error) {
	found, err := afterParameterWrites(ctx, c, func() (stamp, map[string]stamp, error) {
		found, err := c.describeStamp(ctx, name)
		return found, map[string]stamp{name: found}, err
	})
	if err == nil && found.version == 0 {
		err = c.Fail(ctx, &fault.Error{Kind: absent.kind, Cause: absent.cause, Fix: absent.fix})
	}
	return Revision{Current: DatedVersion{strconv.FormatInt(found.version, 10), found.modified}}, err
}

// describeStamp gives the zero stamp for a parameter that does not exist.
func (c *Client) describeStamp(ctx context.Context, name string) (stamp, error) {
	found, err := c.findParameter(ctx, name)
	switch {
	case found == nil:
		return stamp{}, err
	case found.Version == 0 || found.LastModifiedDate == nil:
		return stamp{}, c.Fail(ctx, fault.Malformed())
	}
	return stamp{found.Version, *found.LastModifiedDate}, nil
}
