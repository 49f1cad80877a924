package source

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ecr"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// ECRAuthorizationToken is mayfly_ecr_authorization_token.
func ECRAuthorizationToken() ephemeral.EphemeralResource {
	return &source[ecrModel]{name: "ecr_authorization_token", schema: ecrSchema, open: openECR}
}

type ecrModel struct {
	registryLogin
	ProxyEndpoint types.String `tfsdk:"proxy_endpoint"`
	DockerConfig  types.String `tfsdk:"docker_config_json"`
}

func ecrSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Gets a login for the account's private ECR registry in one region.",
		Attributes: withRegistryLogin(attributes{
			"proxy_endpoint":     output("URL of the registry."),
			"docker_config_json": secret("The login as a Docker `config.json`, for the `.dockerconfigjson` key of an image pull Secret."),
		}),
	}
}

type dockerConfig struct {
	Auths map[string]dockerLogin `json:"auths"`
}

type dockerLogin struct {
	Username string `json:"username"`
	Password string `json:"password"`
	Auth     string `json:"auth"`
}

func openECR(ctx context.Context, o *opening, m *ecrModel) error {
	ctx = call.For(ctx, "get an ECR login", "")
	client, err := m.connect(ctx, o, "")
	if err != nil {
		return err
	}
	out, err := ecr.NewFromConfig(client.Config).GetAuthorizationToken(ctx, nil)
	if err != nil {
		return err
	}
	if len(out.AuthorizationData) == 0 {
		return client.Fail(ctx, fault.Malformed())
	}
	login := out.AuthorizationData[0]
	if !m.set(login.AuthorizationToken, login.ExpiresAt) || login.ProxyEndpoint == nil {
		return client.Fail(ctx, fault.Malformed())
	}
	config, _ := json.Marshal(dockerConfig{Auths: map[string]dockerLogin{ // Strings cannot fail.
		strings.TrimPrefix(*login.ProxyEndpoint, "https://"): {m.UserName.ValueString(), m.Password.ValueString(), m.Token.ValueString()},
	}})
	m.ProxyEndpoint, m.DockerConfig = types.StringPointerValue(login.ProxyEndpoint), types.StringValue(string(config))
	return nil
}
