package source

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/fault"
)

// STSWebIdentityToken is mayfly_sts_web_identity_token.
func STSWebIdentityToken() ephemeral.EphemeralResource {
	return &source[webIdentityModel]{name: "sts_web_identity_token", schema: webIdentitySchema, open: openWebIdentity}
}

type webIdentityModel struct {
	onAWS
	Audience   []string          `tfsdk:"audience"`
	Algorithm  string            `tfsdk:"signing_algorithm"`
	Duration   *int32            `tfsdk:"duration_seconds"`
	Tags       map[string]string `tfsdk:"tags"`
	Token      types.String      `tfsdk:"web_identity_token"`
	Expiration types.String      `tfsdk:"expiration"`
}

func webIdentitySchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Has STS sign a JWT that proves this AWS identity to an outside service. The account must have outbound identity federation enabled.",
		Attributes: withAWS(attributes{
			"audience": schema.SetAttribute{
				Required: true, ElementType: types.StringType,
				Validators:          []validator.Set{setvalidator.NoNullValues(), setvalidator.SizeBetween(1, 10)},
				MarkdownDescription: "One to ten services that the token is meant for: its `aud` claim.",
			},
			"signing_algorithm": required("`RS256` or `ES384`.", check.OneOf("RS256", "ES384")),
			"duration_seconds": between(60, 3600, "Lifetime of the token, from 60 to 3,600. Defaults to 300. "+
				"It may not outlast the AWS session."),
			"tags":               optionalMap("Custom claims to put in the token."),
			"web_identity_token": secret("The signed JWT."),
			"expiration":         output("When the token ends, in RFC 3339."),
		}),
	}
}

func openWebIdentity(ctx context.Context, o *opening, m *webIdentityModel) error {
	ctx = call.For(ctx, "get a web identity token", "")
	client, err := m.connect(ctx, o, o.Identity(awsclient.Target{}).Settings.STSRegion)
	if err != nil {
		return err
	}
	out, err := sts.NewFromConfig(client.Config).GetWebIdentityToken(ctx, &sts.GetWebIdentityTokenInput{
		Audience:         m.Audience,
		SigningAlgorithm: &m.Algorithm,
		DurationSeconds:  m.Duration,
		Tags:             awsclient.STSTags(m.Tags),
	})
	if err != nil {
		return err
	}
	if aws.ToString(out.WebIdentityToken) == "" {
		return client.Fail(ctx, fault.Malformed())
	}
	m.Token, m.Expiration = types.StringPointerValue(out.WebIdentityToken), timestamp(aws.ToTime(out.Expiration))
	return nil
}
