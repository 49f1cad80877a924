package source

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// CognitoUserPoolClient is mayfly_cognito_user_pool_client.
func CognitoUserPoolClient() ephemeral.EphemeralResource {
	return &source[poolClientModel]{name: "cognito_user_pool_client", schema: poolClientSchema, open: openPoolClient}
}

type poolClientModel struct {
	onAWS
	PoolID       string       `tfsdk:"user_pool_id"`
	ClientID     string       `tfsdk:"client_id"`
	Name         types.String `tfsdk:"name"`
	ClientSecret types.String `tfsdk:"client_secret"`
}

func poolClientSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Reads the secret of a Cognito app client. If `aws_cognito_user_pool_client` manages the client, that resource still stores the secret in its own state: see the [Cognito guide](../guides/cognito.md).",
		Attributes: withAWS(attributes{
			"user_pool_id":  required("ID of the user pool, such as `eu-west-1_AbCdEf123`."),
			"client_id":     required("ID of the app client."),
			"name":          output("Name of the app client."),
			"client_secret": secret("The client's secret; null for a public client."),
		}),
	}
}

func openPoolClient(ctx context.Context, o *opening, m *poolClientModel) error {
	ctx = call.For(ctx, fmt.Sprintf("read app client %q of user pool", m.ClientID), m.PoolID)
	client, err := m.connect(ctx, o, awsclient.RegionOfPool(m.PoolID))
	if err != nil {
		return err
	}
	out, err := call.Until(ctx, lag(ctx, false), func() (*cognitoidentityprovider.DescribeUserPoolClientOutput, error) {
		return cognitoidentityprovider.NewFromConfig(client.Config).DescribeUserPoolClient(ctx,
			&cognitoidentityprovider.DescribeUserPoolClientInput{UserPoolId: &m.PoolID, ClientId: &m.ClientID})
	}, call.Found)
	if err != nil {
		return err
	}
	if out.UserPoolClient == nil || out.UserPoolClient.ClientId == nil {
		return client.Fail(ctx, fault.Malformed())
	}
	m.Name = types.StringPointerValue(out.UserPoolClient.ClientName)
	if secret := aws.ToString(out.UserPoolClient.ClientSecret); secret != "" {
		m.ClientSecret = types.StringValue(secret)
	}
	return nil
}
