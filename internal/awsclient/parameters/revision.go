package parameters

import (
	"context"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/fault"
)

// ParameterRevision is never older than a version that this process has written.
func (c *Client) ParameterRevision(ctx context.Context, name string) (stored.Revision, error) {
	found, err := afterParameterWrites(ctx, c, func() (*types.ParameterMetadata, map[string]stamp, error) {
		found, err := c.findParameter(ctx, name)
		if found == nil {
			return nil, map[string]stamp{name: {}}, err
		}
		return found, map[string]stamp{name: {found.Version, aws.ToTime(found.LastModifiedDate)}}, nil
	})
	switch {
	case err != nil:
		return stored.Revision{}, err
	case found == nil:
		return stored.Revision{}, c.Fail(ctx, awsclient.Absent())
	case found.Version == 0 || found.LastModifiedDate == nil || found.ARN == nil || found.Name == nil:
		return stored.Revision{}, c.Fail(ctx, fault.Malformed())
	}
	current := stored.DatedVersion{ID: strconv.FormatInt(found.Version, 10), Made: *found.LastModifiedDate}
	return stored.Revision{ARN: *found.ARN, Name: *found.Name, Current: current}, nil
}
