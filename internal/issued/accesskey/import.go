package accesskey

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

type identity struct {
	User types.String `tfsdk:"user"`
	ID   types.String `tfsdk:"id"`
}

func (*accessKey) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"user": identityschema.StringAttribute{RequiredForImport: true, Description: "Name of the IAM user."},
		"id": identityschema.StringAttribute{RequiredForImport: true, Description: "ID of the current access key. " +
			"A rotation changes it."},
	}}
}

// importedState returns the state of a key that was made elsewhere, or nil if the
// names are malformed. Its secret_id is null until an apply has looked in the secret.
func importedState(user, id string) *model {
	if !isUserName(user) || !isKeyID(id) {
		return nil
	}
	return &model{
		User: types.StringValue(user), ID: types.StringValue(id),
		Status: types.StringValue(active), Keys: defaultKeys(), KeepPrevious: types.BoolValue(true),
	}
}

func (*accessKey) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	user, id, _ := strings.Cut(req.ID, "/")
	if req.ID == "" && req.Identity != nil {
		var given identity
		resp.Diagnostics.Append(req.Identity.Get(ctx, &given)...)
		user, id = given.User.ValueString(), given.ID.ValueString()
	}
	state := importedState(user, id)
	if state == nil {
		resp.Diagnostics.AddError("Cannot import the access key",
			"The import does not give a user's name and an access key's ID. It is not shown, in case it holds the key's secret.\n\n"+
				"Use the ID `USER/ACCESS_KEY_ID`, or an `identity` with `user` and `id`.")
		return
	}
	resp.Diagnostics.Append(save(ctx, state, privateState{}, &resp.State, resp.Identity, resp.Private)...)
}
