package cognito

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	idp "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	idptypes "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// remote is one app client in Cognito.
type remote struct {
	*awsclient.Client

	poolID string
	id     string // "" until it has been created
}

// connect makes no network call.
func (r *poolClient) connect(ctx context.Context, m *model) (*remote, error) {
	poolID := m.PoolID.ValueString()
	client, err := r.clients.AWS(ctx, awsclient.Target{Region: cmp.Or(m.Region.ValueString(), awsclient.RegionOfPool(poolID))})
	if err != nil {
		return nil, err
	}
	return &remote{Client: client, poolID: poolID, id: m.ID.ValueString()}, nil
}

// api is not a field, for the reason that awsclient.EachPage gives.
func (c *remote) api() *idp.Client {
	return idp.NewFromConfig(c.Config)
}

// task names what the calls under ctx are for, in errors and logs.
func task(ctx context.Context, verb string, m *model) context.Context {
	name := cmp.Or(m.ID.ValueString(), m.Name.ValueString())
	return call.For(ctx, fmt.Sprintf("%s app client %q of user pool", verb, name), m.PoolID.ValueString())
}

// command returns an AWS CLI command on a client of the pool, for a message.
func (c *remote) command(name, clientID string) string {
	return fmt.Sprintf("  aws cognito-idp %s --region %s --user-pool-id %s --client-id %s", name, c.Region(), c.poolID, clientID)
}

// describe waits out "not found": a new client that passed for a deleted one would be made twice.
func (c *remote) describe(ctx context.Context) (*idptypes.UserPoolClientType, error) {
	out, err := call.Until(ctx, call.Lag, func() (*idp.DescribeUserPoolClientOutput, error) {
		return c.api().DescribeUserPoolClient(ctx, &idp.DescribeUserPoolClientInput{UserPoolId: &c.poolID, ClientId: &c.id})
	}, call.Found)
	if err != nil {
		return nil, err
	}
	return c.whole(ctx, out.UserPoolClient)
}

func (c *remote) whole(ctx context.Context, client *idptypes.UserPoolClientType) (*idptypes.UserPoolClientType, error) {
	if client == nil || client.ClientId == nil || client.ClientName == nil {
		return nil, c.Fail(ctx, fault.Malformed())
	}
	return client, nil
}

// namesakes returns the IDs of the pool's clients that have the name.
func (c *remote) namesakes(ctx context.Context, name string) ([]string, error) {
	var ids []string
	err := c.EachPage(ctx, func(token *string) (*string, int, error) {
		page, err := c.api().ListUserPoolClients(ctx, &idp.ListUserPoolClientsInput{
			UserPoolId: &c.poolID, MaxResults: new(int32(60)), NextToken: token,
		})
		if err != nil {
			return nil, 0, err
		}
		for _, client := range page.UserPoolClients {
			if aws.ToString(client.ClientName) == name {
				ids = append(ids, aws.ToString(client.ClientId))
			}
		}
		return page.NextToken, len(ids), nil
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}

// secretIDs lists the client's secrets, oldest first.
func (c *remote) secretIDs(ctx context.Context) ([]string, error) {
	out, err := c.api().ListUserPoolClientSecrets(ctx, &idp.ListUserPoolClientSecretsInput{UserPoolId: &c.poolID, ClientId: &c.id})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(out.ClientSecrets, func(a, b idptypes.ClientSecretDescriptorType) int {
		return aws.ToTime(a.ClientSecretCreateDate).Compare(aws.ToTime(b.ClientSecretCreateDate))
	})
	var ids []string
	for _, secret := range out.ClientSecrets {
		if secret.ClientSecretId == nil {
			return nil, c.Fail(ctx, fault.Malformed())
		}
		ids = append(ids, *secret.ClientSecretId)
	}
	return ids, nil
}

func (c *remote) deleteSecret(ctx context.Context, secretID string) error {
	_, err := c.api().DeleteUserPoolClientSecret(ctx, &idp.DeleteUserPoolClientSecretInput{
		UserPoolId: &c.poolID, ClientId: &c.id, ClientSecretId: &secretID,
	})
	if fault.Is(err, fault.NotFound) {
		return nil
	}
	return err
}

// withFix replaces the general advice on an error with advice for this resource.
func withFix(err error, fix string) error {
	failure := fault.From(err)
	failure.Fix = fix
	return failure
}
