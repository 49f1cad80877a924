package secrets

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"

	"terraform-provider-mayfly/internal/fault"
)

// VersionDate says when a version was made, whether or not it still has a label. It needs no right to a value.
func (c *Client) VersionDate(ctx context.Context, secretID, versionID string) (made time.Time, err error) {
	err = c.EachPage(ctx, func(token *string) (*string, int, error) {
		out, err := secretsmanager.NewFromConfig(c.Config).ListSecretVersionIds(ctx, &secretsmanager.ListSecretVersionIdsInput{
			SecretId: &secretID, IncludeDeprecated: new(true), MaxResults: new(int32(secretsPerPage)), NextToken: token,
		})
		if err != nil {
			return nil, 0, err
		}
		for _, version := range out.Versions {
			if aws.ToString(version.VersionId) == versionID {
				made = aws.ToTime(version.CreatedDate)
				return nil, 0, nil
			}
		}
		return out.NextToken, 0, nil
	})
	if err == nil && made.IsZero() {
		err = c.Fail(ctx, &fault.Error{Kind: fault.NotFound, Cause: "The secret no longer has the version that is in state."})
	}
	return made, err
}
