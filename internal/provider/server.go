package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	v6 "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Server returns the provider as Terraform talks to it.
func (p Mayfly) Server() v6.ProviderServer {
	return server{providerserver.NewProtocol6(p)()}
}

// server is the framework's server, with a better error for a null in a required
// argument. A validator could only add a second error to the framework's own.
type server struct{ v6.ProviderServer }

func (s server) ValidateEphemeralResourceConfig(
	ctx context.Context, req *v6.ValidateEphemeralResourceConfigRequest,
) (*v6.ValidateEphemeralResourceConfigResponse, error) {
	resp, err := s.ProviderServer.ValidateEphemeralResourceConfig(ctx, req)
	if err == nil {
		explainNulls(req.TypeName, resp.Diagnostics)
	}
	return resp, err
}

func (s server) ValidateResourceConfig(
	ctx context.Context, req *v6.ValidateResourceConfigRequest,
) (*v6.ValidateResourceConfigResponse, error) {
	resp, err := s.ProviderServer.ValidateResourceConfig(ctx, req)
	if err == nil {
		explainNulls(req.TypeName, resp.Diagnostics)
	}
	return resp, err
}

const whyNull = `If it comes from an ephemeral resource, these are the usual causes:
- The file or secret is binary, or is text in another encoding than UTF-8, such as Latin-1.
  Save it as UTF-8, or use the attribute that ends in base64.
- allow_missing is set, and the object does not exist. Test exists, or give a fallback.
- It is the client_secret of a public Cognito client, which has none.`

// explainNulls rewords the framework's "missing" errors. The CLI reports an
// argument that is left out by itself, so these are always about a null.
// Terraform does not say which ephemeral block it was, so the message gives the type.
func explainNulls(typeName string, diags []*v6.Diagnostic) {
	for _, d := range diags {
		if name, ok := d.Attribute.LastStep().(tftypes.AttributeName); ok && d.Summary == "Missing Configuration for Required Attribute" {
			d.Summary = "Required argument is null"
			d.Detail = "`" + string(name) + "` of " + typeName + " is required, but its value is null.\n\n" + whyNull
		}
	}
}
