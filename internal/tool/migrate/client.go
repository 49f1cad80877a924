package migrate

// A Cognito app client moves as it is. From this:
//
//	resource "aws_cognito_user_pool_client" "web" { generate_secret = true … }
//
// to this, with a moved block. The second block is written only if the secret is used:
//
//	resource "mayfly_cognito_user_pool_client" "web" { generate_secret = true … }
//
//	ephemeral "mayfly_cognito_user_pool_client" "web" {
//	  user_pool_id = mayfly_cognito_user_pool_client.web.user_pool_id
//	  client_id    = mayfly_cognito_user_pool_client.web.id
//	}

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"terraform-provider-mayfly/internal/tool/config"
)

const clientType = "mayfly_cognito_user_pool_client"

func clientForm() form {
	return form{kept: []string{
		"name", "user_pool_id", "region", "generate_secret", "access_token_validity", "id_token_validity", "refresh_token_validity",
		"auth_session_validity", "allowed_oauth_flows", "allowed_oauth_flows_user_pool_client", "allowed_oauth_scopes",
		"callback_urls", "logout_urls", "default_redirect_uri", "enable_propagate_additional_user_context_data", "enable_token_revocation",
		"explicit_auth_flows", "prevent_user_existence_errors", "read_attributes", "write_attributes", "supported_identity_providers",
		"analytics_configuration.application_arn", "analytics_configuration.application_id", "analytics_configuration.external_id",
		"analytics_configuration.role_arn", "analytics_configuration.user_data_shared",
		"refresh_token_rotation.feature", "refresh_token_rotation.retry_grace_period_seconds",
		"token_validity_units.access_token", "token_validity_units.id_token", "token_validity_units.refresh_token",
	}}
}

type client struct {
	*candidate
	reader reader
}

func newClient(c *candidate) rewrite {
	hasNoSecret := !isSet(c.Block, "generate_secret") || c.generates(cty.False)
	if hasNoSecret && !slices.ContainsFunc(c.instances, func(i *instance) bool { return i.holds("client_secret") }) {
		return nil
	}
	c.to = c.address(clientType, c.Name)
	return &client{candidate: c}
}

func (c *candidate) generates(want cty.Value) bool {
	return c.Has("generate_secret") && isAlways(c.Module, c.Argument("generate_secret").Expr, want)
}

func (c *client) check() {
	c.checkVersions()
	c.checkBody(clientForm())
	c.routeLikePeer()
}

func (c *client) read(_ *config.Ref, pick config.Pick) reading {
	// A client without a secret gives "", which the ephemeral resource would not.
	if pick.Path[0] == "client_secret" && c.generates(cty.True) {
		return c.reader.read(c.candidate, clientType, c.Name, "")
	}
	return c.kept(pick, "id", "name", "user_pool_id", "region")
}

func (c *client) takes(*config.Ref) bool { return false }

func (c *client) edit() {
	c.moveResource(clientForm(), nil)
	c.reader.add(c.candidate, [2]string{"user_pool_id", "user_pool_id"}, [2]string{"client_id", "id"})
}
