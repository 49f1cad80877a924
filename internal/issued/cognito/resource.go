// Package cognito is the managed resource mayfly_cognito_user_pool_client: an
// app client whose secret never reaches state.
//
// A client holds up to two secrets, and Cognito lists only their IDs. State
// records the IDs of those that this resource can prove are its own, and no
// other secret is ever deleted. keyring.go has the rules.
package cognito

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-mayfly/internal/clients"
	"terraform-provider-mayfly/internal/fault"
)

// UserPoolClient is mayfly_cognito_user_pool_client.
func UserPoolClient() resource.Resource {
	return &poolClient{}
}

type poolClient struct {
	clients *clients.Clients
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity
	resource.ResourceWithImportState
	resource.ResourceWithModifyPlan
	resource.ResourceWithMoveState
	resource.ResourceWithValidateConfig
} = &poolClient{}

type model struct {
	identity
	settings

	Region       types.String `tfsdk:"region"`
	Generate     types.Bool   `tfsdk:"generate_secret"`
	Publish      types.Bool   `tfsdk:"publish_secret"`
	SecretARN    types.String `tfsdk:"client_secret_arn"`
	Secret       types.String `tfsdk:"client_secret_wo"`
	Pin          types.String `tfsdk:"client_secret_wo_version"`
	KeepPrevious types.Bool   `tfsdk:"keep_previous"`
	CurrentID    types.String `tfsdk:"client_secret_id"`
	PreviousID   types.String `tfsdk:"previous_client_secret_id"`
	Exposed      types.Bool   `tfsdk:"exposed"`
}

type identity struct {
	PoolID types.String `tfsdk:"user_pool_id"`
	ID     types.String `tfsdk:"id"`
}

func (*poolClient) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_cognito_user_pool_client"
}

func (*poolClient) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"user_pool_id": identityschema.StringAttribute{RequiredForImport: true, Description: "ID of the user pool."},
		"id":           identityschema.StringAttribute{RequiredForImport: true, Description: "ID of the app client."},
	}
}

func (r *poolClient) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.clients, _ = req.ProviderData.(*clients.Clients)
}

// asksFor returns the kind of secret that the arguments ask for. An unknown pin counts as set.
func (m *model) asksFor() origin {
	switch {
	case m.Generate.ValueBool():
		return generated
	case !m.Pin.IsNull():
		return supplied
	}
	return public
}

func (m *model) save(ctx context.Context, state *tfsdk.State, id *tfsdk.ResourceIdentity, diags *diag.Diagnostics) {
	diags.Append(state.Set(ctx, m)...)
	diags.Append(id.Set(ctx, m.identity)...)
}

// warn reports a failure that the run can go on from, and what follows from it.
func warn(diags *diag.Diagnostics, err error, consequence string) {
	failure := fault.From(err)
	diags.AddWarning(failure.Summary(), failure.Detail()+"\n\n"+consequence)
}
