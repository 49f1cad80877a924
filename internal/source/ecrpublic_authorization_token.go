package source

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ecrpublic"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"

	"terraform-provider-mayfly/internal/awsclient"
	"terraform-provider-mayfly/internal/call"
	"terraform-provider-mayfly/internal/fault"
)

// ECRPublicAuthorizationToken is mayfly_ecrpublic_authorization_token.
func ECRPublicAuthorizationToken() ephemeral.EphemeralResource {
	return &source[registryLogin]{name: "ecrpublic_authorization_token", schema: ecrPublicSchema, open: openECRPublic}
}

func ecrPublicSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Gets a login for ECR Public. AWS serves it from `us-east-1` and `us-west-2` only, so `region` defaults to `us-east-1` unless the provider's is `us-west-2`.",
		Attributes:          withRegistryLogin(attributes{}),
	}
}

func openECRPublic(ctx context.Context, o *opening, m *registryLogin) error {
	ctx = call.For(ctx, "get an ECR Public login", "")
	home := "us-east-1"
	if own, err := o.AWS(ctx, awsclient.Target{}); err == nil && own.Region() == "us-west-2" {
		home = own.Region()
	}
	client, err := m.connect(ctx, o, home)
	if err != nil {
		return err
	}
	out, err := ecrpublic.NewFromConfig(client.Config).GetAuthorizationToken(ctx, nil)
	if err != nil {
		return err
	}
	if login := out.AuthorizationData; login == nil || !m.set(login.AuthorizationToken, login.ExpiresAt) {
		return client.Fail(ctx, fault.Malformed())
	}
	return nil
}
