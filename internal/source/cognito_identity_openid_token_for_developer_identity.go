package source

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cognitoidentity"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
	"terraform-provider-mayfly/internal/redact"
)

// CognitoDeveloperToken is mayfly_cognito_identity_openid_token_for_developer_identity.
func CognitoDeveloperToken() ephemeral.EphemeralResource {
	return &source[developerTokenModel]{
		name: "cognito_identity_openid_token_for_developer_identity", schema: developerTokenSchema, open: openDeveloperToken,
	}
}

type developerTokenModel struct {
	onAWS
	PoolID        string            `tfsdk:"identity_pool_id"`
	IdentityID    types.String      `tfsdk:"identity_id"`
	Logins        map[string]string `tfsdk:"logins"`
	PrincipalTags map[string]string `tfsdk:"principal_tags"`
	Duration      *int64            `tfsdk:"token_duration"`
	Token         types.String      `tfsdk:"token"`
}

func developerTokenSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Gets an OpenID token for a user whom your own backend vouches for. Cognito creates or links the identity if it is new, during plan too, unless `wait_for = timestamp()`.",
		Attributes: withAWS(attributes{
			"identity_pool_id": required("ID of the identity pool, as `region:GUID`."),
			"identity_id": filled("An existing identity to link the logins to. "+
				"If omitted, the identity that Cognito found or made.", check.NotEmpty...),
			"logins": schema.MapAttribute{
				Required: true, Sensitive: true, ElementType: types.StringType,
				Validators:          []validator.Map{mapvalidator.NoNullValues(), mapvalidator.SizeBetween(1, 10)},
				MarkdownDescription: "The developer provider's name with the user's ID, and up to nine public providers with their tokens.",
			},
			"principal_tags": optionalMap("Tags for sessions that the token opens, for attribute-based access control."),
			"token_duration": between(1, 86400, "Lifetime of the token in seconds, up to 86,400. Defaults to 900."),
			"token":          secret("The OpenID token, which AssumeRoleWithWebIdentity accepts."),
		}),
	}
}

func openDeveloperToken(ctx context.Context, o *opening, m *developerTokenModel) error {
	ctx = redact.With(call.For(ctx, "get a token from identity pool", m.PoolID), slices.Collect(maps.Values(m.Logins))...)
	client, err := m.connect(ctx, o, awsclient.RegionOfPool(m.PoolID))
	if err != nil {
		return err
	}
	out, err := call.Until(ctx, lag(ctx, false), func() (*cognitoidentity.GetOpenIdTokenForDeveloperIdentityOutput, error) {
		return cognitoidentity.NewFromConfig(client.Config).GetOpenIdTokenForDeveloperIdentity(ctx, &cognitoidentity.GetOpenIdTokenForDeveloperIdentityInput{
			IdentityPoolId: &m.PoolID,
			IdentityId:     m.IdentityID.ValueStringPointer(),
			Logins:         m.Logins,
			PrincipalTags:  m.PrincipalTags,
			TokenDuration:  m.Duration,
		})
	}, call.Found)
	if err != nil {
		return err
	}
	if aws.ToString(out.Token) == "" {
		return client.Fail(ctx, fault.Malformed())
	}
	fill(&m.IdentityID, aws.ToString(out.IdentityId))
	m.Token = types.StringPointerValue(out.Token)
	return nil
}
