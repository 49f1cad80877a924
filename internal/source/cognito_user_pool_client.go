package source

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/awsclient/secrets"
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
		MarkdownDescription: "Reads the secret of a Cognito app client, from Secrets Manager if Cognito publishes it there. " +
			"Manage the client with the resource of the same name, since `aws_cognito_user_pool_client` stores the secret in state. See the [Cognito guide](../guides/cognito.md).",
		Attributes: withAWS(attributes{
			"user_pool_id": required("ID of the user pool, such as `eu-west-1_AbCdEf123`."),
			"client_id":    required("ID of the app client."),
			"name":         output("Name of the app client."),
			"client_secret": secret("The published secret, or else the one that the client was created with; null for a public client. " +
				"If the client has been given a newer secret, which Cognito hides, the read fails."),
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
	if arn := aws.ToString(out.UserPoolClient.ClientSecretArn); arn != "" {
		m.ClientSecret, err = publishedClientSecret(ctx, client, arn)
		return err
	}
	if secret := aws.ToString(out.UserPoolClient.ClientSecret); secret != "" {
		m.ClientSecret = types.StringValue(secret)
	}
	return confirmNoneHidden(ctx, o, client, m)
}

func publishedClientSecret(ctx context.Context, client *awsclient.Client, arn string) (types.String, error) {
	ctx = call.For(ctx, "read the published client secret", arn)
	// The same apply may have just published it.
	version, err := call.Until(ctx, call.Lag, func() (secrets.Version, error) { return secrets.New(client).GetSecret(ctx, arn, "", "") }, call.Found)
	if err != nil {
		return types.StringNull(), err
	}
	var published struct{ ClientSecretValue string }
	if json.Unmarshal(version.Bytes, &published) != nil || published.ClientSecretValue == "" {
		return types.StringNull(), client.Fail(ctx, &fault.Error{
			Cause: "It is not a JSON object with a `clientSecretValue`.",
			Fix:   "Check that nothing but Cognito writes to this secret.",
		})
	}
	return types.StringValue(published.ClientSecretValue), nil
}

// confirmNoneHidden fails for a client with a secret that was added later. Cognito shows only the one that a client was created with.
func confirmNoneHidden(ctx context.Context, o *opening, client *awsclient.Client, m *poolClientModel) error {
	shown := 1
	if m.ClientSecret.IsNull() {
		shown = 0
	}
	out, err := cognitoidentityprovider.NewFromConfig(client.Config).ListUserPoolClientSecrets(ctx,
		&cognitoidentityprovider.ListUserPoolClientSecretsInput{UserPoolId: &m.PoolID, ClientId: &m.ClientID})
	switch {
	// Cognito refuses the secret operations for some kinds of client. No right would mend that, so the read goes on.
	case fault.HasCode(err, "InvalidParameterException"):
		o.diags.AddWarning("Cannot tell whether the app client has a newer secret", fmt.Sprintf(
			"`client_secret` is the secret that app client %q was created with, or null if it has none now. "+
				"Its secrets cannot be listed to rule out a later one. %s", m.ClientID, fault.From(err).Detail()))
	case err != nil:
		return err
	case len(out.ClientSecrets) > shown:
		return client.Fail(ctx, &fault.Error{
			Cause: "It has a secret that was added after its creation, and Cognito never shows such a secret.",
			Fix:   "Read the secret from where it was stored when it was added, such as the source of `client_secret_wo`.",
		})
	}
	return nil
}
