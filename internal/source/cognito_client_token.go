package source

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/check"
	"terraform-provider-mayfly/internal/oauth"
)

// CognitoClientToken is mayfly_cognito_client_token.
func CognitoClientToken() ephemeral.EphemeralResource {
	return &source[clientTokenModel]{name: "cognito_client_token", schema: clientTokenSchema, open: openClientToken}
}

type clientTokenModel struct {
	common
	TokenURL     string       `tfsdk:"token_url"`
	ClientID     string       `tfsdk:"client_id"`
	ClientSecret string       `tfsdk:"client_secret"`
	Scopes       []string     `tfsdk:"scopes"`
	AccessToken  types.String `tfsdk:"access_token"`
	ExpiresAt    types.String `tfsdk:"expires_at"`
}

func clientTokenSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Gets an access token for a Cognito app client by the client-credentials grant, which the client must allow. " +
			"Cognito charges for each token, and a run asks for one during plan and one during apply. It needs no AWS credentials or region. " +
			"The authorities in the provider's `custom_ca_bundle` are trusted as well as the system's, and its proxy settings apply.",
		Attributes: attributes{
			"token_url": required("The pool's token endpoint: its domain followed by `/oauth2/token`.",
				check.That("must be an https:// URL, or http:// to a loopback address", oauth.SafeURL)...),
			"client_id":     required("ID of the app client."),
			"client_secret": sensitive(required("The client's secret, usually from `mayfly_cognito_user_pool_client`.")),
			"scopes":        optionalList("Custom scopes to ask for. If omitted, Cognito grants all that the client has."),
			"access_token":  secret("The bearer token."),
			"expires_at":    output("When the token ends, in RFC 3339."),
		},
	}
}

func openClientToken(ctx context.Context, o *opening, m *clientTokenModel) error {
	ctx = call.For(ctx, "get a token for app client", m.ClientID)
	settings := o.Identity(awsclient.Target{}).Settings
	authorities, failure := settings.Authorities()
	if failure != nil {
		return call.Fail(ctx, "", failure)
	}
	token, err := oauth.Token(ctx, o.Policy(), oauth.Grant{
		TokenURL: m.TokenURL, ClientID: m.ClientID, ClientSecret: m.ClientSecret, Scopes: m.Scopes,
		Authorities: authorities, Proxy: settings.Proxy(),
	})
	if err != nil {
		return err
	}
	m.AccessToken, m.ExpiresAt = types.StringValue(token.AccessToken), timestamp(token.Expiry)
	return nil
}
