package source

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
)

// STSCredentials is mayfly_sts_credentials.
func STSCredentials() ephemeral.EphemeralResource {
	return &source[credentialsModel]{name: "sts_credentials", schema: credentialsSchema, open: openCredentials}
}

type credentialsModel struct {
	onAWS
	AccessKey types.String `tfsdk:"access_key"`
	SecretKey types.String `tfsdk:"secret_key"`
	Token     types.String `tfsdk:"token"`
	ExpiresAt types.String `tfsdk:"expires_at"`
}

func credentialsSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Gives the credentials of `role_arn`, or else the provider's own, for a provider that cannot find or assume them itself.",
		Attributes: withAWS(attributes{
			"access_key": secret("The access key ID."),
			"secret_key": secret("The secret access key."),
			"token":      secret("The session token; null for a long-lived key."),
			"expires_at": output("When the credentials end, in RFC 3339; null if they do not, or their source does not say."),
		}),
	}
}

func openCredentials(ctx context.Context, o *opening, m *credentialsModel) error {
	ctx = call.For(ctx, "get AWS credentials", "")
	client, err := m.connect(ctx, o, "")
	if err != nil {
		return err
	}
	credentials, err := client.Credentials(ctx)
	if err != nil {
		return err
	}
	m.AccessKey, m.SecretKey = types.StringValue(credentials.AccessKeyID), types.StringValue(credentials.SecretAccessKey)
	if credentials.SessionToken != "" {
		m.Token = types.StringValue(credentials.SessionToken)
	}
	if credentials.CanExpire {
		m.ExpiresAt = timestamp(credentials.Expires)
	}
	return nil
}
