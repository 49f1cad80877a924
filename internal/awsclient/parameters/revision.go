package parameters

import (
	"context"
	"strconv"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/stored"
	"terraform-provider-mayfly/internal/fault"
)

// ParameterRevision is never older than a version that this process has written.
func (c *Client) ParameterRevision(ctx context.Context, name string) (stored.Revision, error) {
	found, err := afterParameterWrites(ctx, c, func() (stamp, map[string]stamp, error) {
		found, err := c.describeStamp(ctx, name)
		return found, map[string]stamp{name: found}, err
	})
	if err == nil && found.version == 0 {
		err = c.Fail(ctx, awsclient.Absent())
	}
	return stored.Revision{Current: stored.DatedVersion{ID: strconv.FormatInt(found.version, 10), Made: found.modified}}, err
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
