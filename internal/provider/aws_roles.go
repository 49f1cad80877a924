package provider

import (
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/check"
)

type sessionModel struct {
	RoleARN     types.String `tfsdk:"role_arn"`
	SessionName types.String `tfsdk:"session_name"`
	Duration    types.String `tfsdk:"duration"`
	Policy      types.String `tfsdk:"policy"`
	PolicyARNs  stringList   `tfsdk:"policy_arns"`
}

type roleModel struct {
	sessionModel
	ExternalID        types.String `tfsdk:"external_id"`
	SourceIdentity    types.String `tfsdk:"source_identity"`
	Tags              stringMap    `tfsdk:"tags"`
	TransitiveTagKeys stringList   `tfsdk:"transitive_tag_keys"`
}

type webIdentityModel struct {
	sessionModel
	Token     types.String `tfsdk:"web_identity_token"`
	TokenFile types.String `tfsdk:"web_identity_token_file"`
}

func sessionObject(attributes map[string]schema.Attribute) schema.NestedBlockObject {
	maps.Copy(attributes, map[string]schema.Attribute{
		"role_arn": schema.StringAttribute{
			Required: true, Validators: check.RoleARN, MarkdownDescription: "ARN of the role to assume.",
		},
		"session_name": schema.StringAttribute{
			Optional: true, Validators: check.Matches("must be 2 to 64 letters, digits or any of _+=,.@-", `^[\w+=,.@-]{2,64}$`),
			MarkdownDescription: "Name of the session in CloudTrail. Defaults to `terraform-provider-mayfly`.",
		},
		"duration": schema.StringAttribute{
			Optional: true, Validators: check.Duration(`must be a duration from "15m" to "12h"`, 15*time.Minute, 12*time.Hour),
			MarkdownDescription: "Length of each session, from `\"15m\"` to `\"12h\"`. " +
				"Defaults to `\"1h\"`, the most that AWS allows in a chain. Sessions are renewed before they end.",
		},
		"policy": schema.StringAttribute{
			Optional: true, Validators: check.JSON, MarkdownDescription: "JSON policy that narrows the session's rights.",
		},
		"policy_arns": schema.SetAttribute{
			Optional: true, ElementType: types.StringType, Validators: check.FullSet,
			MarkdownDescription: "Up to ten managed policies that narrow the session's rights.",
		},
	})
	return schema.NestedBlockObject{Attributes: attributes}
}

func (m sessionModel) session() awsclient.Session {
	return awsclient.Session{
		RoleARN:    m.RoleARN.ValueString(),
		Name:       m.SessionName.ValueString(),
		Duration:   duration(m.Duration, 0),
		Policy:     m.Policy.ValueString(),
		PolicyARNs: m.PolicyARNs.values(),
	}
}
