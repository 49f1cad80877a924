package secrets

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// SecretRevision is never older than a version that this process has written.
func (c *Client) SecretRevision(ctx context.Context, secretID string) (stored.Revision, error) {
	var secretARN string
	revision, err := call.Until(ctx, call.Lag, func() (_ stored.Revision, err error) {
		var versions labelled
		versions, secretARN, err = c.listStages(ctx, secretID)
		return stored.Revision{Current: versions[currentStage], Previous: versions[previousStage]}, err
	}, func(revision stored.Revision, err error) bool {
		showsWrite := c.writes.secret(secretARN).shownBy(revision.Current.ID, revision.Previous.ID)
		return !c.lacksWrittenSecret(secretID, err) && (err != nil || showsWrite)
	})
	history := c.writes.secret(secretARN)
	switch {
	case err != nil:
		return stored.Revision{}, err
	case history.lagsIn(revision.Current.ID, revision.Previous.ID):
		return stored.Revision{}, c.Fail(ctx, stored.StillLagging())
	case revision.Current.ID == "":
		return stored.Revision{}, c.Fail(ctx, &fault.Error{
			Kind: fault.NotFound, Cause: "It has no value yet.",
			Fix: "If this apply writes the value, name the writer's `version_id` in `wait_for`.",
		})
	}
	c.writes.sawSecret(secretARN, revision.Current.ID, revision.Current.ID, revision.Previous.ID)
	revision.ARN, revision.Name = secretARN, IDs(secretARN)[2] // The last of its IDs is its name.
	return revision, nil
}

// labelled is a secret's versions by label.
type labelled map[string]stored.DatedVersion

func (c *Client) listStages(ctx context.Context, secretID string) (versions labelled, secretARN string, err error) {
	versions = labelled{}
	err = c.EachPage(ctx, func(token *string) (*string, int, error) {
		out, err := secretsmanager.NewFromConfig(c.Config).ListSecretVersionIds(ctx,
			&secretsmanager.ListSecretVersionIdsInput{SecretId: &secretID, MaxResults: new(int32(secretsPerPage)), NextToken: token})
		if err != nil {
			return nil, 0, err
		}
		if secretARN = aws.ToString(out.ARN); IDs(secretARN) == nil {
			return nil, 0, c.Fail(ctx, fault.Malformed())
		}
		for _, version := range out.Versions {
			if version.VersionId == nil || version.CreatedDate == nil {
				return nil, 0, c.Fail(ctx, fault.Malformed())
			}
			for _, stage := range version.VersionStages {
				versions[stage] = stored.DatedVersion{ID: *version.VersionId, Made: *version.CreatedDate}
			}
		}
		return out.NextToken, 0, nil
	})
	return versions, secretARN, err
}
